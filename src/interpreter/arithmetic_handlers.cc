#include <type_traits>
#include <utility>

#include "src/interpreter/arithmetic.h"
#include "src/interpreter/handler.h"
#include "src/runtime/exceptions.h"

namespace heddle::interpreter {
namespace {

template <auto function, typename Result, typename Value>
HEDDLE_HANDLER(Unary) {
  Push<Result>(sp, function(Pop<Value>(sp)));
  HEDDLE_NEXT(1);
}

template <auto function, typename Result, typename Left, typename Right>
HEDDLE_HANDLER(Binary) {
  const Right right = Pop<Right>(sp);
  Push<Result>(sp, function(Pop<Left>(sp), right));
  HEDDLE_NEXT(1);
}

template <auto function, typename Result, typename Value>
constexpr Handler Deduce(Result (* /*signature*/)(Value)) {
  return Unary<function, Result, Value>;
}

template <auto function, typename Result, typename Left, typename Right>
constexpr Handler Deduce(Result (* /*signature*/)(Left, Right)) {
  return Binary<function, Result, Left, Right>;
}

// The handler that applies `function` to the operands that its signature names.
template <auto function>
constexpr auto kApply = Deduce<function>(function);

HEDDLE_HANDLER(RaiseDivisionByZero) { HEDDLE_RAISE(ThrowDivisionByZero(self)); }

template <auto function>
HEDDLE_HANDLER(CheckDivisor) {
  using T = decltype(function(1, 1));
  if (FromSlot<T>(sp[-kSlotsOf<T>]) == 0) [[unlikely]]
    HEDDLE_GO(RaiseDivisionByZero);
  HEDDLE_GO(kApply<function>);
}

template <typename T>
constexpr T And(T a, T b) {
  return a & b;
}

template <typename T>
constexpr T Or(T a, T b) {
  return a | b;
}

template <typename T>
constexpr T Xor(T a, T b) {
  return a ^ b;
}

using I = int32_t;
using J = int64_t;
using F = float;
using D = double;

#define HEDDLE_INTEGRAL(function) kApply<function<I>>, kApply<function<J>>
#define HEDDLE_FLOATING(function) kApply<function<F>>, kApply<function<D>>

template <typename From, typename To>
constexpr auto kConvert = kApply<java::Convert<From, To>>;

// In the order of the opcodes. The gap is iinc.
// clang-format off
constexpr Handler kFromIadd[] = {
    HEDDLE_INTEGRAL(java::Add), HEDDLE_FLOATING(java::Add),
    HEDDLE_INTEGRAL(java::Subtract), HEDDLE_FLOATING(java::Subtract),
    HEDDLE_INTEGRAL(java::Multiply), HEDDLE_FLOATING(java::Multiply),
    CheckDivisor<java::Divide<I>>, CheckDivisor<java::Divide<J>>, HEDDLE_FLOATING(java::Divide),
    CheckDivisor<java::Remainder<I>>, CheckDivisor<java::Remainder<J>>, HEDDLE_FLOATING(java::Remainder),
    HEDDLE_INTEGRAL(java::Negate), HEDDLE_FLOATING(java::Negate),
    HEDDLE_INTEGRAL(java::ShiftLeft), HEDDLE_INTEGRAL(java::ShiftRight), HEDDLE_INTEGRAL(java::ShiftRightUnsigned),
    HEDDLE_INTEGRAL(And), HEDDLE_INTEGRAL(Or), HEDDLE_INTEGRAL(Xor),
    nullptr,
    kConvert<I, J>, kConvert<I, F>, kConvert<I, D>,
    kConvert<J, I>, kConvert<J, F>, kConvert<J, D>,
    kConvert<F, I>, kConvert<F, J>, kConvert<F, D>,
    kConvert<D, I>, kConvert<D, J>, kConvert<D, F>,
    kConvert<I, int8_t>, kConvert<I, uint16_t>, kConvert<I, int16_t>,
    kApply<java::Compare<J>>,
    kApply<java::Compare<F, -1>>, kApply<java::Compare<F, 1>>, kApply<java::Compare<D, -1>>, kApply<java::Compare<D, 1>>,
};
// clang-format on
static_assert(std::size(kFromIadd) == std::to_underlying(Opcode::kDcmpg) - std::to_underlying(Opcode::kIadd) + 1);

}  // namespace

bool TranslateArithmetic(const Site& site) {
  const Opcode opcode = site.instruction.opcode;
  if (opcode < Opcode::kIadd || opcode > Opcode::kDcmpg || opcode == Opcode::kIinc) return false;
  return site.Emit(kFromIadd[std::to_underlying(opcode) - std::to_underlying(Opcode::kIadd)]);
}

}  // namespace heddle::interpreter
