#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "src/object/ref.h"

namespace heddle {

// A local, an operand, an argument or a result, as raw bits. A long or a double fills the first of its two slots. An
// int or a float is the low half, and the high half means nothing. A reference is zero-extended.
using Slot = uint64_t;

template <typename T>
inline constexpr int kSlotsOf = std::is_same_v<T, int64_t> || std::is_same_v<T, double> ? 2 : 1;

template <typename T>
T FromSlot(Slot slot) {
  if constexpr (std::is_same_v<T, Ref>) {
    return Ref::FromBits(static_cast<uint32_t>(slot));
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(slot));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(slot);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (slot & 1) != 0;
  } else {
    return static_cast<T>(slot);
  }
}

template <typename T>
Slot ToSlot(T value) {
  if constexpr (std::is_same_v<T, Ref>) {
    return value.bits();
  } else if constexpr (std::is_same_v<T, Handle>) {
    return value.get().bits();
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (sizeof(T) == sizeof(Slot)) {
    static_assert(kSlotsOf<T> == 2, "a 64-bit Java value is an int64_t or a double");
    return std::bit_cast<Slot>(value);
  } else {
    return static_cast<uint32_t>(static_cast<int32_t>(value));
  }
}

// A slot that holds a reference, seen as a root.
inline RefSlot& AsRoot(Slot& slot) { return reinterpret_cast<RefSlot&>(slot); }

}  // namespace heddle
