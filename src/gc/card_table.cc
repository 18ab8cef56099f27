#include "src/gc/card_table.h"

#include <algorithm>
#include <cstring>

namespace heddle::gc {
namespace {

constexpr size_t kCardsPerStride = 64;
constexpr size_t kCardsPerWord = sizeof(uint64_t);

template <size_t kCount>
bool AllClean(const uint8_t* cards) {
  static_assert(heap::kCleanCard == 0);
  const auto* words = reinterpret_cast<const uint64_t*>(cards);
  uint64_t any = 0;
  for (size_t i = 0; i < kCount / sizeof(uint64_t); ++i) any |= __atomic_load_n(words + i, __ATOMIC_RELAXED);
  return any == 0;
}

}  // namespace

CardTable::CardTable(size_t heap_bytes)
    : cards_(heap::kCardBlocks + (heap_bytes / kCardBytes)),
      covering_(heap_bytes / kCardBytes),
      biased_(reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(cards_.data()) - heap::kCardSummaryBias)) {}

void CardTable::Paint(uintptr_t start, size_t bytes, uint8_t value) {
  std::memset(CardOf(start), value, bytes / kCardBytes);
}

void CardTable::TakeDirtyRuns(uintptr_t start, uintptr_t end, FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  constexpr size_t kBlockBytes = size_t{1} << heap::kCardBlockShift;
  for (uintptr_t block = start; block < end; block += kBlockBytes) {
    if (!IsSummaryDirty(block)) continue;
    // Other workers dirty cards meanwhile. The summary is cleaned before the cards are read, so none is lost; and not
    // at all if the block goes on past `end`, where those cards are not read.
    if (block + kBlockBytes <= end)
      __atomic_store_n(heap::CardSummaryOf(biased_, block), heap::kCleanCard, __ATOMIC_SEQ_CST);
    TakeDirtyRunsOfBlock(block, std::min(block + kBlockBytes, end), visit);
  }
}

void CardTable::TakeDirtyRunsOfBlock(uintptr_t start, uintptr_t end, FunctionRef<void(uintptr_t, uintptr_t)> visit) {
  constexpr size_t kStrideBytes = kCardsPerStride * kCardBytes;
  constexpr size_t kWordBytes = kCardsPerWord * kCardBytes;
  for (uintptr_t at = start; at < end;) {
    if (at % kStrideBytes == 0 && AllClean<kCardsPerStride>(CardOf(at))) {
      at += kStrideBytes;
      continue;
    }
    if (at % kWordBytes == 0 && AllClean<kCardsPerWord>(CardOf(at))) {
      at += kWordBytes;
      continue;
    }
    const uintptr_t low = at;
    for (; at < end && ValueAt(at) == heap::kDirtyCard; at += kCardBytes) {
      __atomic_store_n(CardOf(at), heap::kCleanCard, __ATOMIC_RELAXED);
    }
    if (at == low) {
      at += kCardBytes;
    } else {
      visit(low, std::min(at, end));
    }
  }
}

}  // namespace heddle::gc
