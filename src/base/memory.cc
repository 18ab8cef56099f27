#include "src/base/memory.h"

#include <mimalloc.h>
#include <sys/mman.h>

#include <cstdlib>

#include "src/base/bits.h"
#include "src/base/check.h"

namespace heddle {
namespace {

// A sanitizer knows that a block changed hands only if the block comes from its own malloc.
#if __has_feature(thread_sanitizer) || __has_feature(address_sanitizer)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

// mimalloc aligns a block to 16 bytes when its size is a multiple of 16.
size_t Padded(size_t bytes) { return bytes > SIZE_MAX - 16 ? bytes : AlignUp(bytes == 0 ? 1 : bytes, 16); }

// mimalloc gives each thread 64 KiB for each size that it allocates. On huge pages, which mimalloc would ask for, all
// of that is resident: gigabytes for thousands of threads. So its first arena is one that refuses them.
[[gnu::constructor(101)]] void KeepOffHugePages() {
  if (kSanitized) return;
  constexpr size_t kBytes = 8 * kGiB;
  void* arena = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) return;
  madvise(arena, kBytes, MADV_NOHUGEPAGE);
  mi_manage_os_memory(arena, kBytes, /*is_committed=*/true, /*is_pinned=*/false, /*is_zero=*/true, /*numa_node=*/-1);
  // For later arenas. Only now: read at mimalloc's start, this would take them from the Java heap as well.
  mi_option_disable(mi_option_allow_thp);
}

}  // namespace

void* TryAllocateNative(size_t bytes) { return kSanitized ? std::malloc(Padded(bytes)) : mi_malloc(Padded(bytes)); }

void* TryReallocateNative(void* block, size_t bytes) {
  return kSanitized ? std::realloc(block, Padded(bytes)) : mi_realloc(block, Padded(bytes));
}

void* AllocateNative(size_t bytes) {
  void* block = kSanitized ? std::calloc(1, Padded(bytes)) : mi_zalloc(Padded(bytes));
  if (block == nullptr) Fatal("out of native memory: {} bytes asked for", bytes);
  return block;
}

void FreeNative(void* block) { kSanitized ? std::free(block) : mi_free(block); }

}  // namespace heddle
