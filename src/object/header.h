// An object starts with two 32-bit words, each addressed on its own. An array's length follows them.
//
//   0  lock word   see src/threads/lock_word.h; 0 in a new object
//   4  class word  | Klass address / 256 : 24 | forwarded : 1 | spare : 1 | hash state : 2 | age : 4 |
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/bits.h"
#include "src/classfile/descriptor.h"
#include "src/object/ref.h"

namespace heddle {

struct Klass;

inline constexpr size_t kLockWordOffset = 0;
inline constexpr size_t kClassWordOffset = 4;
inline constexpr size_t kHeaderBytes = 8;
inline constexpr size_t kArrayLengthOffset = 8;
inline constexpr int32_t kLongestArray = INT32_MAX - 2;

enum class HashState : uint8_t {
  kUnhashed,
  kByAddress,  // The hash follows from where the object lies.
  kAppended,   // The object has moved since, and has grown by a word that holds the hash.
};

struct ClassWord {
  using Age = BitField<0, 4>;
  using Hash = Age::Next<2>;
  using Spare = Hash::Next<1>;
  using Forwarded = Spare::Next<1>;
  using Address = Forwarded::Next<24>;
};

inline constexpr size_t kKlassAlignment = size_t{1} << ClassWord::Address::kShift;

inline uint32_t ClassWordOf(Ref object) {
  return __atomic_load_n(object.At<uint32_t>(kClassWordOffset), __ATOMIC_RELAXED);
}

inline Klass* KlassOf(Ref object) {
  return reinterpret_cast<Klass*>(uintptr_t{ClassWordOf(object) & ClassWord::Address::kMask});
}

inline int32_t LengthOf(Ref array) { return *array.At<int32_t>(kArrayLengthOffset); }

constexpr size_t FirstElementOffset(size_t element_bytes) { return element_bytes == 8 ? 16 : 12; }

constexpr size_t ElementOffset(Kind kind, size_t index) {
  return FirstElementOffset(InfoOf(kind).bytes) + (index * InfoOf(kind).bytes);
}

constexpr size_t ArrayBytes(Kind kind, size_t length) { return AlignUp(ElementOffset(kind, length), kObjectAlignment); }

}  // namespace heddle
