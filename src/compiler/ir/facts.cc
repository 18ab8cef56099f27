#include "src/compiler/ir/facts.h"

#include <algorithm>
#include <bit>

#include "src/object/well_known.h"

namespace heddle::compiler {
namespace {

// Two integers compare in one of five ways, by their signed and their unsigned order. A condition is a set of them.
enum Outcome : uint8_t {
  kSame = 1,
  kLessBelow = 2,
  kLessAbove = 4,
  kGreaterBelow = 8,
  kGreaterAbove = 16,
  kAnyOutcome = 31,
};

unsigned OutcomesOf(Condition condition) {
  constexpr unsigned kPositive[] = {kSame, kLessBelow | kLessAbove, kGreaterBelow | kGreaterAbove,
                                    kLessBelow | kGreaterBelow, kLessAbove | kGreaterAbove};
  const auto index = static_cast<int>(condition);
  return kPositive[index / 2] ^ (index % 2 == 0 ? 0 : kAnyOutcome);
}

constexpr unsigned kDifferent = kAnyOutcome ^ kSame;

// The range of results from `low` to `high`, if the type holds them all without wrapping.
Range Fitted(__int128 low, __int128 high, Type type) {
  const Range all = Range::Of(type);
  return low >= all.low && high <= all.high ? Range{static_cast<int64_t>(low), static_cast<int64_t>(high)} : all;
}

Range Product(const Range& a, const Range& b, Type type) {
  const auto [low, high] = std::minmax({static_cast<__int128>(a.low) * b.low, static_cast<__int128>(a.low) * b.high,
                                        static_cast<__int128>(a.high) * b.low, static_cast<__int128>(a.high) * b.high});
  return Fitted(low, high, type);
}

Range Union(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Range ShiftedRange(Op op, const Range& value, int count, Type type) {
  if (op == Op::kShl) return count > 62 ? Range::Of(type) : Product(value, {1L << count, 1L << count}, type);
  if (op == Op::kShr || value.low >= 0 || count == 0) return {value.low >> count, value.high >> count};
  return {0, Range::Of(type).high >> (count - 1)};
}

Range BinaryRange(const Node& node, const Range& a, const Range& b) {
  const Range all = Range::Of(node.type);
  switch (node.op) {
    case Op::kAdd:
    case Op::kAddExact:
      return Fitted(static_cast<__int128>(a.low) + b.low, static_cast<__int128>(a.high) + b.high, node.type);
    case Op::kSub:
    case Op::kSubExact:
      return Fitted(static_cast<__int128>(a.low) - b.high, static_cast<__int128>(a.high) - b.low, node.type);
    case Op::kMul:
      return Product(a, b, node.type);
    case Op::kDiv:
      return b.low > 0 ? Range{std::min<int64_t>(a.low / b.low, 0), std::max<int64_t>(a.high / b.low, 0)} : all;
    case Op::kRem:
      return b.low >= 0 && b.high > 0 ? Range{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : all;
    case Op::kAnd:
      if (a.low < 0 && b.low < 0) return all;
      return {0, std::min(a.low >= 0 ? a.high : all.high, b.low >= 0 ? b.high : all.high)};
    case Op::kOr:
    case Op::kXor:
      if (a.low < 0 || b.low < 0) return all;
      return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width(static_cast<uint64_t>(a.high | b.high))) - 1)};
    case Op::kMin:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::kMax:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
      if (b.low == b.high) return ShiftedRange(node.op, a, b.low & (BitsOf(node.type) - 1), node.type);
      return node.op != Op::kShl && a.low >= 0 ? Range{0, a.high} : all;
    default:
      return all;
  }
}

void Constrain(Range& range, Condition condition, const Range& other) {
  const auto at_most = [&range](int64_t bound) { range.high = std::min(range.high, bound); };
  const auto at_least = [&range](int64_t bound) { range.low = std::max(range.low, bound); };
  switch (condition) {
    case Condition::kEqual:
      at_least(other.low);
      at_most(other.high);
      break;
    case Condition::kNotEqual:
      if (other.low != other.high || range.low >= range.high) break;
      if (range.low == other.low) ++range.low;
      if (range.high == other.low) --range.high;
      break;
    case Condition::kLess:
      if (other.high != INT64_MIN) at_most(other.high - 1);
      break;
    case Condition::kLessEqual:
      at_most(other.high);
      break;
    case Condition::kGreater:
      if (other.low != INT64_MAX) at_least(other.low + 1);
      break;
    case Condition::kGreaterEqual:
      at_least(other.low);
      break;
    case Condition::kBelow:
    case Condition::kBelowEqual:
      if (other.low < 0) break;
      at_least(0);
      at_most(other.high - (condition == Condition::kBelow ? 1 : 0));
      break;
    case Condition::kAbove:
      if (range.low >= 0) at_least(1);
      break;
    default:
      break;
  }
}

RefType Both(const RefType& old_type, const RefType& new_type) {
  const bool takes_new =
      new_type.klass != nullptr && !old_type.exact &&
      (old_type.klass == nullptr || new_type.exact || new_type.klass->IsSubtypeOf(*old_type.klass) ||
       (old_type.klass->is_interface() && !new_type.klass->is_interface() && new_type.klass != known_classes.object));
  RefType both = takes_new ? new_type : old_type;
  both.non_null = old_type.non_null || new_type.non_null;
  return both;
}

// Whether an object of `type` is an instance of `klass`.
std::optional<bool> IsInstanceByType(const RefType& type, const Klass& klass) {
  if (&klass == known_classes.object) return true;
  if (type.klass == nullptr) return std::nullopt;
  if (type.klass->IsSubtypeOf(klass)) return true;
  if (type.exact) return false;
  if (type.klass->bottom().is_interface() || klass.bottom().is_interface()) return std::nullopt;
  return klass.IsSubtypeOf(*type.klass) ? std::nullopt : std::optional(false);
}

// Whether the two are different objects because one was allocated when the other existed.
bool AreDistinctObjects(const Node* a, const Node* b) {
  const auto has_own_origin = [](const Node* node) {
    return node->is_allocation() || node->is_constant() || node->Is(Op::kParameter);
  };
  if (a == b || a->type != Type::kRef || !has_own_origin(a) || !has_own_origin(b)) return false;
  return a->is_allocation() || b->is_allocation() || (a->is_constant() && b->is_constant());
}

bool IsSamePlace(const Node& a, const Node& b) {
  return a.input(0) == b.input(0) && a.imm == b.imm && a.input(1) == b.input(1) && a.shift == b.shift &&
         a.kind == b.kind;
}

}  // namespace

