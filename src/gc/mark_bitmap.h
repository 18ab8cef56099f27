#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "src/gc/mapping.h"
#include "src/gc/object_layout.h"

namespace heddle::gc {

// One bit for each place where an object can start. It is clear unless a marking or its sweep is under way.
// Ranges are multiples of 512 bytes.
class MarkBitmap {
 public:
  explicit MarkBitmap(size_t heap_bytes) : words_(heap_bytes / kBytesPerWord) {}

  bool is_mapped() const { return words_.data() != nullptr; }
  bool IsMarked(RawRef ref) const { return (__atomic_load_n(WordOf(ref), __ATOMIC_RELAXED) & BitOf(ref)) != 0; }

  // False if it was marked already. `alone` promises that no other thread is marking.
  bool TryMark(RawRef ref, bool alone) {
    if (IsMarked(ref)) return false;
    if (!alone) return (__atomic_fetch_or(WordOf(ref), BitOf(ref), __ATOMIC_RELAXED) & BitOf(ref)) == 0;
    *WordOf(ref) |= BitOf(ref);
    return true;
  }

  // In address order.
  template <typename Visitor>
  void ForEachMarked(uintptr_t start, size_t bytes, Visitor visit) const {
    for (uintptr_t base = start; base < start + bytes; base += kBytesPerWord) {
      for (uint64_t bits = *WordOf(RefTo(base)); bits != 0; bits &= bits - 1) {
        visit(base + (std::countr_zero(bits) * kObjectAlignment));
      }
    }
  }

  void Clear(uintptr_t start, size_t bytes) {
    std::memset(WordOf(RefTo(start)), 0, bytes / kBytesPerWord * sizeof(uint64_t));
  }

 private:
  static constexpr size_t kBitsPerWord = 64;
  static constexpr size_t kBytesPerWord = kBitsPerWord * kObjectAlignment;

  uint64_t* WordOf(RawRef ref) const { return &words_[(ref - RefTo(kHeapStart)) / kBitsPerWord]; }
  static uint64_t BitOf(RawRef ref) { return uint64_t{1} << (ref % kBitsPerWord); }

  SideTable<uint64_t> words_;
};

}  // namespace heddle::gc
