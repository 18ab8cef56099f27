// Dekker's pattern with the whole cost on one side. The frequent side calls StoreThenLoad. The rare side stores, calls
// HeavyFence and loads, with sequentially consistent accesses. At least one of them sees the other's store.
#pragma once

#include <atomic>
#include <type_traits>

namespace heddle {

#if __has_feature(thread_sanitizer)
inline constexpr bool kThreadSanitizer = true;
#else
inline constexpr bool kThreadSanitizer = false;
#endif

// A release store and an acquire load. ThreadSanitizer knows nothing of HeavyFence, so there both are sequential.
template <typename Stored, typename Loaded>
Loaded StoreThenLoad(std::atomic<Stored>& stored, std::type_identity_t<Stored> value,
                     const std::atomic<Loaded>& loaded) {
  stored.store(value, kThreadSanitizer ? std::memory_order_seq_cst : std::memory_order_release);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return loaded.load(kThreadSanitizer ? std::memory_order_seq_cst : std::memory_order_acquire);
}

// Makes every thread of the process pass a full fence. It takes microseconds.
void HeavyFence();

// Asks the kernel for what HeavyFence needs, in the background.
void PrepareHeavyFence();

}  // namespace heddle
