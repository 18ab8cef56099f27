#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "src/gc/marking.h"
#include "src/gc/pacing.h"
#include "src/gc/sweeping.h"
#include "src/gc/verifier.h"
#include "test/gc/fake_heap.h"

namespace heddle::gc {
namespace {

constexpr size_t kHeapBytes = 8 * kMiB;

const FakeClasses& Classes() { return FakeClasses::Get(); }

// A marking that the test drives, so that the marker has scanned nothing when the mutator acts.
class ConcurrentMarking : public testing::Test {
 protected:
  void Start() {
    marking_.emplace(heap_.space(), Snapshot::Scope::kOld, SoftPolicy::KeepAll(), Parallelism{.crew = Crew::kCycle});
    marking_->ShadeRoots(heap_, {});
    SetSnapshotOf(heap_.mutator(), &marking_->snapshot());
  }
  std::string FinishAndVerify() {
    SetSnapshotOf(heap_.mutator(), nullptr);
    const Sweeping sweeping(heap_.space(), marking_->Finish(heap_));
    return FindHeapFault(heap_.space(), heap_);
  }
  // Starts a marking, and copies the only reference to an old object into a root. Returns the slot that it is still in.
  RawRef* StartAndTakeChild() {
    const RefSlot& parent = heap_.AddRoot(heap_.New(*Classes().node));
    heap_.Store(SlotOf(At(parent), 0), heap_.New(*Classes().leaf));
    heap_.CollectFully();
    Start();
    heap_.AddRoot(AddressOf(*SlotOf(At(parent), 0)));
    return SlotOf(At(parent), 0);
  }
  // The same for a referent. The strong root is gone by the time the marking starts.
  RawRef* StartAndTakeReferent() {
    const RefSlot& weak = heap_.AddRoot(heap_.New(*Classes().reference[static_cast<int>(ReferenceStrength::kWeak)]));
    RefSlot& strong = heap_.AddRoot(heap_.New(*Classes().leaf));
    heap_.Store(ReferentSlot(At(weak)), At(strong));
    heap_.CollectFully();
    strong.set(Ref());
    Start();
    strong.set(Ref::FromBits(*ReferentSlot(At(weak))));
    return ReferentSlot(At(weak));
  }

  FakeHeap heap_{kHeapBytes, 1};
  std::optional<Marking> marking_;
};

TEST_F(ConcurrentMarking, FindsAnObjectWhoseOnlyReferenceIsOverwritten) {
  heap_.Store(StartAndTakeChild(), 0);
  EXPECT_EQ(FinishAndVerify(), "");
}

TEST_F(ConcurrentMarking, AStoreWithoutItsBarrierIsCaught) {
  *StartAndTakeChild() = 0;
  EXPECT_TRUE(FinishAndVerify().contains("marking has missed"));
}

TEST_F(ConcurrentMarking, KeepsAReferentThatWasRead) {
  const RawRef* referent = StartAndTakeReferent();
  heap::KeepAlive(heap_.mutator(), Ref::FromBits(*referent));
  EXPECT_EQ(FinishAndVerify(), "");
  EXPECT_NE(*referent, 0U);
}

TEST_F(ConcurrentMarking, AReadOfAReferentWithoutItsBarrierIsCaught) {
  StartAndTakeReferent();
  EXPECT_TRUE(FinishAndVerify().contains("marking has missed"));
}

// An old table of arrays, each of which starts with its index.
class Table {
 public:
  static constexpr int32_t kEntries = 4000;

  explicit Table(FakeHeap& heap) : heap_(heap), table_(heap.AddRoot(heap.NewArray(*Classes().objects, kEntries))) {
    for (int32_t i = 0; i < kEntries; ++i) Replace(i);
    heap.CollectFully();
  }

  RawRef* slot(int32_t index) const { return SlotOf(At(table_), index); }
  void Replace(int32_t index) {
    const uintptr_t entry = heap_.NewArray(*Classes().bytes, 300 + (index % 400));
    *SlotOf(entry, 0) = index;
    heap_.Store(slot(index), entry);
  }
  void KeepEvery(int32_t step) {
    for (int32_t i = 0; i < kEntries; ++i) {
      if (i % step != 0) heap_.Store(slot(i), 0);
    }
  }
  bool IsIntact() const {
    for (uint32_t i = 0; i < kEntries; ++i) {
      if (*slot(i) != 0 && *SlotOf(AddressOf(*slot(i)), 0) != i) return false;
    }
    return true;
  }

