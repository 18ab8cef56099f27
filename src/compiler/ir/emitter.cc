#include "src/compiler/ir/emitter.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "src/compiler/code/method_record.h"
#include "src/object/well_known.h"

namespace heddle::compiler {
namespace {

constexpr size_t kGuardWindow = 12;

size_t HashOf(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.op) + (static_cast<uint64_t>(node.imm) << 8);
  for (const Node* input : node.inputs) hash = (hash + input->id) * 0x9E3779B97F4A7C15;
  return hash >> 40;
}

bool IsSameValue(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.imm == b.imm && a.kind == b.kind && a.condition == b.condition &&
         a.if_unordered == b.if_unordered && std::ranges::equal(a.inputs, b.inputs);
}

bool HoldsForIntegers(Condition condition, int64_t left, int64_t right) {
  switch (condition) {
    case Condition::kEqual:
      return left == right;
    case Condition::kLess:
      return left < right;
    case Condition::kGreater:
      return left > right;
    case Condition::kBelow:
      return static_cast<uint64_t>(left) < static_cast<uint64_t>(right);
    case Condition::kAbove:
      return static_cast<uint64_t>(left) > static_cast<uint64_t>(right);
    default:
      return !HoldsForIntegers(Negated(condition), left, right);
  }
}

bool IsMetadataLoad(const Node* node, size_t offset) {
  return node->Is(Op::kLoad) && node->input(0)->type != Type::kRef && node->aliases == kNoMemory &&
         node->input(1)->IsInteger(0) && std::cmp_equal(node->imm, offset);
}

}  // namespace

Node* ClassIdOfMirror(const Node* mirror) {
  if (mirror->type != Type::kRef || !IsMetadataLoad(mirror, 0)) return nullptr;
  const Node* root = mirror->input(0);
  return IsMetadataLoad(root, offsetof(Klass, mirror_root)) ? root->input(0) : nullptr;
}

Node* Emitter::Binary(Op op, Node* left, int64_t right) {
  const bool shifts = op == Op::kShl || op == Op::kShr || op == Op::kUshr || op == Op::kRotateLeft;
  return Binary(op, left, graph_.Constant(shifts ? Type::kInt : left->type, right));
}

Node* Emitter::Narrow(Kind kind, Node* value) {
  if (kind >= Kind::kInt) return value;
  if (kind == Kind::kBoolean) return Binary(Op::kAnd, value, 1);
  Node* node = graph_.NewNode(Op::kNarrow, Type::kInt, {value});
  node->kind = kind;
  return Emit(node);
}

Node* Emitter::Select(const Test& test, Node* if_true, Node* if_false) {
  Node* node = graph_.NewNode(Op::kSelect, if_true->type, {nullptr, nullptr, if_true, if_false});
  node->SetTest(test);
  return Emit(node);
}

void Emitter::Append(Node* node) {
  if (block == nullptr) return;
  node->block = block;
  block->nodes.push_back(node);
}

Node* Emitter::Emit(Node* node) {
  if (block == nullptr) return node;
  if (node->Has(kPure)) return EmitPure(node);
  if (node->Has(kAccesses)) FoldAddress(*node);
  switch (node->op) {
    case Op::kGuard:
      return EmitGuard(node);
    case Op::kLoad:
      return EmitLoad(node);
    case Op::kStore:
      return EmitStore(node);
    case Op::kAddExact:
    case Op::kSubExact:
    case Op::kMulExact:
      if (Node* plain = SimplifyExact(*node)) return plain;
      break;
    case Op::kNewArray:
      if (node->input(0)->is_constant()) node->ref_type = {node->input(0)->AsKlass(), true, true};
      break;
    default:
      break;
  }
  if (const Aliases clobbers = node->clobbers(); clobbers != kNoMemory) memory.Forget(clobbers);
  Append(node);
  return node;
}

Node* Emitter::EmitPure(Node* node) {
  if (node->Has(kCommutes) && node->input(0)->is_constant()) std::swap(node->inputs[0], node->inputs[1]);
  if (std::ranges::all_of(node->inputs, &Node::is_constant)) {
    if (Node* constant = FoldConstants(graph_, *node)) return constant;
  }
  if (Node* simpler = Simplify(*node)) return simpler;
  NumberedValue*& bucket = values_[HashOf(*node) % kValueBuckets];
  for (const NumberedValue* value = bucket; value != nullptr; value = value->next) {
    if (IsSameValue(*value->node, *node) && value->node->block->Dominates(block)) return value->node;
  }
  bucket = New<NumberedValue>(node, bucket);
  Append(node);
  return node;
}