Range Range::Of(Kind kind) {
  switch (kind) {
    case Kind::kBoolean:
      return {0, 1};
    case Kind::kByte:
      return {INT8_MIN, INT8_MAX};
    case Kind::kChar:
      return {0, UINT16_MAX};
    case Kind::kShort:
      return {INT16_MIN, INT16_MAX};
    default:
      return Of(TypeOf(kind));
  }
}

bool IsLeafClass(const Klass& klass) { return klass.bottom().is_primitive() || klass.bottom().is_final(); }

RefType DeclaredType(Klass* klass) {
  if (klass == nullptr || klass == known_classes.object) return {};
  if (!klass->bottom().is_interface()) return {klass, IsLeafClass(*klass)};
  return {klass->is_array() ? known_classes.array_of(Kind::kReference) : nullptr};
}

RefType Either(const RefType& a, const RefType& b) {
  RefType either = {.non_null = a.non_null && b.non_null};
  if (a.klass == nullptr || b.klass == nullptr) return either;
  either.klass = a.klass;
  while (either.klass != nullptr && !b.klass->IsSubtypeOf(*either.klass)) either.klass = either.klass->super;
  either.exact = a.exact && b.exact && a.klass == b.klass;
  return either;
}

void Facts::Add(const Node* node, const Fact& fact) {
  if (node->is_constant()) return;
  if (node->id >= facts_.size()) facts_.resize((node->id * 2) + 64);
  Fact* added = New<Fact>(fact);
  added->next = std::exchange(facts_[node->id], added);
}

void Facts::Refine(Node* reference, const RefType& type, Block* block) {
  Add(reference, {.block = block, .next = nullptr, .other = nullptr, .condition = Condition::kEqual, .type = type});
}

void Facts::Assume(const Test& test, Block* block) {
  Node* left = test.left;
  Node* right = test.right;
  if (IsFloating(left->type)) return;
  if (test.condition == Condition::kNotEqual && right->is_null()) return Refine(left, {.non_null = true}, block);
  Add(left, {block, nullptr, right, test.condition, {}});
  if (!IsTypeTest(test.condition)) Add(right, {block, nullptr, left, Mirrored(test.condition), {}});
  if (!right->is_constant()) return;
  if (test.condition == Condition::kCastable) Refine(left, {right->AsKlass(), IsLeafClass(*right->AsKlass())}, block);
  if (left->Is(Op::kClassOf) && (test.condition == Condition::kEqual || test.condition == Condition::kSubtype)) {
    Refine(left->input(0), {right->AsKlass(), test.condition == Condition::kEqual, true}, block);
  }
}

