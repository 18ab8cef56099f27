#include "src/base/memory.h"

#include <mimalloc.h>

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