Node* Emitter::EmitGuard(Node* guard) {
  Test test = guard->test();
  const std::optional<bool> outcome = Decide(test);
  if (outcome == true) return graph_.Int(0);
  if (!outcome && StrengthenSubtypeGuard(test)) return graph_.Int(0);
  guard->SetTest(test);
  Append(guard);
  if (outcome == false) {
    guard->op = Op::kDeoptimize;
    guard->inputs = {};
    block = nullptr;
  } else {
    facts.Assume(test, block);
  }
  return guard;
}

// A cast to an interface is often followed by a guard for one class, which can take its place.
bool Emitter::StrengthenSubtypeGuard(const Test& test) {
  if (test.condition != Condition::kEqual || !test.left->Is(Op::kClassOf) || !test.right->is_constant()) return false;
  for (Node* earlier : std::span(block->nodes).last(std::min(block->nodes.size(), kGuardWindow))) {
    if (!earlier->Is(Op::kGuard) || earlier->condition != Condition::kSubtype || earlier->input(0) != test.left)
      continue;
    if (!earlier->input(1)->is_constant() || !test.right->AsKlass()->IsSubtypeOf(*earlier->input(1)->AsKlass()))
      continue;
    if (MethodRecord::Of(*earlier->state->method).HasTrapped(earlier->state->bci, TrapReason::kHoisted)) continue;
    earlier->SetTest(test);
    earlier->reason = TrapReason::kHoisted;
    facts.Assume(test, block);
    return true;
  }
  return false;
}

void Emitter::FoldAddress(Node& access) {
  Node* index = access.input(1);
  if (index->is_constant()) {
    if (!Range::Of(Type::kInt).Contains(index->imm)) return;
    const int64_t offset = access.imm + (index->imm * (int64_t{1} << access.shift));
    if (!Range::Of(Type::kInt).Contains(offset)) return;
    access.imm = offset;
    access.inputs[1] = graph_.Int(0);
    access.shift = 0;
    return;
  }
  if (is_last_pass && access.is_element && index->Is(Op::kAdd) && index->input(1)->is_constant() &&
      Range::Of(Kind::kShort).Contains(index->input(1)->imm) && RangeOf(index->input(0)).low >= 0) {
    access.imm += index->input(1)->imm * (int64_t{1} << access.shift);
    access.inputs[1] = index->input(0);
    return;
  }
  // The offsets that Unsafe is given: base + (index << shift). An int index is never negative.
  const bool by_constant = index->inputs.size() == 2 && index->input(1)->is_constant();
  if (index->type != Type::kLong || !(by_constant || index->Is(Op::kConvert))) return;
  if (index->Is(Op::kAdd) && access.imm == 0 && access.shift == 0 &&
      Range{0, INT16_MAX}.Contains(index->input(1)->imm)) {
    access.imm = index->input(1)->imm;
  } else if (index->Is(Op::kShl) && access.shift == 0 && Range{1, 3}.Contains(index->input(1)->imm)) {
    access.shift = index->input(1)->imm;
  } else if (!index->Is(Op::kConvert) || index->input(0)->type != Type::kInt || RangeOf(index->input(0)).low < 0) {
    return;
  }
  access.inputs[1] = index->input(0);
  FoldAddress(access);
}

Node* Emitter::FoldMetadataLoad(const Node& load) {
  const Node* base = load.input(0);
  if (load.type == Type::kRef) {
    Node* id = ClassIdOfMirror(&load);
    return id != nullptr && id->is_constant() && heap_ != nullptr ? heap_->MirrorOf(*id->AsKlass()) : nullptr;
  }
  if (!base->is_constant() || base->type != Type::kInt) return nullptr;
  const Klass& klass = *base->AsKlass();
  if (IsMetadataLoad(&load, offsetof(Klass, component)) && klass.is_array()) return graph_.ClassId(*klass.component);
  const int64_t vtable_index = (load.imm - int64_t{sizeof(Klass)}) / int64_t{sizeof(Method*)};
  if (std::cmp_less(load.imm, sizeof(Klass)) || !klass.is_linked() || vtable_index >= klass.vtable_size) return nullptr;
  return graph_.Pointer(klass.vtable()[vtable_index]);
}

