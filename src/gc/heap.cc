// Joins the collector to the VM: its flags, its threads and their buffers, and stopping the world.
#include "src/gc/heap.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/base/os.h"
#include "src/gc/barriers.h"
#include "src/gc/generational_plan.h"
#include "src/gc/pending_references.h"
#include "src/object/class_roots.h"
#include "src/threads/safepoint.h"
#include "src/threads/vm_lock.h"

namespace heddle::heap {
namespace {

constexpr size_t kSmallHeap = 128 * kMiB;
constexpr int kSmallHeapRegionShift = 18;
constexpr int kRegionShift = 20;
// Each worker may leave two regions nearly empty.
constexpr size_t kRegionsPerWorker = 32;
// About twice what it takes to wake a helper.
constexpr int64_t kSoloNanos = 200'000;

// A thread's buffer doubles with each refill and halves with each collection, so an idle thread wastes little. The
// largest is still in the cache, from being zeroed, when its objects are made.
constexpr size_t kSmallestBuffer = 2 * kKiB;
constexpr size_t kLargestBuffer = 32 * kKiB;

// Under StressGC a collection comes after this many bytes and this part of the heap's contents, and every so many is
// full.
constexpr size_t kStressBytes = 16 * kKiB;
constexpr size_t kStressDivisor = 16;
constexpr uint64_t kStressFullPeriod = 8;

constinit gc::GenerationalPlan* plan = nullptr;
constinit RefSlot pending_references;
// Held around each collection, so that the threads that run out of memory together stop the world once. Its condition
// is that pending_references is not null.
constinit VmLock collection_lock;
constinit PauseTotals pauses{.name = "Heddle Collector"};
constinit std::atomic<int64_t> collected_fully_at = 0;
constinit std::atomic<int64_t> bytes_until_stress = 0;

size_t BufferBytes(const Thread& thread) { return reinterpret_cast<size_t>(thread.gc_data); }

void SetBufferBytes(Thread& thread, size_t bytes) {
  thread.gc_data = reinterpret_cast<void*>(std::clamp(bytes, kSmallestBuffer, kLargestBuffer));
}

class MutatorListener final : public ThreadListener {
 public:
  void OnAttach(Thread& self) override {
    self.card_table = plan->space().cards().biased();
    SetBufferBytes(self, kSmallestBuffer);
  }
  void OnDetach(Thread& /*self*/) override {}
};

constinit MutatorListener mutator_listener;

// The VM's roots, and one part for each thread. It takes the threads' buffers away.
class VmRoots final : public gc::RootSet {
 public:
  explicit VmRoots(const StopTheWorld& stop) {
    stop.ForEachThread([&](Thread& thread) {
      thread.tlab_top = thread.tlab_end = 0;
      SetBufferBytes(thread, BufferBytes(thread) / 2);
      threads_.push_back(&thread);
    });
  }

  size_t part_count() const override { return 1 + threads_.size(); }
  void VisitStrong(size_t part, RootVisitor visitor) override {
    if (part > 0) return threads_[part - 1]->VisitRoots(visitor);
    visitor(pending_references());
    VisitStrongVmRoots(visitor);
    VisitClassRoots(visitor);
  }
  void VisitWeak(RootVisitor visitor) override { VisitWeakVmRoots(visitor); }
  RefSlot& pending_references() override { return heap::pending_references; }

