// Java's arithmetic where it differs from C++'s. The compiler folds constants with the same functions.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace heddle::java {

template <typename T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <typename T>
constexpr T Add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Subtract(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Multiply(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <typename T>
constexpr T Negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

// For integers `b` is not 0, here and in Remainder.
template <typename T>
constexpr T Divide(T a, T b) {
  return std::is_integral_v<T> && b == -1 ? Negate(a) : a / b;
}

template <typename T>
T Remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == -1 ? 0 : a % b;
  } else {
    return static_cast<T>(__builtin_fmod(a, b));
  }
}

template <typename T>
constexpr int ShiftCount(int32_t count) {
  return count & (std::numeric_limits<Wrapping<T>>::digits - 1);
}

template <typename T>
constexpr T ShiftLeft(T a, int32_t count) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) << ShiftCount<T>(count));
}

template <typename T>
constexpr T ShiftRight(T a, int32_t count) {
  return a >> ShiftCount<T>(count);
}

template <typename T>
constexpr T ShiftRightUnsigned(T a, int32_t count) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) >> ShiftCount<T>(count));
}

// lcmp, fcmpl and the like.
template <typename T, int32_t if_unordered = 0>
constexpr int32_t Compare(T a, T b) {
  if (a < b) return -1;
  if (a > b) return 1;
  return a == b ? 0 : if_unordered;
}

// A primitive conversion. From floating point to an integer it saturates, and NaN gives 0.
template <typename From, typename To>
constexpr To Convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    if (__builtin_isnan(value)) return 0;
    if (value >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
    if (value <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
  }
  return static_cast<To>(value);
}

}  // namespace heddle::java
