#include "src/base/arena.h"

#include "src/base/memory.h"

namespace heddle {
namespace {

constexpr size_t kLargestChunk = 64 * kKiB;

}  // namespace

Arena::~Arena() {
  if (account_ != nullptr) account_->fetch_sub(held_bytes_, std::memory_order_relaxed);
  while (last_ != nullptr) FreeNative(std::exchange(last_, last_->previous));
}

void* Arena::AllocateShared(size_t bytes) {
  MutexLock lock(mutex_);
  return Bump(bytes);
}

std::byte* Arena::NewChunk(size_t bytes) {
  held_bytes_ += bytes;
  if (account_ != nullptr) account_->fetch_add(bytes, std::memory_order_relaxed);
  last_ = ::new (AllocateNative(sizeof(Chunk) + bytes)) Chunk{last_};
  return reinterpret_cast<std::byte*>(last_ + 1);
}

void* Arena::Grow(size_t bytes) {
  // A large block gets a chunk of its own, so that the rest of the current one is not wasted.
  if (bytes > next_chunk_bytes_ / 4) return NewChunk(bytes);
  const size_t usable = next_chunk_bytes_ - sizeof(Chunk);
  std::byte* block = NewChunk(usable);
  top_ = block + bytes;
  end_ = block + usable;
  if (next_chunk_bytes_ < kLargestChunk) next_chunk_bytes_ *= 2;
  return block;
}

}  // namespace heddle