Node* Emitter::EmitLoad(Node* load) {
  const Node* base = load->input(0);
  if (base->Is(Op::kBox) && load->field == base->field) return base->input(0);
  if (base->type != Type::kRef) {
    if (Node* value = load->aliases == kNoMemory ? FoldMetadataLoad(*load) : nullptr) return value;
  } else if (base->is_constant() && heap_ != nullptr) {
    if (Node* value = heap_->FoldLoad(*load)) return value;
  }
  if (load->ordering().observable) {
    memory.Forget(load->clobbers());
  } else if (Node* known = memory.Find(*load)) {
    return Narrow(load->kind, known);
  } else {
    memory.Record(load, load);
  }
  if (load->is_element && load->type == Type::kRef) {
    const Klass* array = TypeOf(base).klass;
    if (array != nullptr && array->shape == Shape::kObjectArray) load->ref_type = DeclaredType(array->component);
  }
  Append(load);
  return load;
}

Node* Emitter::EmitStore(Node* store) {
  Node*& value = store->inputs[2];
  if (value->Is(Op::kNarrow) && InfoOf(value->kind).bytes >= InfoOf(store->kind).bytes) value = value->input(0);
  memory.ForgetOverwritten(*store);
  if (!store->ordering().observable) memory.Record(store, value);
  Append(store);
  return store;
}

// Looks through an operand that only encodes another comparison.
bool Emitter::Unwrap(Test& test) {
  const Node* left = test.left;
  Node* right = test.right;
  const bool is_equality = test.condition == Condition::kEqual || test.condition == Condition::kNotEqual;
  if (left->Is(Op::kCompare) && right->IsInteger(0) && test.condition < Condition::kBelow) {
    test = {test.condition, left->input(0), left->input(1), HoldsForIntegers(test.condition, left->imm, 0)};
    return true;
  }
  if (left->Is(Op::kSelect) && IsIntegral(left->type) && right->is_constant() && left->input(2)->is_constant() &&
      left->input(3)->is_constant()) {
    const bool if_true = HoldsForIntegers(test.condition, left->input(2)->imm, right->imm);
    if (if_true == HoldsForIntegers(test.condition, left->input(3)->imm, right->imm)) return false;
    test = if_true ? left->test() : !left->test();
    return true;
  }
  if (Node* id = is_equality ? ClassIdOfMirror(left) : nullptr) {
    const bool is_known = right->is_constant() && !right->is_null() && right->object->mirrored != nullptr;
    Node* other = is_known ? graph_.ClassId(*right->object->mirrored) : ClassIdOfMirror(right);
    if (other == nullptr) return false;
    test = {test.condition, id, other};
    return true;
  }
  if (left->type != Type::kLong || !left->Is(Op::kConvert) || left->input(0)->type != Type::kInt) return false;
  const bool is_widened = right->Is(Op::kConvert) && right->input(0)->type == Type::kInt;
  if (!is_widened && !(right->is_constant() && Range::Of(Type::kInt).Contains(right->imm))) return false;
  test = {test.condition, left->input(0), is_widened ? right->input(0) : graph_.Constant(Type::kInt, right->imm)};
  return true;
}

void Emitter::Canonicalize(Test& test) {
  if (IsTypeTest(test.condition)) {
    if (test.condition >= Condition::kCastable && TypeOf(test.left).non_null) {
      test.condition = test.condition == Condition::kCastable ? Condition::kSubtype : Condition::kNotSubtype;
      test.left = ClassOf(test.left);
    }
    if (test.condition < Condition::kCastable && test.right->is_constant() && IsLeafClass(*test.right->AsKlass())) {
      test.condition = test.condition == Condition::kSubtype ? Condition::kEqual : Condition::kNotEqual;
    }
    return;
  }
  do {
    if (test.left->is_constant() && !test.right->is_constant()) {
      test = {Mirrored(test.condition), test.right, test.left, test.if_unordered};
    }
  } while (Unwrap(test));
}

std::optional<bool> Emitter::Decide(Test& test) {
  if (block == nullptr) return true;
  Canonicalize(test);
  return facts.Decide(test, block);
}

RefType Emitter::MergedType(const Node& phi) const {
  std::optional<RefType> merged;
  bool may_be_null = false;
  for (size_t i = 0; i < phi.inputs.size(); ++i) {
    may_be_null |= phi.input(i)->is_null();
    if (phi.input(i)->is_null()) continue;
    const RefType type = facts.TypeOf(phi.input(i), phi.block->predecessors[i]);
    merged = merged ? Either(*merged, type) : type;
  }
  RefType type = merged.value_or(RefType());
  type.non_null &= !may_be_null;
  return type;
}

}  // namespace heddle::compiler
