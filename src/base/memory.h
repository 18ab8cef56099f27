// The VM's own memory, from mimalloc. The process's malloc is left alone.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace heddle {

// These two return null when the machine has no memory left. Blocks are 16-byte aligned.
void* TryAllocateNative(size_t bytes);
void* TryReallocateNative(void* block, size_t bytes);

// Zeroed memory. Running out of it is fatal.
void* AllocateNative(size_t bytes);
void FreeNative(void* block);

// Derive from this to make `new` and `delete` use the VM's memory.
struct NativeObject {
  static void* operator new(size_t bytes) { return AllocateNative(bytes); }
  static void operator delete(void* block) { FreeNative(block); }
};

// A static that is never destroyed: daemon threads still run while the process exits.
template <typename T>
class Immortal {
 public:
  template <typename... Args>
  explicit Immortal(Args&&... arguments) {
    ::new (storage_) T(std::forward<Args>(arguments)...);
  }

  T& operator*() { return *std::launder(reinterpret_cast<T*>(storage_)); }
  T* operator->() { return &**this; }

 private:
  alignas(T) std::byte storage_[sizeof(T)];
};

}  // namespace heddle
