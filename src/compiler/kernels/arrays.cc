// Copying, comparing, searching and hashing. Most Java strings are short, so each kernel deals with a few bytes at
// once, and leaves long runs to the C library or to a loop that is also compiled for AVX2.
#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "src/compiler/kernels/kernels.h"
#include "src/gc/access.h"

namespace heddle::compiler::kernels {
namespace {

constexpr int64_t kVectorBytes = sizeof(__m128i);

template <typename T>
T Read(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

// For one to two times the size of T. Both parts are read before either is written.
template <typename T>
void CopyEnds(const uint8_t* from, uint8_t* to, int64_t bytes) {
  const T first = Read<T>(from);
  const T last = Read<T>(from + bytes - sizeof(T));
  std::memcpy(to, &first, sizeof(T));
  std::memcpy(to + bytes - sizeof(T), &last, sizeof(T));
}

unsigned EqualBytes(__m128i a, __m128i b) { return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)); }

// The index of the first byte that differs; `bytes` if none does.
int64_t FirstDifference(const uint8_t* a, const uint8_t* b, int64_t bytes) {
  if (bytes >= kVectorBytes) {
    for (int64_t at = 0;; at = std::min(at + kVectorBytes, bytes - kVectorBytes)) {
      const int equal = std::countr_one(EqualBytes(Read<__m128i>(a + at), Read<__m128i>(b + at)));
      if (equal < kVectorBytes || at + kVectorBytes == bytes) return at + equal;
    }
  }
  int64_t at = 0;
  for (; at + 4 <= bytes; at += 4) {
    if (const uint32_t bits = Read<uint32_t>(a + at) ^ Read<uint32_t>(b + at)) return at + (std::countr_zero(bits) / 8);
  }
  while (at < bytes && a[at] == b[at]) ++at;
  return at;
}

template <typename Char>
int64_t Compare(RawRef left, RawRef right) {
  if (left == 0 || right == 0) return kDeclined;
  const ArrayView<uint8_t> a(left);
  const ArrayView<uint8_t> b(right);
  constexpr int64_t kBytes = sizeof(Char);
  const int64_t common = std::min(a.size(), b.size()) / kBytes * kBytes;
  const int64_t at = FirstDifference(a.data(), b.data(), common) / kBytes * kBytes;
  return at < common ? Read<Char>(a.data() + at) - Read<Char>(b.data() + at)
                     : (a.size() / kBytes) - (b.size() / kBytes);
}

constexpr int kHashLanes = 32;

// 31 to the powers from kHashLanes down to 0.
constexpr auto kPowers = [] {
  std::array<uint32_t, kHashLanes + 1> powers{};
  powers.back() = 1;
  for (int i = kHashLanes; i-- > 0;) powers[i] = powers[i + 1] * 31;
  return powers;
}();

template <typename T>
[[gnu::always_inline]] inline uint32_t HashBlocks(const T* elements, int64_t blocks, uint32_t hash) {
  uint32_t lanes[kHashLanes] = {};
  for (int64_t block = 0; block < blocks; ++block, elements += kHashLanes) {
    hash *= kPowers[0];
    for (int i = 0; i < kHashLanes; ++i) lanes[i] = (lanes[i] * kPowers[0]) + elements[i];
  }
  for (int i = 0; i < kHashLanes; ++i) hash += lanes[i] * kPowers[i + 1];
  return hash;
}

template <typename T>
[[gnu::target("avx2")]] uint32_t HashBlocksWithAvx2(const T* elements, int64_t blocks, uint32_t hash) {
  return HashBlocks(elements, blocks, hash);
}

template <typename T>
int64_t Hash(RawRef array, int32_t from, int32_t length, uint32_t hash) {
  const ArrayView<T> view(array);
  if (!view.Holds(from, length)) return kDeclined;
  const T* elements = view.data() + from;
  if (const int64_t blocks = length / kHashLanes; blocks > 0) {
    hash = __builtin_cpu_supports("avx2") ? HashBlocksWithAvx2(elements, blocks, hash)
                                          : HashBlocks(elements, blocks, hash);
    elements += blocks * kHashLanes;
  }
  const int rest = length % kHashLanes;
  hash *= kPowers[kHashLanes - rest];
  for (int i = 0; i < rest; ++i) hash += elements[i] * kPowers[kHashLanes - rest + 1 + i];
  return static_cast<int32_t>(hash);
}

}  // namespace

