#include "src/object/roots.h"

#include <algorithm>
#include <span>

#include "src/base/memory.h"

namespace heddle {
namespace {

constexpr uint32_t kFirstChunkSlots = 16;
constexpr uint32_t kLargestChunkSlots = 4096;

struct Providers {
  Mutex mutex;
  std::vector<RootProvider*> all HEDDLE_GUARDED_BY(mutex);
};

Providers& TheProviders() {
  static Immortal<Providers> providers;
  return *providers;
}

std::vector<RootProvider*> AllProviders() {
  Providers& providers = TheProviders();
  MutexLock lock(providers.mutex);
  return providers.all;
}

}  // namespace

struct RootTable::Chunk {
  std::span<RefSlot> slots() { return {reinterpret_cast<RefSlot*>(this + 1), used}; }

  Chunk* older;
  uint32_t capacity;
  uint32_t used;
};

RootTable::~RootTable() {
  while (newest_ != nullptr) FreeNative(std::exchange(newest_, newest_->older));
}

Handle RootTable::Add(Ref value) {
  MutexLock lock(mutex_);
  RefSlot* slot = nullptr;
  if (free_.empty()) {
    if (newest_ == nullptr || newest_->used == newest_->capacity) {
      const uint32_t capacity =
          newest_ == nullptr ? kFirstChunkSlots : std::min(2 * newest_->capacity, kLargestChunkSlots);
      newest_ = ::new (AllocateNative(sizeof(Chunk) + (capacity * sizeof(RefSlot)))) Chunk{newest_, capacity, 0};
    }
    ++newest_->used;
    slot = &newest_->slots().back();
  } else {
    slot = free_.back();
    free_.pop_back();
  }
  slot->set(value);
  return Handle(slot);
}

void RootTable::Remove(Handle root) {
  MutexLock lock(mutex_);
  root.set(Ref());
  free_.push_back(root.slot());
}

bool RootTable::Contains(Handle root) {
  MutexLock lock(mutex_);
  for (Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
    if (root.slot() >= chunk->slots().data() && root.slot() <= &chunk->slots().back()) return true;
  }
  return false;
}

void RootTable::Visit(RootVisitor visitor) {
  MutexLock lock(mutex_);
  for (Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->older) {
    for (RefSlot& slot : chunk->slots()) visitor(slot);
  }
}

RootTable& GlobalRoots() {
  static Immortal<RootTable> table;
  return *table;
}

RootTable& WeakGlobalRoots() {
  static Immortal<RootTable> table;
  return *table;
}

void AddRootProvider(RootProvider& provider) {
  Providers& providers = TheProviders();
  MutexLock lock(providers.mutex);
  providers.all.push_back(&provider);
}

void VisitStrongVmRoots(RootVisitor visitor) {
  GlobalRoots().Visit(visitor);
  for (RootProvider* provider : AllProviders()) provider->VisitStrongRoots(visitor);
}

void VisitWeakVmRoots(RootVisitor visitor) {
  WeakGlobalRoots().Visit(visitor);
  for (RootProvider* provider : AllProviders()) provider->VisitWeakRoots(visitor);
}

}  // namespace heddle