RefType Facts::TypeOf(const Node* reference, const Block* block) const {
  RefType type = reference->ref_type;
  for (const Fact* fact = FirstFact(reference); fact != nullptr; fact = fact->next) {
    if (fact->other == nullptr && fact->block->Dominates(block)) type = Both(type, fact->type);
  }
  return type;
}

Range Facts::RangeOf(const Node* node, const Block* block, int depth) const {
  if (node->is_constant()) return {node->imm, node->imm};
  Range range = RangeByOperation(node, block, depth);
  for (const Fact* fact = FirstFact(node); fact != nullptr; fact = fact->next) {
    if (IsTypeTest(fact->condition) || !fact->block->Dominates(block)) continue;
    const Node* other = fact->other;
    Constrain(range, fact->condition,
              other->is_constant() ? Range{other->imm, other->imm} : RangeByOperation(other, block, 0));
  }
  // Facts contradict each other only in code that never runs.
  return range.low <= range.high ? range : Range::Of(node->type);
}

Range Facts::RangeByOperation(const Node* node, const Block* block, int depth) const {
  const Range all = Range::Of(node->type);
  const auto input = [&](size_t index) { return RangeOf(node->input(index), block, depth - 1); };
  switch (node->op) {
    case Op::kLength:
      return {0, kLongestArray};
    case Op::kLoad:
    case Op::kCall:
    case Op::kNarrow:
      return Range::Of(node->kind);
    case Op::kCompareAndSet:
      return {0, 1};
    case Op::kCompare:
      return {-1, 1};
    case Op::kPopCount:
    case Op::kLeadingZeros:
    case Op::kTrailingZeros:
      return {0, BitsOf(node->input(0)->type)};
    case Op::kConvert: {
      if (!IsIntegral(node->input(0)->type)) return all;
      const Range from = depth > 0 ? input(0) : Range::Of(node->input(0)->type);
      return from.Within(all) ? from : all;
    }
    case Op::kSelect:
      return depth > 0 ? Union(input(2), input(3)) : all;
    case Op::kPhi: {
      if (node->imm != 0) return {0, all.high};
      if (depth == 0 || node->block->is_loop_header || node->inputs.size() > 4) return all;
      Range range = {all.high, all.low};
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        range = Union(range, RangeOf(node->input(i), node->block->predecessors[i], depth - 1));
      }
      return range;
    }
    default:
      if (depth == 0 || node->inputs.size() != 2 || !IsIntegral(node->input(0)->type) || node->Has(kCalls)) return all;
      return BinaryRange(*node, input(0), input(1));
  }
}

unsigned Facts::RecordedOutcomes(const Node* left, const Node* right, const Block* block) const {
  if (left == right) return kSame;
  unsigned outcomes = kAnyOutcome;
  for (const Fact* fact = FirstFact(left); fact != nullptr; fact = fact->next) {
    if (fact->other == right && !IsTypeTest(fact->condition) && fact->block->Dominates(block)) {
      outcomes &= OutcomesOf(fact->condition);
    }
  }
  return outcomes;
}

unsigned Facts::IntegerOutcomes(const Node* left, const Node* right, const Block* block) const {
  unsigned outcomes = RecordedOutcomes(left, right, block);
  if (left->Is(Op::kClassOf) && right->is_constant()) {
    const Klass* bound = TypeOf(left->input(0), block).klass;
    if (bound != nullptr && !right->AsKlass()->IsSubtypeOf(*bound)) outcomes &= kDifferent;
  }
  const Range a = RangeOf(left, block);
  const Range b = RangeOf(right, block);
  if (a.high < b.low || b.high < a.low) outcomes &= kDifferent;
  if (a.high <= b.low) outcomes &= OutcomesOf(Condition::kLessEqual);
  if (a.low >= b.high) outcomes &= OutcomesOf(Condition::kGreaterEqual);
  if (a.low >= 0 || b.high < 0) outcomes &= ~kLessAbove;
  if (b.low >= 0 || a.high < 0) outcomes &= ~kGreaterBelow;
  // An index into a hash table: hash & (length - 1), or a remainder.
  const auto is_last_index = [right](const Node* node) {
    return node->Is(Op::kAdd) && node->input(0) == right && node->input(1)->IsInteger(-1);
  };
  if (b.low > 0 && left->Is(Op::kAnd) && std::ranges::any_of(left->inputs, is_last_index)) outcomes &= kLessBelow;
  if (b.low >= 0 && a.low >= 0 && left->Is(Op::kRem) && left->input(1) == right) outcomes &= kLessBelow;
  return outcomes;
}

