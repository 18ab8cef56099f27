// Hands young memory to mutators until a budget is spent.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "src/base/mutex.h"
#include "src/gc/space.h"

namespace heddle::gc {

// Memory that is not zeroed yet.
struct Block {
  explicit operator bool() const { return start != 0; }

  uintptr_t start = 0;
  size_t bytes = 0;
};

// `least` bytes for one object, and up to `wanted` in all if the thread can use more as its buffer.
struct Request {
  size_t least;
  size_t wanted;
};

class Eden {
 public:
  explicit Eden(Space& space) : space_(space) {}

  // Thread-safe. Empty if a collection is due. A humongous block is only reserved: see Space::PublishHumongous.
  Block TryClaim(Request request);

  // Starts afresh after a collection. The last humongous object may overdraw the budget.
  void Reset(size_t budget_bytes);

  // What is left in the current region, and of the budget.
  size_t UnclaimedBytes() const { return RoomAt(cursor_.load(std::memory_order_relaxed)); }
  size_t RemainingBudget();

 private:
  size_t RoomAt(uintptr_t cursor) const { return AlignUp(cursor, space_.region_bytes()) - cursor; }
  Block ClaimFromCurrentRegion(Request request);

  Space& space_;
  std::atomic<uintptr_t> cursor_ = 0;  // On a region's edge when there is no current region.
  Mutex mutex_;
  size_t budget_ HEDDLE_GUARDED_BY(mutex_) = 0;
};

}  // namespace heddle::gc