 private:
  std::vector<Thread*> threads_;
};

// The caller holds collection_lock. No safepoint follows `collect`, so it may claim memory.
void StopAndCollect(Thread& self, FunctionRef<void(gc::RootSet&)> collect) {
  {
    const StopTheWorld stop(self);
    const int64_t start = os::MonotonicNanos();
    VmRoots roots(stop);
    collect(roots);
    pauses.nanos += os::MonotonicNanos() - start;
    ++pauses.count;
  }
  if (HasPendingReferences()) collection_lock.NotifyAll(self);
}

void StressIfDue(Thread& self, size_t bytes) {
  // Before the first Thread object exists, boot has not yet made all of its roots known.
  if (!self.current_thread.get()) return;
  bytes_until_stress -= static_cast<int64_t>(bytes);
  if (bytes_until_stress > 0) return;
  const VmLocker locker(self, collection_lock);
  if (bytes_until_stress > 0) return;
  StopAndCollect(self, [](gc::RootSet& roots) {
    const uint64_t turn = pauses.count % (2 * kStressFullPeriod);
    if (turn % kStressFullPeriod != 0) {
      plan->CollectYoung(roots, "Stress");
    } else {
      const gc::Packing packing = turn == 0 ? gc::Packing::kQuick : gc::Packing::kTight;
      plan->CollectFully(roots, "Stress", packing, plan->LeastRecentlyUsedPolicy());
    }
    bytes_until_stress = static_cast<int64_t>(kStressBytes + (plan->UsedBytes() / kStressDivisor));
  });
}

gc::Block Claim(Thread& self, gc::Request request) {
  if (const gc::Block block = plan->eden().TryClaim(request)) return block;
  const VmLocker locker(self, collection_lock);
  gc::Block block = plan->eden().TryClaim(request);
  if (!block) StopAndCollect(self, [&](gc::RootSet& roots) { block = plan->CollectAndClaim(roots, request); });
  return block;
}

uintptr_t AllocateHumongous(Thread& self, size_t bytes) {
  const gc::Block block = Claim(self, {bytes, bytes});
  if (!block) return 0;
  {
    const ScopedSafe safe(self);  // Zeroing takes milliseconds, and need hold up no collection.
    plan->space().Zero(block.start, bytes);
  }
  plan->space().PublishHumongous(block.start, bytes);
  return block.start;
}

int WorkerCount(size_t region_count) {
  const int64_t wanted = flags::ParallelGCThreads > 0 ? flags::ParallelGCThreads : os::ProcessorCount();
  const auto affordable = static_cast<int64_t>(region_count / kRegionsPerWorker);
  return static_cast<int>(std::clamp<int64_t>(std::min(wanted, affordable), 1, gc::kMostWorkers));
}

gc::PlanOptions OptionsFromFlags() {
  const int region_shift = flags::MaxHeapSize < kSmallHeap ? kSmallHeapRegionShift : kRegionShift;
  const size_t max_bytes = AlignUp<size_t>(flags::MaxHeapSize, size_t{1} << region_shift);
  return {
      .limits = {.initial_bytes = std::min<size_t>(flags::InitialHeapSize, max_bytes),
                 .max_bytes = max_bytes,
                 .young_bytes = std::min<size_t>(flags::MaxNewSize, max_bytes),
                 .max_tenuring_age =
                     static_cast<uint32_t>(std::clamp<int64_t>(flags::MaxTenuringThreshold, 0, ClassWord::Age::kMax)),
                 .region_shift = region_shift},
      .parallelism = {.workers = WorkerCount(max_bytes >> region_shift),
                      .solo_nanos = flags::StressGC ? 0 : kSoloNanos},
      .verifies = flags::VerifyHeap,
      .prints = flags::PrintGC,
  };
}

}  // namespace

bool Initialize(std::string& error) {
  HEDDLE_CHECK(flags::MaxHeapSize != 0 && flags::MaxHeapSize <= kLargestHeap);
  plan = new gc::GenerationalPlan(OptionsFromFlags());
  if (!plan->space().is_mapped()) {
    error = Format("Could not reserve enough space for {}KB object heap", flags::MaxHeapSize / kKiB);
    return false;
  }
  barriers.region_shift = plan->space().region_shift();
  AddThreadListener(mutator_listener);
  collected_fully_at = os::MonotonicNanos();
  return true;
}

uintptr_t AllocateSlow(Thread& self, size_t bytes) {
  InvalidateRefs();
  // A buffer with much room left is kept, and the object, which is then a large one, goes beside it.
  const bool refills = self.tlab_end - self.tlab_top <= BufferBytes(self) / 8 && bytes <= kLargestBuffer;
  const size_t wanted = refills ? bytes + BufferBytes(self) : bytes;
  if (flags::StressGC) StressIfDue(self, wanted);
  if (plan->space().IsHumongous(bytes)) return AllocateHumongous(self, bytes);

  const gc::Block block = Claim(self, {bytes, wanted});
  if (!block) return 0;
  plan->space().Zero(block.start, block.bytes);
  if (refills) {
    self.tlab_top = block.start + bytes;
    self.tlab_end = block.start + block.bytes;
    if (!flags::StressGC) SetBufferBytes(self, 2 * BufferBytes(self));
  }
  return block.start;
}

void CollectFully(Thread& self) {
  const VmLocker locker(self, collection_lock);
  collected_fully_at = os::MonotonicNanos();
  StopAndCollect(self, [](gc::RootSet& roots) {
    plan->CollectFully(roots, "System.gc()", gc::Packing::kQuick, plan->LeastRecentlyUsedPolicy());
  });
}

void CollectAsLastResort(Thread& self) {
  const VmLocker locker(self, collection_lock);
  StopAndCollect(self, [](gc::RootSet& roots) {
    plan->CollectFully(roots, "Last Resort", gc::Packing::kTight, gc::SoftPolicy::ClearAll());
  });
}

void RequestMarking(Thread& self, const char* cause) {
  const VmLocker locker(self, collection_lock);
  StopAndCollect(self, [&](gc::RootSet& roots) {
    plan->CollectFully(roots, cause, gc::Packing::kQuick, plan->LeastRecentlyUsedPolicy());
  });
}

[[clang::preserve_most]] void Shade(const ThreadContext& /*self*/, uint32_t /*bits*/) {
  Fatal("concurrent marking is not built");
}

bool HasPendingReferences() { return static_cast<bool>(pending_references.get()); }

Ref TakePendingReferences() {
  const Ref first = pending_references.get();
  pending_references.set(Ref());
  return first;
}

void AwaitPendingReferences(Thread& self) {
  const VmLocker locker(self, collection_lock);
  while (!HasPendingReferences()) collection_lock.Wait(self);
}

int32_t IdentityHash(Ref object) { return plan->space().IdentityHash(object.address()); }

void Pin(Ref object) { plan->space().RegionAt(object.address()).pins.fetch_add(1, std::memory_order_relaxed); }
void Unpin(Ref object) { plan->space().RegionAt(object.address()).pins.fetch_sub(1, std::memory_order_relaxed); }

size_t UsedBytes() { return plan->UsedBytes(); }
size_t CommittedBytes() { return plan->CommittedBytes(); }
size_t MaxBytes() { return plan->space().max_bytes(); }
std::span<const PauseTotals> Pauses() { return {&pauses, 1}; }
int64_t NanosSinceCollectFully() { return os::MonotonicNanos() - collected_fully_at; }

}  // namespace heddle::heap
