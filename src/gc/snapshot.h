// The objects that a marking decides on, and the mutators' side of the snapshot-at-the-beginning barrier.
//
// A concurrent marking must reach every object that was reachable when it began. Only an overwritten reference can hide
// one from it, so mutators shade what they overwrite: they set its mark and queue it to be scanned. They also shade
// what they take from a weak reference, since that was not reachable before. Objects that come later count as live.
//
// The mutator sets the mark itself, so an object is queued at most once, however long the marker is held up.
// ConcurrentMarking.* in test/gc/concurrent_test.cc shows what is lost without the barrier.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/gc/space.h"

namespace heddle::gc {

class Snapshot {
 public:
  enum class Scope : uint8_t {
    kEverything,  // The world stays stopped.
    kOld,         // What lies in old regions now. None of it moves until the marking ends.
  };

  Snapshot(Space& space, Scope scope);

  Scope scope() const { return scope_; }

  // The rest is thread-safe.
  bool Holds(RawRef ref) const { return AddressOf(ref) < limits_[ref >> shift_]; }
  bool IsUnmarked(RawRef ref) const { return Holds(ref) && !marks_.IsMarked(ref); }
  // If it returns true, the caller must have the object scanned.
  bool TryMark(RawRef ref, bool alone = false) const { return Holds(ref) && marks_.TryMark(ref, alone); }

  void AddUnscanned(std::span<const RawRef> refs);
  std::vector<RawRef> TakeUnscanned();
  bool HasUnscanned();

 private:
  const Scope scope_;
  const int shift_;
  MarkBitmap& marks_;
  std::vector<uintptr_t> limits_;  // For each region's worth of addresses from 0 on, so that null needs no test.
  Mutex mutex_;
  std::vector<RawRef> unscanned_ HEDDLE_GUARDED_BY(mutex_);
};

// What one thread has shaded and not handed over yet.
class SnapshotLog : public NativeObject {
 public:
  explicit SnapshotLog(Snapshot& snapshot) : snapshot_(snapshot) {}
  ~SnapshotLog() { Flush(); }

  void Shade(RawRef ref) {
    if (!snapshot_.TryMark(ref)) return;
    shaded_[count_++] = ref;
    if (count_ == std::size(shaded_)) Flush();
  }

 private:
  void Flush();

  Snapshot& snapshot_;
  size_t count_ = 0;
  RawRef shaded_[124];
};

// Hands over what the thread has shaded, and makes its barrier serve `snapshot`, or with null turns that off. The
// thread is stopped, or is the caller.
void SetSnapshotOf(ThreadContext& thread, Snapshot* snapshot);

}  // namespace heddle::gc
