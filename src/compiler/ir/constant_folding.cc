// Evaluates pure operations on constants, with the interpreter's own arithmetic.
#include <algorithm>
#include <bit>
#include <optional>
#include <type_traits>

#include "src/compiler/ir/emitter.h"
#include "src/interpreter/arithmetic.h"
#include "src/object/slot.h"

namespace heddle::compiler {
namespace {

template <typename T>
T ValueOf(const Node* constant) {
  return FromSlot<T>(static_cast<Slot>(constant->imm));
}

template <typename T>
std::optional<Slot> Converted(const Node& node, T value) {
  switch (node.type) {
    case Type::kInt:
      return ToSlot(java::Convert<T, int32_t>(value));
    case Type::kLong:
      return ToSlot(java::Convert<T, int64_t>(value));
    case Type::kFloat:
      return ToSlot(java::Convert<T, float>(value));
    default:
      return ToSlot(java::Convert<T, double>(value));
  }
}

template <typename T>
std::optional<Slot> EvaluateInteger(const Node& node, T a, T b) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(a);
  const auto count = static_cast<int32_t>(b);
  switch (node.op) {
    case Op::kAnd:
      return a & b;
    case Op::kOr:
      return a | b;
    case Op::kXor:
      return a ^ b;
    case Op::kShl:
      return java::ShiftLeft(a, count);
    case Op::kShr:
      return java::ShiftRight(a, count);
    case Op::kUshr:
      return java::ShiftRightUnsigned(a, count);
    case Op::kRotateLeft:
      return std::rotl(bits, java::ShiftCount<T>(count));
    case Op::kMin:
      return std::min(a, b);
    case Op::kMax:
      return std::max(a, b);
    case Op::kAbs:
      return a < 0 ? java::Negate(a) : a;
    case Op::kPopCount:
      return std::popcount(bits);
    case Op::kLeadingZeros:
      return std::countl_zero(bits);
    case Op::kTrailingZeros:
      return std::countr_zero(bits);
    case Op::kByteSwap:
      return std::byteswap(bits);
    case Op::kNarrow:
      if (node.kind == Kind::kByte) return static_cast<int8_t>(a);
      return node.kind == Kind::kChar ? int32_t{static_cast<uint16_t>(a)} : int32_t{static_cast<int16_t>(a)};
    default:
      return std::nullopt;
  }
}

template <typename T>
std::optional<Slot> Evaluate(const Node& node) {
  const T a = ValueOf<T>(node.inputs.front());
  const T b = ValueOf<T>(node.inputs.back());
  switch (node.op) {
    case Op::kAdd:
      return ToSlot(java::Add(a, b));
    case Op::kSub:
      return ToSlot(java::Subtract(a, b));
    case Op::kMul:
      return ToSlot(java::Multiply(a, b));
    case Op::kDiv:
    case Op::kRem:
      if (std::is_integral_v<T> && b == 0) return std::nullopt;
      return ToSlot(node.Is(Op::kDiv) ? java::Divide(a, b) : java::Remainder(a, b));
    case Op::kNeg:
      return ToSlot(java::Negate(a));
    case Op::kCompare:
      return node.imm < 0 ? java::Compare<T, -1>(a, b) : java::Compare<T, 1>(a, b);
    case Op::kConvert:
      return Converted(node, a);
    case Op::kBitCast:
      return node.input(0)->imm;
    default:
      if constexpr (std::is_integral_v<T>) return EvaluateInteger(node, a, b);
      return std::nullopt;
  }
}

}  // namespace

Node* FoldConstants(Graph& graph, const Node& node) {
  std::optional<Slot> result;
  switch (node.input(0)->type) {
    case Type::kInt:
      result = Evaluate<int32_t>(node);
      break;
    case Type::kLong:
      result = Evaluate<int64_t>(node);
      break;
    case Type::kFloat:
      result = Evaluate<float>(node);
      break;
    case Type::kDouble:
      result = Evaluate<double>(node);
      break;
    default:
      if (node.Is(Op::kLength) && !node.input(0)->is_null()) result = node.input(0)->object->length;
      break;
  }
  return result ? graph.Constant(node.type, static_cast<int64_t>(*result)) : nullptr;
}

}  // namespace heddle::compiler
