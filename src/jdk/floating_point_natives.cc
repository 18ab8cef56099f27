// The bit casts, and the two operations that the library computes in software although IEEE 754 fixes their results.
#include <bit>
#include <cmath>
#include <cstdint>

#include "src/runtime/builtins.h"

namespace heddle {
namespace {

template <typename To, typename From>
To BitCast(Thread& /*self*/, From value) {
  return std::bit_cast<To>(value);
}

double SquareRoot(Thread& /*self*/, double value) { return std::sqrt(value); }

template <typename T>
T FusedMultiplyAdd(Thread& /*self*/, T a, T b, T c) {
  return std::fma(a, b, c);
}

const BuiltinTable kFloat("java/lang/Float", {Bind<BitCast<int32_t, float>>("floatToRawIntBits"),
                                              Bind<BitCast<float, int32_t>>("intBitsToFloat")});
const BuiltinTable kDouble("java/lang/Double", {Bind<BitCast<int64_t, double>>("doubleToRawLongBits"),
                                                Bind<BitCast<double, int64_t>>("longBitsToDouble")});
const BuiltinTable kMath("java/lang/Math", {Bind<SquareRoot>("sqrt"), Bind<FusedMultiplyAdd<float>>("fma", "(FFF)F"),
                                            Bind<FusedMultiplyAdd<double>>("fma", "(DDD)D")});
const BuiltinTable kStrictMath("java/lang/StrictMath", {Bind<SquareRoot>("sqrt")});

}  // namespace
}  // namespace heddle
