// The parallel, depth-first trace that copying and marking share. A task is a slot to follow, or a range of slots.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/gc/object_layout.h"
#include "src/gc/references.h"
#include "src/gc/root_set.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

// One worker's part of a trace. `Kind` derives from it and supplies:
// - `bool Wants(RawRef)`: whether the reference, which may be null, has to be followed.
// - `RawRef Reach(RawRef)`: makes a wanted object live, sees to it that it is scanned, and returns where it is now.
// - `void Follow(RawRef* slot)`: Reach for a slot in the heap, which may have changed since it was wanted.
// - `bool IsReached(RawRef)`: for a wanted reference.
// - `bool ScanDeferred()`: scans an object that it has put off, or returns false.
template <typename Kind>
class alignas(64) Tracer {
 public:
  // Calls `scan(tracer, part)` for each part, and traces all that this finds. There is one tracer for each worker.
  template <typename Scan>
  static void Share(std::span<Kind> tracers, Parallelism parallelism, size_t part_count, Scan scan) {
    std::atomic<size_t> next = 0;
    RunInParallel(parallelism, [&](Worker& worker) {
      Kind& tracer = tracers[worker.index()];
      for (size_t part = next++; part < part_count && !worker.is_cancelled(); part = next++) {
        scan(tracer, part);
        tracer.Drain();
        worker.Balance();
      }
      while (worker.Steal()) tracer.Drain();
    });
  }

  // Settles the References that the trace has discovered, and the weak roots.
  static void Settle(std::span<Kind> tracers, Parallelism parallelism, Space& space, RootSet& roots) {
    Kind& leader = tracers.front();
    std::vector<DiscoveredReferences*> discovered;
    for (Kind& tracer : tracers) discovered.push_back(&tracer.discovered_);
    const auto update_if_live = [&](RawRef* slot) {
      if (leader.IsDead(*slot)) return false;
      if (leader.Wants(*slot)) leader.Follow(slot);
      return true;
    };
    const auto keep_alive = [&](std::span<RawRef* const> slots) {
      Share(tracers, parallelism, slots.size(),
            [&](Kind& tracer, size_t i) { tracer.ScanRun(slots[i], slots[i] + 1); });
    };
    SettleReferences({discovered, update_if_live, keep_alive}, space.cards(), roots.pending_references());
    roots.VisitWeak(
        [&](RefSlot& root) { leader.IsDead(root.get().bits()) ? root.set(Ref()) : leader.FollowRoot(root); });
  }

  void FollowRoot(RefSlot& root) {
    const RawRef ref = root.get().bits();
    if (self().Wants(ref)) root.set(Ref::FromBits(self().Reach(ref)));
  }

  [[gnu::always_inline]] void ScanRun(RawRef* begin, RawRef* end) {
    if (end - begin > kLongestRunScannedAtOnce) [[unlikely]]
      return PushRange(begin, end);
    // Backwards, so that the first reference is followed first and copies lie in the order of a walk.
    Task* top = worker_.Reserve(kLongestRunScannedAtOnce);
    while (end > begin) {
      const RawRef ref = LoadSlot(--end);
      if (!self().Wants(ref)) continue;
      __builtin_prefetch(FieldAt<void>(AddressOf(ref), 0));
      *top++ = AddressOf(end);
    }
    worker_.Commit(top);
  }

  [[gnu::noinline]] void Drain() {
    do {
      for (Task task = 0; worker_.Pop(task);) {
        auto* slot = reinterpret_cast<RawRef*>(task & kAddressMask);
        if (task <= kAddressMask) [[likely]] {
          self().Follow(slot);
        } else {
          SplitRange(slot, task >> kCountShift);
        }
      }
    } while (!worker_.is_cancelled() && self().ScanDeferred());
  }

 protected:
  [[gnu::always_inline]] void ScanObject(uintptr_t object, const Klass& klass) {
    ForEachStrongRun(object, klass,
                     [&](RawRef* begin, RawRef* end) __attribute__((always_inline)) { ScanRun(begin, end); });
    if (klass.shape == Shape::kReference) [[unlikely]]
      ScanReferent(object, klass);
  }

  bool alone() const { return worker_.alone(); }
  Worker& worker() { return worker_; }
  DiscoveredReferences& discovered() { return discovered_; }

 private:
  friend Kind;
  Tracer(Worker& worker, SoftPolicy soft_policy) : worker_(worker), discovered_(soft_policy) {}

  // A range is | count : 29 | address of its first slot : 35 |.
  static constexpr int kCountShift = 32 + kRefShift;
  static constexpr Task kAddressMask = (Task{1} << kCountShift) - 1;
  static constexpr ptrdiff_t kLongestRange = ptrdiff_t{1} << 28;
  static constexpr ptrdiff_t kLongestRunScannedAtOnce = 128;

  Kind& self() { return static_cast<Kind&>(*this); }
  bool IsDead(RawRef ref) { return self().Wants(ref) && !self().IsReached(ref); }

  [[gnu::noinline]] void ScanReferent(uintptr_t reference, const Klass& klass) {
    RawRef* slot = ReferentSlot(reference);
    if (self().Wants(LoadSlot(slot)) && !discovered_.Discover(reference, klass)) worker_.Push(AddressOf(slot));
  }

  [[gnu::noinline]] void PushRange(RawRef* begin, RawRef* end) {
    while (begin < end) {
      const ptrdiff_t count = std::min(end - begin, kLongestRange);
      worker_.Push(AddressOf(begin) | (static_cast<Task>(count) << kCountShift));
      begin += count;
    }
  }

  // By halves, so that a thief, which takes the oldest tasks, gets a large share.
  [[gnu::noinline]] void SplitRange(RawRef* begin, ptrdiff_t count) {
    for (; count > kLongestRunScannedAtOnce; count /= 2) PushRange(begin + (count / 2), begin + count);
    ScanRun(begin, begin + count);
  }

  Worker& worker_;
  DiscoveredReferences discovered_;
};

}  // namespace heddle::gc
