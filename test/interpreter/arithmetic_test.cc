#include "src/interpreter/arithmetic.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

namespace heddle::java {
namespace {

TEST(Arithmetic, OverflowWraps) {
  EXPECT_EQ(Add(INT32_MAX, 1), INT32_MIN);
  EXPECT_EQ(Negate(INT64_MIN), INT64_MIN);
  EXPECT_EQ(Divide(INT32_MIN, -1), INT32_MIN);
  EXPECT_EQ(Remainder(INT64_MIN, int64_t{-1}), 0);
}

TEST(Arithmetic, ShiftCountsAreMasked) {
  EXPECT_EQ(ShiftLeft(1, 33), 2);
  EXPECT_EQ(ShiftLeft(int64_t{1}, 33), int64_t{1} << 33);
  EXPECT_EQ(ShiftRight(-8, -31), -4);
  EXPECT_EQ(ShiftRightUnsigned(-1, 28), 15);
}

TEST(Arithmetic, ConversionsSaturate) {
  EXPECT_EQ((Convert<float, int32_t>(NAN)), 0);
  EXPECT_EQ((Convert<float, int32_t>(2147483648.F)), INT32_MAX);
  EXPECT_EQ((Convert<double, int64_t>(-1e300)), INT64_MIN);
  EXPECT_EQ((Convert<double, int32_t>(-2.9)), -2);
}

TEST(Arithmetic, FloatingPointKeepsSignsAndNan) {
  EXPECT_TRUE(std::signbit(Negate(0.0)));
  EXPECT_TRUE(std::signbit(Remainder(-4.0, 2.0)));
  EXPECT_EQ((Compare<double, 1>(NAN, 0)), 1);
  EXPECT_EQ((Compare<float, -1>(0, NAN)), -1);
  EXPECT_EQ((Compare<float, -1>(0.F, -0.F)), 0);
}

RC_GTEST_PROP(Arithmetic, QuotientAndRemainderRebuildTheDividend, (int64_t dividend, int64_t divisor)) {
  RC_PRE(divisor != 0);
  RC_ASSERT(Add(Multiply(Divide(dividend, divisor), divisor), Remainder(dividend, divisor)) == dividend);
}

}  // namespace
}  // namespace heddle::java
