// The Emitter's rewrite rules. Each gives a result that is the same to the bit, and that is cheaper or moves a constant
// outwards, so that rewriting ends.
#include <bit>
#include <cmath>
#include <cstdint>

#include "src/compiler/ir/emitter.h"

namespace heddle::compiler {
namespace {

bool HasConstantOperand(const Node* node, Op op) { return node->Is(op) && node->input(1)->is_constant(); }
bool IsPowerOfTwo(int64_t value) { return value > 0 && std::has_single_bit(static_cast<uint64_t>(value)); }
int Log2(int64_t value) { return std::countr_zero(static_cast<uint64_t>(value)); }

// Whether `node` is `-other`, as far as a shift of `bits` bits can tell.
bool IsComplementaryCount(const Node* node, const Node* other, int bits) {
  if (node->is_constant() && other->is_constant()) return ((node->imm + other->imm) & (bits - 1)) == 0;
  if (node->Is(Op::kNeg)) return node->input(0) == other;
  return node->Is(Op::kSub) && node->input(0)->IsInteger(bits) && node->input(1) == other;
}

}  // namespace

Node* Emitter::Simplify(Node& node) {
  Node* first = node.input(0);
  switch (node.op) {
    case Op::kClassOf: {
      const RefType type = TypeOf(first);
      if (type.exact) return graph_.ClassId(*type.klass);
      return first->Is(Op::kNewArray) ? first->input(0) : nullptr;
    }
    case Op::kLength:
      return first->Is(Op::kNewArray) ? first->input(1) : nullptr;
    case Op::kConvert:
    case Op::kNarrow:
    case Op::kBitCast:
      return SimplifyConversion(node);
    case Op::kSelect:
      return SimplifySelect(node);
    case Op::kNeg:
      return first->Is(Op::kNeg) ? first->input(0) : nullptr;
    case Op::kAbs:
      return IsIntegral(node.type) && RangeOf(first).low >= 0 ? first : nullptr;
    default:
      if (node.inputs.size() != 2 || node.Is(Op::kCompare)) return nullptr;
      return IsFloating(node.type) ? SimplifyFloating(node) : SimplifyInteger(node);
  }
}

Node* Emitter::SimplifyInteger(Node& node) {
  Node* left = node.input(0);
  Node* right = node.input(1);
  if (right->is_constant()) return SimplifyWithConstant(node, right->imm);
  switch (node.op) {
    case Op::kSub:
      if (left == right) return graph_.Constant(node.type, 0);
      if (left->IsInteger(0)) return Emit(Op::kNeg, node.type, {right});
      if (left->Is(Op::kAdd) && left->input(0) == right) return left->input(1);
      return left->Is(Op::kAdd) && left->input(1) == right ? left->input(0) : nullptr;
    case Op::kXor:
      return left == right ? graph_.Constant(node.type, 0) : nullptr;
    case Op::kOr:
      return left == right ? left : SimplifyRotation(node);
    case Op::kAnd:
      return left == right ? left : nullptr;
    case Op::kMin:
    case Op::kMax: {
      const std::optional<bool> in_order = facts.Decide({Condition::kLessEqual, left, right}, block);
      if (!in_order) return nullptr;
      return *in_order == node.Is(Op::kMin) ? left : right;
    }
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr: {
      const int mask = BitsOf(node.type) - 1;
      const bool is_masked = HasConstantOperand(right, Op::kAnd) && (right->input(1)->imm & mask) == mask;
      return is_masked ? Binary(node.op, left, right->input(0)) : nullptr;
    }
    default:
      return nullptr;
  }
}

Node* Emitter::SimplifyRotation(const Node& node) {
  const bool left_first = node.input(0)->Is(Op::kShl);
  const Node* up = node.input(left_first ? 0 : 1);
  const Node* down = node.input(left_first ? 1 : 0);
  if (!up->Is(Op::kShl) || !down->Is(Op::kUshr) || up->input(0) != down->input(0)) return nullptr;
  const int bits = BitsOf(node.type);
  if (!IsComplementaryCount(up->input(1), down->input(1), bits) &&
      !IsComplementaryCount(down->input(1), up->input(1), bits)) {
    return nullptr;
  }
  return Binary(Op::kRotateLeft, up->input(0), up->input(1));
}

Node* Emitter::SimplifyWithConstant(Node& node, int64_t constant) {
  Node* left = node.input(0);
  Node* right = node.input(1);
  const bool associates = node.Is(Op::kAdd) || node.Is(Op::kMul) || node.Is(Op::kAnd) || node.Is(Op::kOr);
  if (associates && HasConstantOperand(left, node.op)) {
    return Binary(node.op, left->input(0), Binary(node.op, left->input(1), right));
  }
  switch (node.op) {
    case Op::kAdd:
    case Op::kXor:
    case Op::kOr:
      return constant == 0 ? left : nullptr;
    case Op::kSub:
      return Binary(Op::kAdd, left, Emit(Op::kNeg, node.type, {right}));
    case Op::kMul:
      if (constant == 0) return right;
      if (constant == -1) return Emit(Op::kNeg, node.type, {left});
      return IsPowerOfTwo(constant) ? Binary(Op::kShl, left, Log2(constant)) : nullptr;
    case Op::kAnd:
      if (constant == 0 || constant == -1) return constant == 0 ? right : left;
      return constant < INT64_MAX && IsPowerOfTwo(constant + 1) && RangeOf(left).Within({0, constant}) ? left : nullptr;
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: {
      const int64_t count = constant & (BitsOf(node.type) - 1);
      if (count == 0) return left;
      return count == constant ? nullptr : Binary(node.op, left, count);
    }
    case Op::kMin:
    case Op::kMax: {
      const Range range = RangeOf(left);
      if (range.high <= constant) return node.Is(Op::kMin) ? left : right;
      if (range.low >= constant) return node.Is(Op::kMin) ? right : left;
      return nullptr;
    }
    case Op::kDiv:
      return DivideByConstant(left, constant);
    case Op::kRem: {
      if (IsPowerOfTwo(constant) && RangeOf(left).low >= 0) return Binary(Op::kAnd, left, constant - 1);
      Node* quotient = DivideByConstant(left, constant);
      return quotient == nullptr ? nullptr : Binary(Op::kSub, left, Binary(Op::kMul, quotient, right));
    }
    default:
      return nullptr;
  }
}

// By Granlund and Montgomery, "Division by invariant integers using multiplication", section 5.
Node* Emitter::DivideByConstant(Node* dividend, int64_t divisor) {
  const Type type = dividend->type;
  if (divisor == 1) return dividend;
  if (divisor == -1) return Emit(Op::kNeg, type, {dividend});
  if (!is_last_pass || divisor == 0 || divisor == Range::Of(type).low) return nullptr;
  if (divisor < 0) return Emit(Op::kNeg, type, {DivideByConstant(dividend, -divisor)});
  const int bits = BitsOf(type);
  Node* sign = RangeOf(dividend).low >= 0 ? graph_.Constant(type, 0) : Binary(Op::kShr, dividend, bits - 1);
  if (IsPowerOfTwo(divisor)) {
    Node* bias = Binary(Op::kUshr, sign, bits - Log2(divisor));
    return Binary(Op::kShr, Binary(Op::kAdd, dividend, bias), Log2(divisor));
  }
  const int length = std::bit_width(static_cast<uint64_t>(divisor));
  const auto multiplier =
      static_cast<int64_t>((static_cast<unsigned __int128>(1) << (bits + length - 1)) / divisor + 1);
  Node* rounded_down = nullptr;
  if (type == Type::kInt) {
    Node* product = Binary(Op::kMul, Convert(Type::kLong, dividend), multiplier);
    rounded_down = Convert(Type::kInt, Binary(Op::kShr, product, bits + length - 1));
  } else {
    Node* high = Binary(Op::kAdd, Binary(Op::kMulHigh, dividend, multiplier), dividend);
    rounded_down = Binary(Op::kShr, high, length - 1);
  }
  return Binary(Op::kSub, rounded_down, sign);
}

Node* Emitter::SimplifyFloating(const Node& node) {
  const Node* divisor = node.input(1);
  if (!node.Is(Op::kDiv) || !divisor->is_constant()) return nullptr;
  // Only a power of two has an exact reciprocal.
  const bool is_double = node.type == Type::kDouble;
  const double value = is_double ? FromSlot<double>(divisor->imm) : FromSlot<float>(divisor->imm);
  int exponent = 0;
  if (std::abs(std::frexp(value, &exponent)) != 0.5 || std::abs(exponent) > 100) return nullptr;
  const Slot reciprocal = is_double ? ToSlot(1 / value) : ToSlot(static_cast<float>(1 / value));
  return Binary(Op::kMul, node.input(0), static_cast<int64_t>(reciprocal));
}

Node* Emitter::SimplifyConversion(const Node& node) {
  Node* value = node.input(0);
  if (node.Is(Op::kNarrow)) return RangeOf(value).Within(Range::Of(node.kind)) ? value : nullptr;
  if (value->type == node.type) return value;
  if (!value->Is(node.op) || value->input(0)->type != node.type) return nullptr;
  const bool is_round_trip = node.Is(Op::kBitCast) || (node.type == Type::kInt && IsWide(value->type));
  return is_round_trip ? value->input(0) : nullptr;
}

Node* Emitter::SimplifySelect(Node& node) {
  Test test = node.test();
  if (const std::optional<bool> outcome = Decide(test)) return node.input(*outcome ? 2 : 3);
  node.SetTest(test);
  if (node.input(2) == node.input(3)) return node.input(2);
  if (!IsIntegral(node.type) || test.condition < Condition::kLess || test.condition >= Condition::kBelow)
    return nullptr;
  const bool picks_left = node.input(2) == test.left && node.input(3) == test.right;
  if (!picks_left && (node.input(2) != test.right || node.input(3) != test.left)) return nullptr;
  const bool left_is_less = test.condition == Condition::kLess || test.condition == Condition::kLessEqual;
  return Binary(picks_left == left_is_less ? Op::kMin : Op::kMax, test.left, test.right);
}

Node* Emitter::SimplifyExact(const Node& node) {
  const int64_t bound =
      node.Is(Op::kMulExact) ? int64_t{1} << ((BitsOf(node.type) / 2) - 1) : Range::Of(node.type).high / 2;
  if (!RangeOf(node.input(0)).Within({-bound, bound}) || !RangeOf(node.input(1)).Within({-bound, bound}))
    return nullptr;
  if (node.Is(Op::kMulExact)) return Binary(Op::kMul, node.input(0), node.input(1));
  return Binary(node.Is(Op::kAddExact) ? Op::kAdd : Op::kSub, node.input(0), node.input(1));
}

}  // namespace heddle::compiler
