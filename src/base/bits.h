#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

// `alignment` is a power of two.
template <typename T>
constexpr T AlignDown(T value, size_t alignment) {
  return value & ~static_cast<T>(alignment - 1);
}

template <typename T>
constexpr T AlignUp(T value, size_t alignment) {
  return AlignDown<T>(value + static_cast<T>(alignment - 1), alignment);
}

// `width` bits of a 32-bit word, starting at bit `shift`.
template <int shift, int width>
struct BitField {
  static_assert(width < 32 && shift + width <= 32);
  static constexpr int kShift = shift;
  static constexpr int kWidth = width;
  static constexpr uint32_t kMax = (uint32_t{1} << width) - 1;
  static constexpr uint32_t kMask = kMax << shift;

  template <int next_width>
  using Next = BitField<shift + width, next_width>;

  static constexpr uint32_t Encode(uint32_t value) { return value << shift; }
  static constexpr uint32_t Decode(uint32_t word) { return (word & kMask) >> shift; }
  static constexpr uint32_t Update(uint32_t word, uint32_t value) { return (word & ~kMask) | Encode(value); }
};

}  // namespace heddle
