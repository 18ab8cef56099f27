// Loads, stores, updates and fences by access mode, on libatomic_ops. Even a plain access is atomic in C++'s terms,
// because a data race is legal in Java.
#pragma once

#include <atomic_ops.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "src/memory-model/access_mode.h"

namespace heddle::atomics {

template <size_t bytes>
struct Operations;

#define HEDDLE_ATOMIC_OPERATIONS(Type, prefix)                                                   \
  template <>                                                                                    \
  struct Operations<sizeof(Type)> {                                                              \
    using Word = Type;                                                                           \
    static Word Load(const Word* at) { return prefix##load(at); }                                \
    static Word LoadAcquire(const Word* at) { return prefix##load_acquire(at); }                 \
    static void Store(Word* at, Word value) { prefix##store(at, value); }                        \
    static void StoreRelease(Word* at, Word value) { prefix##store_release(at, value); }         \
    static Word FetchAdd(Word* at, Word delta) { return prefix##fetch_and_add_full(at, delta); } \
    static Word CompareExchange(Word* at, Word expected, Word value) {                           \
      return prefix##fetch_compare_and_swap_full(at, expected, value);                           \
    }                                                                                            \
  };
HEDDLE_ATOMIC_OPERATIONS(unsigned char, AO_char_)
HEDDLE_ATOMIC_OPERATIONS(unsigned short, AO_short_)
HEDDLE_ATOMIC_OPERATIONS(unsigned, AO_int_)
HEDDLE_ATOMIC_OPERATIONS(AO_t, AO_)
#undef HEDDLE_ATOMIC_OPERATIONS

template <typename T>
using WordFor = typename Operations<sizeof(T)>::Word;

inline void Fence(FenceKind kind) {
  const Ordering ordering = FenceOrdering(kind);
  if (ordering.sequential) {
    AO_nop_full();
  } else {
    __atomic_thread_fence(ordering.acquires ? __ATOMIC_ACQUIRE : __ATOMIC_RELEASE);
  }
}

template <typename T>
T Load(const void* address, AccessMode mode) {
  using Ops = Operations<sizeof(T)>;
  const auto* at = static_cast<const WordFor<T>*>(address);
  return std::bit_cast<T>(LoadOrdering(mode).acquires ? Ops::LoadAcquire(at) : Ops::Load(at));
}

template <typename T>
void Store(void* address, T value, AccessMode mode) {
  using Ops = Operations<sizeof(T)>;
  auto* at = static_cast<WordFor<T>*>(address);
  const auto word = std::bit_cast<WordFor<T>>(value);
  const Ordering ordering = StoreOrdering(mode);
  ordering.releases ? Ops::StoreRelease(at, word) : Ops::Store(at, word);
  if (ordering.sequential) Fence(FenceKind::kFull);
}

// The updates return the value that they found, and are volatile: x86 has no cheaper form.
template <typename T>
T CompareExchange(void* address, T expected, T value) {
  return std::bit_cast<T>(Operations<sizeof(T)>::CompareExchange(
      static_cast<WordFor<T>*>(address), std::bit_cast<WordFor<T>>(expected), std::bit_cast<WordFor<T>>(value)));
}

template <typename T>
T FetchAdd(void* address, T delta) {
  return std::bit_cast<T>(
      Operations<sizeof(T)>::FetchAdd(static_cast<WordFor<T>*>(address), std::bit_cast<WordFor<T>>(delta)));
}

// libatomic_ops has no exchange.
template <typename T>
T Exchange(void* address, T value) {
  return std::bit_cast<T>(
      __atomic_exchange_n(static_cast<WordFor<T>*>(address), std::bit_cast<WordFor<T>>(value), __ATOMIC_SEQ_CST));
}

}  // namespace heddle::atomics
