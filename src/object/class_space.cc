#include "src/object/class_space.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <vector>

#include "src/base/check.h"
#include "src/base/memory.h"
#include "src/base/os.h"
#include "src/object/address_space.h"

namespace heddle {
namespace {

// Blocks come in few sizes, so a freed one waits for another class of its size.
class ClassSpace {
 public:
  ClassSpace() {
    if (!os::MapAt(kClassSpaceStart, kClassSpaceBytes)) Fatal("cannot map class space at {:#x}", kClassSpaceStart);
  }

  void* Take(size_t bytes) {
    MutexLock lock(mutex_);
    if (const auto fitting = free_.find(bytes); fitting != free_.end()) return free_.extract(fitting).mapped();
    if (top_ + bytes > kClassSpaceStart + kClassSpaceBytes) return nullptr;
    return reinterpret_cast<void*>(std::exchange(top_, top_ + bytes));
  }

  void GiveBack(void* block, size_t bytes) {
    MutexLock lock(mutex_);
    free_.emplace(bytes, block);
  }

 private:
  Mutex mutex_;
  uintptr_t top_ HEDDLE_GUARDED_BY(mutex_) = kClassSpaceStart;
  std::multimap<size_t, void*> free_ HEDDLE_GUARDED_BY(mutex_);
};

ClassSpace& TheSpace() {
  static Immortal<ClassSpace> space;
  return *space;
}

size_t BlockBytes(size_t vtable_size) {
  return AlignUp(sizeof(Klass) + (vtable_size * sizeof(Method*)), kKlassAlignment);
}

constinit std::atomic<size_t> used_bytes = 0;
constinit std::atomic<uint32_t> secondary_count = 0;
constexpr InterfaceCall kEndOfChain;

}  // namespace

Klass* NewKlass(size_t vtable_size) {
  void* block = TheSpace().Take(BlockBytes(vtable_size));
  if (block == nullptr) return nullptr;
  used_bytes.fetch_add(BlockBytes(vtable_size), std::memory_order_relaxed);
  auto* klass = ::new (block) Klass;
  klass->vtable_size = static_cast<uint32_t>(vtable_size);
  for (auto& chain : klass->interface_calls) chain.store(&kEndOfChain, std::memory_order_relaxed);
  return klass;
}

void FreeKlass(Klass& klass) {
  used_bytes.fetch_sub(BlockBytes(klass.vtable_size), std::memory_order_relaxed);
  TheSpace().GiveBack(&klass, BlockBytes(klass.vtable_size));
}

size_t ClassSpaceUsedBytes() { return used_bytes.load(std::memory_order_relaxed); }

void SetSupertypes(Klass& klass, const Klass* parent, bool is_secondary, std::span<const uint32_t> secondary_ids,
                   Arena& arena) {
  std::vector<uint32_t> ids;
  const auto add = [&](uint32_t id) {
    if (std::ranges::contains(ids, id)) return;
    ids.push_back(id);
    klass.secondary_filter |= KlassWithId(id).secondary_bit;
  };

  if (parent != nullptr) std::ranges::copy(parent->display, klass.display);
  const int depth = parent == nullptr ? 0 : parent->display_index + 1;
  if (is_secondary || depth >= Klass::kDisplaySize) {
    klass.secondary_bit = uint64_t{1} << (secondary_count.fetch_add(1, std::memory_order_relaxed) % 64);
    add(klass.id());
  } else {
    klass.display_index = static_cast<uint8_t>(depth);
    klass.display[depth] = klass.id();
  }
  for (const uint32_t id : secondary_ids) add(id);
  if (parent != nullptr) {
    for (const uint32_t* id = parent->secondary_ids; *id != 0; ++id) add(*id);
  }
  ids.push_back(0);
  klass.secondary_ids = arena.Copy(ids).data();
}

}  // namespace heddle
