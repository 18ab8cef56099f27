// Loops of the JDK that run faster as C++. Compiled code calls them as leaves, with the Java method's own arguments.
// Each checks them before it writes anything, and returns kDeclined if the Java code would throw.
#pragma once

#include <cstdint>

#include "src/compiler/code/runtime_calls.h"
#include "src/object/header.h"

namespace heddle::compiler::kernels {

inline constexpr int64_t kDeclined = int64_t{1} << 32;

// Between primitive arrays, or within one. The offsets count from the objects' starts, and have been checked.
void CopyBytes(RawRef source, int64_t source_offset, RawRef target, int64_t target_offset, int64_t bytes);
// Between reference arrays, when the elements need no check.
void CopyReferences(Thread& self, RawRef source, int32_t source_index, RawRef target, int32_t target_index,
                    int32_t count);

// Of a primitive array. The range has been checked.
void Fill(RawRef array, int32_t from, int32_t to, uint64_t bits);

int64_t Mismatch(RawRef a, int64_t a_offset, RawRef b, int64_t b_offset, int32_t length, int32_t log2_element_bytes);
int64_t HashCode(RawRef array, int32_t from, int32_t length, int32_t initial, int32_t basic_type);

int64_t BytesEqual(RawRef a, RawRef b);
int64_t CompareLatin1(RawRef a, RawRef b);
int64_t CompareUtf16(RawRef a, RawRef b);
int64_t IndexOfLatin1Char(RawRef text, int32_t character, int32_t from, int32_t end);
int64_t IndexOfLatin1(RawRef text, RawRef pattern);
int64_t IndexOfLatin1From(RawRef text, int32_t text_length, RawRef pattern, int32_t pattern_length, int32_t from);
// The wide side is a char[], or a byte[] that holds chars.
int64_t Inflate(RawRef source, int32_t source_index, RawRef target, int32_t target_index, int32_t count);
int64_t Compress(RawRef source, int32_t source_index, RawRef target, int32_t target_index, int32_t count);
int64_t CountPositives(RawRef bytes, int32_t from, int32_t count);

int64_t MultiplyToLen(RawRef x, int32_t x_length, RawRef y, int32_t y_length, RawRef product);
int64_t SquareToLen(RawRef x, int32_t length, RawRef product, int32_t product_length);
int64_t MultiplyAdd(RawRef out, RawRef in, int32_t offset, int32_t length, int32_t factor);
int64_t MontgomeryMultiply(RawRef a, RawRef b, RawRef modulus, int32_t length, int64_t inverse, RawRef product);
int64_t MontgomerySquare(RawRef a, RawRef modulus, int32_t length, int64_t inverse, RawRef product);

// A primitive array, seen as elements of T. A null array has none.
template <typename T>
class ArrayView {
 public:
  explicit ArrayView(RawRef array) : array_(Ref::FromBits(array)) {}

  T* data() const { return array_.At<T>(FirstElementOffset(sizeof(T))); }
  int64_t size() const { return (int64_t{LengthOf(array_)} << KlassOf(array_)->element_shift) / int64_t{sizeof(T)}; }
  bool Holds(int64_t from, int64_t count) const { return array_ && from >= 0 && count >= 0 && from + count <= size(); }
  explicit operator bool() const { return static_cast<bool>(array_); }

 private:
  Ref array_;
};

}  // namespace heddle::compiler::kernels
