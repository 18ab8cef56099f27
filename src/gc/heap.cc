// Joins the collector to the VM: its flags, its threads and their buffers, and stopping the world.
#include "src/gc/heap.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "src/base/flags.h"
#include "src/base/os.h"
#include "src/gc/barriers.h"
#include "src/gc/pending_references.h"
#include "src/gc/plan_choice.h"
#include "src/threads/safepoint.h"
#include "src/threads/vm_lock.h"

namespace heddle::heap {
namespace {

// A thread's buffer doubles with each refill and halves with each collection, so an idle thread wastes little. The
// largest is still in the cache, from being zeroed, when its objects are made.
constexpr size_t kSmallestBuffer = 2 * kKiB;
constexpr size_t kLargestBuffer = 32 * kKiB;

// Under StressGC a collection comes after this many bytes and this part of the heap's contents, and every so many is
// full. A concurrent cycle takes several of them.
constexpr size_t kStressBytes = 16 * kKiB;
constexpr size_t kStressDivisor = 16;
constexpr uint64_t kStressFullPeriod = 8;
constexpr uint64_t kConcurrentStressFullPeriod = 32;

// However large its request, a thread that is slowed down sleeps for no more than this much of it.
constexpr size_t kMostPacedMiB = 2;

constinit gc::GenerationalPlan* plan = nullptr;
constinit RefSlot pending_references;
// Held around each collection, so that the threads that run out of memory together stop the world once. Its condition
// is that pending_references is not null.
constinit VmLock collection_lock;
constinit std::atomic<int64_t> collected_fully_at = 0;
constinit std::atomic<size_t> paced_bytes = 0;
constinit uint64_t stress_count = 0;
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
    gc::SetSnapshotOf(self, plan->snapshot());
  }
  void OnDetach(Thread& self) override { gc::SetSnapshotOf(self, nullptr); }
};

constinit MutatorListener mutator_listener;

// The VM's roots, and one part for each thread. It takes the threads' buffers away, and renews their barriers.
class VmRoots final : public gc::RootSet {
 public:
  explicit VmRoots(const StopTheWorld& stop) {
    stop.ForEachThread([&](Thread& thread) {
      thread.tlab_top = thread.tlab_end = 0;
      SetBufferBytes(thread, BufferBytes(thread) / 2);
      gc::SetSnapshotOf(thread, nullptr);
      threads_.push_back(&thread);
    });
  }
  ~VmRoots() {
    for (Thread* thread : threads_) gc::SetSnapshotOf(*thread, plan->snapshot());
  }

  size_t part_count() const override { return 1 + threads_.size(); }
  void VisitStrong(size_t part, RootVisitor visitor) override {
    if (part > 0) return threads_[part - 1]->VisitRoots(visitor);
    visitor(pending_references());
    VisitStrongVmRoots(visitor);
  }
  void VisitClassesInUse(size_t part, RootVisitor visitor) override {
    if (part > 0) threads_[part - 1]->VisitClassesInUse(visitor);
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
    VmRoots roots(stop);
    collect(roots);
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
    const uint64_t period = barriers.keeps_snapshot ? kConcurrentStressFullPeriod : kStressFullPeriod;
    const uint64_t turn = stress_count++ % (2 * period);
    if (turn % period != 0) {
      plan->CollectYoung(roots, "Stress");
    } else {
      const gc::Packing packing = turn == 0 ? gc::Packing::kQuick : gc::Packing::kTight;
      plan->CollectFully(roots, "Stress", packing, plan->LeastRecentlyUsedPolicy());
    }
    bytes_until_stress = static_cast<int64_t>(kStressBytes + (plan->UsedBytes() / kStressDivisor));
  });
}

void StepIfDue(Thread& self) {
  if (!plan->IsStepDue()) return;
  const VmLocker locker(self, collection_lock);
  if (plan->IsStepDue()) StopAndCollect(self, [](gc::RootSet& roots) { plan->Step(roots); });
}

// Gives a concurrent cycle that has fallen behind both time and a core.
void Pace(Thread& self, size_t bytes) {
  const int64_t nanos_per_mib = plan->DelayNanosPerMiB();
  if (nanos_per_mib == 0) return;
  const size_t before = paced_bytes.fetch_add(bytes, std::memory_order_relaxed);
  const size_t mib = std::min(((before + bytes) / kMiB) - (before / kMiB), kMostPacedMiB);
  if (mib == 0) return;
  const ScopedBlocked blocked(self);
  usleep(mib * nanos_per_mib / 1000);
}

gc::Block Claim(Thread& self, gc::Request request) {
  StepIfDue(self);
  Pace(self, request.wanted);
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

}  // namespace

bool Initialize(std::string& error) {
  plan = gc::MakePlanFromFlags(error);
  if (plan == nullptr) return false;
  barriers.keeps_snapshot = flags::UseG1GC || flags::UseConcMarkSweepGC;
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
  StopAndCollect(self, [](gc::RootSet& roots) { plan->CollectExplicitly(roots); });
}

void CollectAsLastResort(Thread& self) {
  const VmLocker locker(self, collection_lock);
  StopAndCollect(self, [](gc::RootSet& roots) { plan->CollectAsLastResort(roots); });
}

void RequestMarking(Thread& self, const char* cause) {
  InvalidateRefs();
  plan->RequestMarking(cause);
  StepIfDue(self);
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
std::span<const PauseTotals> Pauses() { return plan->pauses(); }
int64_t NanosSinceCollectFully() { return os::MonotonicNanos() - collected_fully_at; }

}  // namespace heddle::heap
