#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include "src/base/bits.h"
#include "src/base/mutex.h"

namespace heddle {

// Bump allocation of zeroed, 8-byte aligned memory that is freed all at once. Destructors do not run.
class Arena {
 public:
  enum class Sharing : uint8_t { kOneThread, kThreadSafe };

  // `account`, if given, counts the bytes that the arena holds.
  constexpr explicit Arena(Sharing sharing = Sharing::kOneThread, std::atomic<size_t>* account = nullptr)
      : account_(account), shared_(sharing == Sharing::kThreadSafe) {}
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  void* Allocate(size_t bytes) { return shared_ ? AllocateShared(bytes) : Bump(bytes); }

  template <typename T, typename... Args>
  T* New(Args&&... arguments) {
    static_assert(alignof(T) <= kAlignment);
    return ::new (Allocate(sizeof(T))) T(std::forward<Args>(arguments)...);
  }

  template <typename T>
  std::span<T> NewArray(size_t count) {
    static_assert(alignof(T) <= kAlignment);
    T* items = static_cast<T*>(Allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      for (size_t i = 0; i < count; ++i) ::new (items + i) T();
    }
    return {items, count};
  }

  // `items` is any contiguous range of trivially copyable values.
  template <typename Range>
  auto Copy(const Range& items) {
    auto copy = NewArray<typename Range::value_type>(items.size());
    if (!copy.empty()) std::memcpy(static_cast<void*>(copy.data()), items.data(), copy.size_bytes());
    return copy;
  }

 private:
  static constexpr size_t kAlignment = 8;
  struct Chunk {
    Chunk* previous;
  };

  void* Bump(size_t bytes) {
    bytes = AlignUp(bytes, kAlignment);
    if (bytes > static_cast<size_t>(end_ - top_)) return Grow(bytes);
    return std::exchange(top_, top_ + bytes);
  }
  void* AllocateShared(size_t bytes);
  void* Grow(size_t bytes);
  std::byte* NewChunk(size_t bytes);

  std::byte* top_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* last_ = nullptr;
  size_t next_chunk_bytes_ = 4 * kKiB;
  size_t held_bytes_ = 0;
  std::atomic<size_t>* const account_;
  const bool shared_;
  Mutex mutex_;
};

}  // namespace heddle