void CopyBytes(RawRef source, int64_t source_offset, RawRef target, int64_t target_offset, int64_t bytes) {
  const uint8_t* from = Ref::FromBits(source).At<uint8_t>(source_offset);
  auto* to = Ref::FromBits(target).At<uint8_t>(target_offset);
  if (bytes > 2 * kVectorBytes) {
    std::memmove(to, from, bytes);
  } else if (bytes >= kVectorBytes) {
    CopyEnds<__m128i>(from, to, bytes);
  } else if (bytes >= 8) {
    CopyEnds<uint64_t>(from, to, bytes);
  } else if (bytes >= 4) {
    CopyEnds<uint32_t>(from, to, bytes);
  } else if (bytes >= 2) {
    CopyEnds<uint16_t>(from, to, bytes);
  } else if (bytes == 1) {
    *to = *from;
  }
}

void CopyReferences(Thread& self, RawRef source, int32_t source_index, RawRef target, int32_t target_index,
                    int32_t count) {
  // A young array needs no barrier, and a short copy moves no element in parts.
  constexpr int32_t kShortCopy = 64;
  if (count <= kShortCopy && self.card_table[Ref::FromBits(target).address() >> heap::kCardShift] == heap::kYoungCard) {
    return CopyBytes(source, static_cast<int64_t>(ElementOffset(Kind::kReference, source_index)), target,
                     static_cast<int64_t>(ElementOffset(Kind::kReference, target_index)),
                     count * int64_t{sizeof(RefSlot)});
  }
  heap::CopyElements(self, Kind::kReference, Ref::FromBits(source), source_index, Ref::FromBits(target), target_index,
                     count);
}

void Fill(RawRef array, int32_t from, int32_t to, uint64_t bits) {
  const auto fill = [&]<typename T>(T value) { std::fill_n(ArrayView<T>(array).data() + from, to - from, value); };
  switch (KlassOf(Ref::FromBits(array))->element_shift) {
    case 0:
      return fill(static_cast<uint8_t>(bits));
    case 1:
      return fill(static_cast<uint16_t>(bits));
    case 2:
      return fill(static_cast<uint32_t>(bits));
    default:
      return fill(bits);
  }
}

int64_t Mismatch(RawRef a, int64_t a_offset, RawRef b, int64_t b_offset, int32_t length, int32_t log2_element_bytes) {
  const int64_t bytes = int64_t{length} << log2_element_bytes;
  const int64_t at =
      FirstDifference(Ref::FromBits(a).At<uint8_t>(a_offset), Ref::FromBits(b).At<uint8_t>(b_offset), bytes);
  // The complement of the number of elements that are left to compare.
  return at < bytes ? at >> log2_element_bytes : ~0;
}

int64_t HashCode(RawRef array, int32_t from, int32_t length, int32_t initial, int32_t basic_type) {
  // The codes of newarray, where boolean stands for unsigned bytes.
  enum BasicType : uint8_t { kUnsignedByte = 4, kChar = 5, kByte = 8, kShort = 9, kInt = 10 };
  switch (basic_type) {
    case kUnsignedByte:
      return Hash<uint8_t>(array, from, length, initial);
    case kChar:
      return Hash<uint16_t>(array, from, length, initial);
    case kByte:
      return Hash<int8_t>(array, from, length, initial);
    case kShort:
      return Hash<int16_t>(array, from, length, initial);
    case kInt:
      return Hash<int32_t>(array, from, length, initial);
    default:
      return kDeclined;
  }
}

int64_t BytesEqual(RawRef a, RawRef b) {
  if (a == 0 || b == 0) return kDeclined;
  const int64_t bytes = LengthOf(Ref::FromBits(a));
  if (bytes != LengthOf(Ref::FromBits(b))) return 0;
  return FirstDifference(ArrayView<uint8_t>(a).data(), ArrayView<uint8_t>(b).data(), bytes) == bytes ? 1 : 0;
}

int64_t CompareLatin1(RawRef a, RawRef b) { return Compare<uint8_t>(a, b); }
int64_t CompareUtf16(RawRef a, RawRef b) { return Compare<uint16_t>(a, b); }