unsigned Facts::ReferenceOutcomes(const Node* left, const Node* right, const Block* block) const {
  if (AreDistinctObjects(left, right)) return kDifferent;
  const RefType a = TypeOf(left, block);
  if (right->is_null()) return a.non_null ? kDifferent : RecordedOutcomes(left, right, block);
  const RefType b = TypeOf(right, block);
  if ((a.non_null || b.non_null) && b.klass != nullptr && IsInstanceByType(a, *b.klass) == false && a.exact) {
    return kDifferent;
  }
  return RecordedOutcomes(left, right, block);
}

// For kSubtype and kCastable.
std::optional<bool> Facts::DecideTypeTest(const Test& test, const Block* block) const {
  if (test.left == test.right || test.left->is_null()) return true;
  for (const Fact* fact = FirstFact(test.left); fact != nullptr; fact = fact->next) {
    if (fact->other == test.right && IsTypeTest(fact->condition) && fact->block->Dominates(block)) {
      return fact->condition == test.condition;
    }
  }
  if (!test.right->is_constant()) return std::nullopt;
  RefType type = {.non_null = true};
  if (test.condition == Condition::kCastable) {
    type = TypeOf(test.left, block);
  } else if (test.left->is_constant()) {
    return test.left->AsKlass()->IsSubtypeOf(*test.right->AsKlass());
  } else if (test.left->Is(Op::kClassOf)) {
    type = Both(TypeOf(test.left->input(0), block), type);
  }
  const std::optional<bool> is_instance = IsInstanceByType(type, *test.right->AsKlass());
  return is_instance == false && !type.non_null ? std::nullopt : is_instance;
}

std::optional<bool> Facts::Decide(const Test& test, const Block* block) const {
  if (IsFloating(test.left->type)) return std::nullopt;
  if (test.condition == Condition::kSubtype || test.condition == Condition::kCastable) {
    return DecideTypeTest(test, block);
  }
  if (IsTypeTest(test.condition)) return DecideTypeTest(!test, block).transform([](bool holds) { return !holds; });
  const unsigned possible = test.left->type == Type::kRef ? ReferenceOutcomes(test.left, test.right, block)
                                                          : IntegerOutcomes(test.left, test.right, block);
  const unsigned wanted = OutcomesOf(test.condition);
  if ((possible & ~wanted) == 0) return true;
  return (possible & wanted) == 0 ? std::optional(false) : std::nullopt;
}

Node* MemoryFacts::Find(const Node& access) const {
  for (const Entry& entry : entries_) {
    if (IsSamePlace(*entry.access, access)) return entry.value;
  }
  return nullptr;
}

void MemoryFacts::Record(const Node* access, Node* value) {
  if (entries_.size() == kCapacity) entries_.erase(entries_.begin());
  entries_.push_back({access, value});
}

void MemoryFacts::Forget(Aliases aliases) {
  std::erase_if(entries_, [aliases](const Entry& entry) { return (entry.access->aliases & aliases) != 0; });
}

void MemoryFacts::ForgetOverwritten(const Node& store) {
  std::erase_if(entries_, [&store](const Entry& entry) {
    const Node& known = *entry.access;
    if (IsSamePlace(known, store)) return true;
    if ((known.aliases & store.aliases) == 0) return false;
    if (known.aliases == kAllMemory || store.aliases == kAllMemory) return true;
    const bool is_apart =
        known.imm + InfoOf(known.kind).bytes <= store.imm || store.imm + InfoOf(store.kind).bytes <= known.imm;
    if (is_apart && known.input(1) == store.input(1) && known.shift == store.shift) return false;
    return !AreDistinctObjects(known.input(0), store.input(0));
  });
}

void MemoryFacts::KeepCommon(const MemoryFacts& other) {
  std::erase_if(entries_, [&other](const Entry& entry) {
    return !std::ranges::contains(other.entries_, entry) && other.Find(*entry.access) != entry.value;
  });
}

}  // namespace heddle::compiler