 private:
  FakeHeap& heap_;
  const RefSlot& table_;
};

class Concurrent : public testing::TestWithParam<Collector> {};

// Several times the heap passes through the old generation.
TEST_P(Concurrent, ChurnNeedsNoFullCollection) {
  FakeHeap heap(kHeapBytes, 2, GetParam());
  Table table(heap);
  const uint64_t full_collections = heap.full_collections();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 25; ++round) {
    heap.RunCycle();
    for (int i = 0; i < 2200; ++i) {
      table.Replace(static_cast<int32_t>(random() % Table::kEntries));
      if (i % 500 == 0) heap.CollectYoung();
    }
  }
  EXPECT_TRUE(table.IsIntact());
  EXPECT_EQ(heap.full_collections(), full_collections);
}

TEST_P(Concurrent, ACycleFreesAnOldHumongousArrayAndClearsItsWeakRoot) {
  FakeHeap heap(kHeapBytes, 1, GetParam());
  RefSlot& root = heap.AddRoot(heap.NewArray(*Classes().objects, 100'000));
  const RefSlot& weak = heap.AddWeakRoot(At(root));
  heap.RunCycle();
  EXPECT_EQ(At(weak), At(root));
  root.set(Ref());
  heap.RunCycle();
  EXPECT_EQ(At(weak), 0U);
  EXPECT_EQ(heap.space().free_bytes(), kHeapBytes);
  EXPECT_EQ(heap.full_collections(), 0U);
}

TEST_P(Concurrent, APinnedYoungObjectKeepsWhatItRefersTo) {
  FakeHeap heap(kHeapBytes, 1, GetParam());
  RefSlot& root = heap.AddRoot(heap.New(*Classes().leaf, 7));
  heap.CollectFully();
  const uintptr_t holder = heap.New(*Classes().node);
  heap.Store(SlotOf(holder, 0), At(root));
  root.set(Ref::FromAddress(holder));
  ++heap.space().RegionAt(holder).pins;
  heap.RunCycle();
  EXPECT_EQ(IdOf(AddressOf(*SlotOf(holder, 0))), 7U);
}

INSTANTIATE_TEST_SUITE_P(Both, Concurrent, testing::Values(Collector::kG1, Collector::kCms));

TEST(G1, MixedCollectionsFreeSparseRegions) {
  FakeHeap heap(kHeapBytes, 2, Collector::kG1);
  Table table(heap);
  const size_t used = heap.plan().UsedBytes();
  table.KeepEvery(5);
  heap.RunCycle();
  EXPECT_GT(heap.plan().UsedBytes(), used * 9 / 10);
  for (int i = 0; i < 4; ++i) heap.CollectYoung();
  EXPECT_LT(heap.plan().UsedBytes(), used / 3);
  EXPECT_TRUE(table.IsIntact());
}

TEST(G1, AStoreBetweenOldRegionsWithoutItsCardMarkIsCaught) {
  FakeHeap heap(kHeapBytes, 1, Collector::kG1);
  Table table(heap);
  table.KeepEvery(5);
  heap.RunCycle();
  const RawRef candidate = *table.slot(Table::kEntries / 2);
  *table.slot(1) = candidate;
  EXPECT_TRUE(heap.plan().FindFault(heap).contains("not remembered"));
  heap.Store(table.slot(1), AddressOf(candidate));
  heap.CollectYoung();
  EXPECT_NE(*table.slot(1), candidate);
  EXPECT_EQ(*table.slot(1), *table.slot(Table::kEntries / 2));
}

TEST(Cms, PromotionsFillTheHolesAndNothingOldMoves) {
  FakeHeap heap(kHeapBytes, 2, Collector::kCms);
  Table table(heap);
  const size_t free_bytes = heap.space().free_bytes();
  const RawRef kept = *table.slot(Table::kEntries / 2);
  table.KeepEvery(20);
  heap.RunCycle();
  for (int32_t i = 1; i < Table::kEntries; i += 2) table.Replace(i);
  for (int i = 0; i < 3; ++i) heap.CollectYoung();
  EXPECT_GE(heap.space().free_bytes(), free_bytes);
  EXPECT_EQ(*table.slot(Table::kEntries / 2), kept);
  EXPECT_TRUE(table.IsIntact());
}

TEST(Space, AnUncommittedRegionComesBackZeroed) {
  Space space(kHeapBytes, 20);
  Region& region = *space.Acquire(RegionKind::kEden);
  *FieldAt<int>(space.StartOf(region), 0) = 1;
  EXPECT_FALSE(space.UncommitOneBeyond(0));
  space.Release(region);
  EXPECT_FALSE(space.UncommitOneBeyond(kMiB));
  EXPECT_TRUE(space.UncommitOneBeyond(0));
  EXPECT_EQ(space.committed_bytes(), 0U);
  EXPECT_EQ(*FieldAt<int>(space.StartOf(*space.Acquire(RegionKind::kEden)), 0), 0);
}

Occupancy Using(size_t mib) {
  return {.used_bytes = mib * kMiB, .limit_bytes = kGiB, .eden_bytes = 64 * kMiB, .nanos = 0};
}

TEST(Pacer, StartsInTimeAndSlowsMutatorsOnlyWhenRoomRunsOut) {
  Pacer pacer(kGiB, -1);
  EXPECT_FALSE(pacer.IsCycleDue(Using(500)));
  EXPECT_TRUE(pacer.IsCycleDue(Using(720)));
  pacer.OnCycleStart(Using(720));
  EXPECT_EQ(pacer.DelayNanosPerMiB(Using(800)), 0);
  const int64_t delay = pacer.DelayNanosPerMiB(Using(920));
  EXPECT_GT(delay, 0);
  EXPECT_GT(pacer.DelayNanosPerMiB(Using(980)), delay);
  pacer.OnCycleEnd(0);
  EXPECT_TRUE(pacer.IsCycleDue(Using(640)));
}

TEST(Pacer, ObeysAnInitiatingOccupancy) {
  Pacer pacer(kGiB, 30);
  EXPECT_FALSE(pacer.IsCycleDue(Using(300)));
  EXPECT_TRUE(pacer.IsCycleDue(Using(310)));
}

TEST(PauseModel, ScalesEdenToTheGoal) {
  PauseModel model;
  model.Record({.collected_bytes = 100 * kMiB, .copied_bytes = 10 * kMiB}, 20);
  EXPECT_NEAR(model.EdenFor(10), 50 * kMiB, kMiB);
  EXPECT_NEAR(model.MillisForOldRegion(kMiB, 0), 2, 0.1);
}

}  // namespace
}  // namespace heddle::gc