int64_t IndexOfLatin1Char(RawRef text, int32_t character, int32_t from, int32_t end) {
  if (from >= end || static_cast<uint32_t>(character) > UINT8_MAX) return -1;
  const ArrayView<uint8_t> bytes(text);
  if (!bytes.Holds(from, int64_t{end} - from)) return kDeclined;
  const void* found = std::memchr(bytes.data() + from, character, end - from);
  return found == nullptr ? -1 : static_cast<const uint8_t*>(found) - bytes.data();
}

int64_t IndexOfLatin1(RawRef text, RawRef pattern) {
  if (text == 0 || pattern == 0) return kDeclined;
  const int32_t pattern_length = LengthOf(Ref::FromBits(pattern));
  return pattern_length == 0 ? 0 : IndexOfLatin1From(text, LengthOf(Ref::FromBits(text)), pattern, pattern_length, 0);
}

// Looks for the pattern's first and last bytes together, sixteen places at a time.
int64_t IndexOfLatin1From(RawRef text, int32_t text_length, RawRef pattern, int32_t pattern_length, int32_t from) {
  if (!ArrayView<uint8_t>(text).Holds(0, text_length) || !ArrayView<uint8_t>(pattern).Holds(0, pattern_length) ||
      pattern_length == 0 || from < 0) {
    return kDeclined;
  }
  const uint8_t* bytes = ArrayView<uint8_t>(text).data();
  const uint8_t* wanted = ArrayView<uint8_t>(pattern).data();
  const int64_t places = int64_t{text_length} - pattern_length + 1;
  const auto matches = [&](int64_t at) {
    return FirstDifference(bytes + at, wanted, pattern_length) == pattern_length;
  };
  const __m128i first = _mm_set1_epi8(static_cast<char>(wanted[0]));
  const __m128i last = _mm_set1_epi8(static_cast<char>(wanted[pattern_length - 1]));
  int64_t at = from;
  for (; at + kVectorBytes <= places; at += kVectorBytes) {
    unsigned candidates =
        EqualBytes(Read<__m128i>(bytes + at), first) & EqualBytes(Read<__m128i>(bytes + at + pattern_length - 1), last);
    for (; candidates != 0; candidates &= candidates - 1) {
      if (matches(at + std::countr_zero(candidates))) return at + std::countr_zero(candidates);
    }
  }
  for (; at < places; ++at) {
    if (bytes[at] == wanted[0] && matches(at)) return at;
  }
  return -1;
}

int64_t Inflate(RawRef source, int32_t source_index, RawRef target, int32_t target_index, int32_t count) {
  const ArrayView<uint8_t> from(source);
  const ArrayView<uint16_t> to(target);
  if (!from.Holds(source_index, count) || !to.Holds(target_index, count)) return kDeclined;
  std::copy_n(from.data() + source_index, count, to.data() + target_index);
  return 0;
}

int64_t Compress(RawRef source, int32_t source_index, RawRef target, int32_t target_index, int32_t count) {
  if (!ArrayView<uint16_t>(source).Holds(source_index, count) || !ArrayView<uint8_t>(target).Holds(target_index, count))
    return kDeclined;
  const uint16_t* from = ArrayView<uint16_t>(source).data() + source_index;
  uint8_t* to = ArrayView<uint8_t>(target).data() + target_index;
  constexpr int64_t kChars = kVectorBytes / sizeof(uint16_t);
  int64_t at = 0;
  for (; at + kChars <= count; at += kChars) {
    const auto chars = Read<__m128i>(reinterpret_cast<const uint8_t*>(from + at));
    if (EqualBytes(_mm_srli_epi16(chars, 8), _mm_setzero_si128()) != UINT16_MAX) break;
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to + at), _mm_packus_epi16(chars, chars));
  }
  for (; at < count; ++at) {
    const uint16_t character = from[at];
    if (character > UINT8_MAX) break;
    to[at] = character;
  }
  return at;
}

int64_t CountPositives(RawRef bytes, int32_t from, int32_t count) {
  if (!ArrayView<uint8_t>(bytes).Holds(from, count)) return kDeclined;
  const uint8_t* first = ArrayView<uint8_t>(bytes).data() + from;
  int64_t at = 0;
  while (at + kVectorBytes <= count && _mm_movemask_epi8(Read<__m128i>(first + at)) == 0) at += kVectorBytes;
  while (at < count && first[at] <= INT8_MAX) ++at;
  return at;
}

}  // namespace heddle::compiler::kernels
