// Memory that lives as long as one compilation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "src/base/arena.h"

namespace heddle::compiler {

// While one lives, it serves this thread's Vectors and New. Nothing in it is destroyed.
class Zone {
 public:
  Zone() : outer_(std::exchange(current_, &arena_)) {}
  ~Zone() { current_ = outer_; }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;

  static Arena& arena() { return *current_; }

 private:
  static inline constinit thread_local Arena* current_ = nullptr;

  Arena arena_;
  Arena* outer_;
};

template <typename T>
struct ZoneAllocator {
  using value_type = T;

  ZoneAllocator() = default;
  template <typename Other>
  explicit ZoneAllocator(const ZoneAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(Zone::arena().Allocate(count * sizeof(T))); }
  void deallocate(T* /*items*/, size_t /*count*/) {}
  bool operator==(const ZoneAllocator&) const = default;
};

template <typename T>
using Vector = std::vector<T, ZoneAllocator<T>>;

template <typename T, typename... Args>
T* New(Args&&... arguments) {
  return Zone::arena().New<T>(std::forward<Args>(arguments)...);
}

template <typename T>
std::span<T> NewSpan(size_t count) {
  return Zone::arena().NewArray<T>(count);
}

// A view of words as a set of small numbers.
class BitSet {
 public:
  static size_t WordsFor(size_t bits) { return (bits + 63) / 64; }

  BitSet() = default;
  explicit BitSet(size_t bits) : words_(NewSpan<uint64_t>(WordsFor(bits))) {}
  explicit BitSet(std::span<uint64_t> words) : words_(words) {}

  bool Has(size_t bit) const { return (words_[bit / 64] >> (bit % 64) & 1) != 0; }
  void Add(size_t bit) { words_[bit / 64] |= uint64_t{1} << (bit % 64); }
  void Remove(size_t bit) { words_[bit / 64] &= ~(uint64_t{1} << (bit % 64)); }
  void Clear() {
    for (uint64_t& word : words_) word = 0;
  }
  // True if the set grew.
  bool AddAll(const BitSet& other) {
    uint64_t gained = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      gained |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return gained != 0;
  }
  template <typename Visitor>
  void ForEach(const Visitor& visitor) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) visitor((i * 64) + __builtin_ctzll(rest));
    }
  }

 private:
  std::span<uint64_t> words_;
};

}  // namespace heddle::compiler
