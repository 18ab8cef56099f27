// Fields, arrays, allocation, type tests and monitors.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <ranges>

#include "src/compiler/builder/graph_builder.h"
#include "src/compiler/code/runtime_calls.h"
#include "src/object/well_known.h"

namespace heddle::compiler {
namespace {

constexpr uint32_t kMatureTypeCount = 8;

uint64_t TotalCount(const profile::Types& seen) {
  uint64_t total = seen.others;
  for (const uint32_t count : seen.counts) total += count;
  return total;
}

double ShareOfInstances(const profile::Types& seen, const Klass& klass) {
  double instances = 0.5 + (seen.others / 2.0);
  for (int row = 0; row < profile::Types::kRows; ++row) {
    if (seen.classes[row] != nullptr && seen.classes[row]->IsSubtypeOf(klass)) instances += seen.counts[row];
  }
  return instances / static_cast<double>(TotalCount(seen) + 1);
}

// The collector clears a referent, and a shared Arena is closed, while this thread stands at a safepoint.
bool ChangesAtSafepoints(const Field& field) {
  if (field.holder == known_classes.reference) return field.offset == known_offsets.reference_referent;
  return field.name->view() == "state" && field.holder->name->view() == "jdk/internal/foreign/MemorySessionImpl";
}

}  // namespace

Node* GraphBuilder::NewAccess(Op op, Kind kind, Node* base, int64_t offset, Aliases aliases,
                              std::initializer_list<Node*> values) {
  Node* inputs[4] = {base, graph.Int(0)};
  std::ranges::copy(values, inputs + 2);
  Type type = op == Op::kStore ? Type::kVoid : compiler::TypeOf(kind);
  if (op == Op::kCompareAndSet) type = Type::kInt;
  Node* access = graph.NewNode(op, type, std::span(inputs, 2 + values.size()));
  access->kind = kind;
  access->imm = offset;
  access->aliases = aliases;
  access->has_barriers = op != Op::kLoad && kind == Kind::kReference && base->type == Type::kRef;
  return access;
}

Node* GraphBuilder::NewFieldAccess(Op op, const Field& field, Node* holder, std::initializer_list<Node*> values) {
  const bool is_fixed = IsImmutable(field) && (!field.is_static() || field.holder->is_initialized());
  Node* access = NewAccess(op, field.kind, holder, field.offset, is_fixed ? kNoMemory : FieldAliases(field), values);
  access->field = &field;
  access->mode = field.mode();
  if (ChangesAtSafepoints(field)) access->mode = AccessMode::kOpaque;
  if (field.holder == known_classes.reference && field.offset == known_offsets.reference_referent) {
    access->has_barriers = true;
  }
  if (access->type == Type::kRef) access->ref_type = DeclaredType(*field.holder, field.descriptor->view());
  return access;
}

Node* GraphBuilder::NewElementAccess(Op op, Kind kind, Node* array, Node* index, std::initializer_list<Node*> values) {
  Node* access = NewAccess(op, kind, array, static_cast<int64_t>(ElementOffset(kind, 0)), ElementAliases(kind), values);
  access->inputs[1] = index;
  access->shift = std::countr_zero(InfoOf(kind).bytes);
  access->is_element = true;
  return access;
}

Node* GraphBuilder::MirrorOf(Node* class_id) {
  if (class_id->is_constant()) return heap.MirrorOf(*class_id->AsKlass());
  Node* root = Load(Kind::kLong, class_id, offsetof(Klass, mirror_root));
  Node* mirror = NewAccess(Op::kLoad, Kind::kReference, root, 0, kNoMemory);
  mirror->ref_type = {known_classes.mirror, true, true};
  return Emit(mirror);
}

Node* GraphBuilder::ClassIdOf(Node* mirror) {
  if (mirror->is_constant() && !mirror->is_null() && mirror->object->mirrored != nullptr) {
    return graph.ClassId(*mirror->object->mirrored);
  }
  Node* known = ClassIdOfMirror(mirror);
  return known != nullptr ? known : Load(Kind::kInt, mirror, known_offsets.mirror_klass);
}

void GraphBuilder::CheckInitialized(Klass& klass) {
  if (klass.is_initialized()) return;
  Node* state = NewAccess(Op::kLoad, Kind::kByte, graph.ClassId(klass), offsetof(Klass, state), kVmMemory);
  state->mode = AccessMode::kAcquire;
  Paths paths;
  paths.push_back(
      BranchOff({Condition::kEqual, Emit(state), graph.Int(static_cast<int>(ClassState::kInitialized))}, 0.9));
  Node* may_use = CallLeaf(calls::MayUseClass, Type::kInt, {graph.thread(), graph.ClassId(klass)});
  Guard({Condition::kNotEqual, may_use, graph.Int(0)}, TrapReason::kUnusual);
  paths.push_back(Suspend());
  Merge(paths);
}

void GraphBuilder::VisitField(const Instruction& instruction) {
  const Field* field = Linked(profile::FieldAt(scope_->method, instruction.bci));
  if (field == nullptr) return;
  const bool stores = instruction.opcode == Opcode::kPutfield || instruction.opcode == Opcode::kPutstatic;
  Node* value = stores ? Pop() : nullptr;
  Node* holder = field->is_static() ? heap.MirrorOf(*field->holder) : Pop();
  field->is_static() ? CheckInitialized(*field->holder) : CheckNotNull(holder);
  if (!stores) return Push(Emit(NewFieldAccess(Op::kLoad, *field, holder)));
  Emit(
      NewFieldAccess(Op::kStore, *field, holder, {field->kind == Kind::kBoolean ? Narrow(field->kind, value) : value}));
}

void GraphBuilder::CheckIndex(Node* array, Node* index) {
  CheckNotNull(array);
  Node* length = Length(array);
  Check({Condition::kBelow, index, length}, TrapReason::kBounds,
        [&] { return NewRuntimeCall(calls::ThrowIndex, Type::kVoid, {graph.thread(), index, length}); });
}

void GraphBuilder::VisitArrayLoad(Kind kind) {
  Node* index = Pop();
  Node* array = Pop();
  CheckIndex(array, index);
  Push(Emit(NewElementAccess(Op::kLoad, kind, array, index)));
}

void GraphBuilder::VisitArrayStore(Kind kind) {
  Node* value = Pop();
  Node* index = Pop();
  Node* array = Pop();
  CheckIndex(array, index);
  if (kind == Kind::kReference) CheckStore(array, value);
  if (kind == Kind::kByte && !RangeOf(value).Within({0, 1})) {
    const Test is_boolean = {Condition::kEqual, ClassOf(array), graph.ClassId(*known_classes.array_of(Kind::kBoolean))};
    value = Binary(Op::kAnd, value, Select(is_boolean, graph.Int(1), graph.Int(-1)));
  }
  Emit(NewElementAccess(Op::kStore, kind, array, index, {value}));
}

void GraphBuilder::CheckStore(Node* array, Node* value) {
  const bool is_from_same_array = value->Is(Op::kLoad) && value->is_element && value->input(0) == array;
  if (value->is_null() || is_from_same_array) return;
  // Most arrays are of the class that they are declared with.
  const Klass* declared = TypeOf(array).klass;
  if (declared != nullptr && declared->shape == Shape::kObjectArray && MaySpeculate(TrapReason::kProfiledClass)) {
    Guard({Condition::kEqual, ClassOf(array), graph.ClassId(*declared)}, TrapReason::kProfiledClass);
  }
  Check({Condition::kCastable, value, Load(Kind::kInt, ClassOf(array), offsetof(Klass, component))}, TrapReason::kCast,
        [&] { return NewRuntimeCall(calls::ThrowStore, Type::kVoid, {graph.thread(), value}); });
}

Node* GraphBuilder::AllocateObject(Klass& klass) {
  Node* object = graph.NewNode(Op::kNew, Type::kRef);
  object->ref_type = {&klass, true, true};
  object->state = scope_->before;
  return Emit(object);
}

Node* GraphBuilder::AllocateArray(Node* class_id, Kind element, Node* length) {
  Node* array = graph.NewNode(Op::kNewArray, Type::kRef, {class_id, length});
  array->kind = element;
  array->ref_type = {known_classes.array_of(element), false, true};
  array->state = scope_->before;
  return Emit(array);
}

void GraphBuilder::VisitNew() {
  Klass* klass = Linked(profile::ClassAt(scope_->method, scope_->bci));
  if (klass == nullptr) return;
  if (klass->is_abstract() || klass->is_interface() || klass == known_classes.mirror) {
    return Deoptimize(TrapReason::kUnusual);
  }
  CheckInitialized(*klass);
  if (!klass->has_finalizer) return Push(AllocateObject(*klass));
  Node* call = NewRuntimeCall(calls::NewObject, Type::kRef, {graph.thread(), graph.ClassId(*klass)});
  call->ref_type = {klass, true, true};
  Push(EmitThrowingCall(call, StateAt(scope_->bci, Resume::kAfterInstruction)));
}

// An object is allocated before its constructor's arguments are computed. If that passed a safepoint, allocate it again
// here: the first one is then only in frame states and goes, and the constructor's stores need no barriers.
Node* GraphBuilder::Reallocate(Node* object) {
  if (!object->Is(Op::kNew) || object->state->caller != scope_->caller_state ||
      std::ranges::contains(monitors_, object))
    return object;
  if (object->ref_type.klass->shape != Shape::kInstance) return object;
  const auto recent = std::views::reverse(block->nodes);
  const auto last_safepoint = std::ranges::find_if(recent, [](const Node* node) { return node->Has(kSafepoint); });
  if (last_safepoint != recent.end() && *last_safepoint == object) return object;
  const auto may_be_alias = [object](const Node* value) {
    return value != nullptr && value->Is(Op::kPhi) && value->type == Type::kRef && value->id > object->id;
  };
  if (std::ranges::any_of(slots_, may_be_alias)) return object;
  Node* again = AllocateObject(*object->ref_type.klass);
  std::ranges::replace(slots_, object, again);
  return again;
}

void GraphBuilder::VisitNewArray(const Instruction& instruction) {
  const Klass* klass = instruction.opcode == Opcode::kNewarray ? known_classes.array_of(instruction.ArrayKind())
                                                               : Linked(profile::ClassAt(scope_->method, scope_->bci));
  if (klass == nullptr) return;
  Node* length = Pop();
  Node* id = graph.ClassId(*klass);
  Check({Condition::kGreaterEqual, length, graph.Int(0)}, TrapReason::kBounds,
        [&] { return NewRuntimeCall(calls::NewArrayOf, Type::kVoid, {graph.thread(), id, length}); });
  Push(AllocateArray(id, klass->element_kind, length));
}

void GraphBuilder::VisitNewArrays(const Instruction& instruction) {
  Klass* klass = Linked(profile::ClassAt(scope_->method, scope_->bci));
  if (klass == nullptr) return;
  for (int i = instruction.value; i-- > 0;) {
    const size_t offset = offsetof(ThreadContext, extra_arguments) + (i * sizeof(int32_t));
    Emit(NewAccess(Op::kStore, Kind::kInt, graph.thread(), static_cast<int64_t>(offset), kVmMemory, {Pop()}));
  }
  Node* call = NewRuntimeCall(calls::NewArrays, Type::kRef,
                              {graph.thread(), graph.ClassId(*klass), graph.Int(instruction.value)});
  call->ref_type = {klass, true, true};
  Push(EmitThrowingCall(call, StateAt(scope_->bci, Resume::kAfterInstruction)));
}

void GraphBuilder::SpeculateOnOperand(Node* object, const profile::Types& seen) {
  if (seen.saw_null || TotalCount(seen) < kMatureTypeCount || !MaySpeculate(TrapReason::kProfiledNull)) return;
  Guard(!IsNull(object), TrapReason::kProfiledNull);
  if (seen.classes[0] == nullptr || TotalCount(seen) != seen.counts[0] || !MaySpeculate(TrapReason::kProfiledClass)) {
    return;
  }
  Test is_seen_class = {Condition::kEqual, ClassOf(object), graph.ClassId(*seen.classes[0])};
  if (Decide(is_seen_class) != false) Guard(is_seen_class, TrapReason::kProfiledClass);
}

void GraphBuilder::BranchOnInstance(Node* object, Node* class_id, double probability, Paths& failures) {
  failures.push_back(BranchOff(IsNull(object), 0.1));
  failures.push_back(BranchOff({Condition::kNotSubtype, ClassOf(object), class_id}, 1 - probability));
}

void GraphBuilder::VisitTypeTest(const Instruction& instruction) {
  Node* object = Pop();
  const bool is_cast = instruction.opcode == Opcode::kCheckcast;
  const profile::Types seen = heap.TypesAt(scope_->method, instruction.bci);
  Klass* klass = profile::ClassAt(scope_->method, instruction.bci);
  if (klass == nullptr) {
    // The class is not resolved while every operand is null.
    Guard(IsNull(object), TrapReason::kUnreached);
    return Push(is_cast ? graph.Null() : graph.Int(0));
  }
  Node* id = graph.ClassId(*klass);
  Test is_castable = {Condition::kCastable, object, id};
  if (!Decide(is_castable)) SpeculateOnOperand(object, seen);
  if (is_cast) {
    Check(is_castable, TrapReason::kCast,
          [&] { return NewRuntimeCall(calls::ThrowCast, Type::kVoid, {graph.thread(), object, id}); });
    return Push(object);
  }
  Paths paths;
  BranchOnInstance(object, id, ShareOfInstances(seen, *klass), paths);
  for (Path& failure : paths) failure.slots.push_back(graph.Int(0));
  Push(graph.Int(1));
  paths.push_back(Suspend());
  ContinueAfter(paths, instruction);
}

void GraphBuilder::EnterMonitor(Node* object, Resume resume) {
  monitors_.push_back(object);
  Node* enter = graph.NewNode(Op::kMonitorEnter, Type::kVoid, {object});
  enter->state = StateAt(scope_->bci, resume);
  Emit(enter);
}

void GraphBuilder::ExitMonitor() {
  Emit(Op::kMonitorExit, Type::kVoid, {monitors_.back()});
  monitors_.pop_back();
}

void GraphBuilder::VisitMonitorExit() {
  if (monitors_.size() == (scope_->method.is_synchronized() ? 1 : 0)) return Deoptimize(TrapReason::kUnusual);
  Guard({Condition::kEqual, Pop(), monitors_.back()}, TrapReason::kUnusual);
  ExitMonitor();
}

}  // namespace heddle::compiler
