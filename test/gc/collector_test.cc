#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <optional>
#include <random>
#include <set>

#include "src/gc/verifier.h"
#include "test/gc/fake_heap.h"

namespace heddle::gc {
namespace {

constexpr size_t kHeapBytes = 4 * kMiB;
constexpr int32_t kHumongousLength = 100'000;

const FakeClasses& Classes() { return FakeClasses::Get(); }
std::atomic_ref<uint32_t> LockWordOf(uintptr_t object) {
  return std::atomic_ref(*FieldAt<uint32_t>(object, kLockWordOffset));
}

// Changes a heap at random, and keeps a copy of the graph outside it.
class RandomProgram {
 public:
  RandomProgram(FakeHeap& heap, uint32_t seed, size_t full_period)
      : heap_(heap), random_(seed), full_period_(full_period) {
    for (Place& root : roots_) root.slot = &heap.AddRoot(0);
  }

  void Step() {
    const size_t dice = Below(1000);
    if (dice < 500) return Allocate();
    const auto [node, object] = Pick();
    if (node == kNull) return;
    if (dice < 850) return Link(node, object, Pick());
    if (dice < 920) {
      if (!nodes_[node].hash) nodes_[node].hash = heap_.Hash(object);
    } else if (dice < 995) {
      nodes_[node].lock_word = LockWordOf(object) = random_();
    } else {
      CollectWithPinned(object);
    }
  }

  // Compares all that the roots reach. Every object must also have exactly one address.
  void Check() {
    std::map<size_t, uintptr_t> seen;
    std::vector<Found> unchecked;
    for (const Place& root : roots_) unchecked.emplace_back(root.node, At(*root.slot));
    while (!unchecked.empty()) {
      const auto [index, object] = unchecked.back();
      unchecked.pop_back();
      ASSERT_EQ(index == kNull, object == 0);
      if (index == kNull) continue;
      const auto [place, is_new] = seen.emplace(index, object);
      ASSERT_EQ(place->second, object);
      if (!is_new) continue;
      const Node& node = nodes_[index];
      ASSERT_EQ(&Header::Of(object).klass(), node.klass);
      ASSERT_EQ(LockWordOf(object).load(), node.lock_word);
      ASSERT_EQ(IdOf(object), node.id_or_length);
      if (node.hash) ASSERT_EQ(heap_.Hash(object), *node.hash);
      if (node.klass == Classes().bytes) ASSERT_EQ(*LastByte(object), static_cast<uint8_t>(index));
      for (const auto [offset, child] : node.children) {
        unchecked.emplace_back(child, AddressOf(*FieldAt<RawRef>(object, offset)));
      }
    }
  }

 private:
  static constexpr size_t kNull = SIZE_MAX;
  using Found = std::pair<size_t, uintptr_t>;

  struct Node {
    const Klass* klass;
    uint32_t id_or_length;
    uint32_t lock_word = 0;
    std::optional<int32_t> hash = {};
    std::map<size_t, size_t> children = {};  // By offset.
  };
  struct Place {
    RefSlot* slot = nullptr;
    size_t node = kNull;
  };

  size_t Below(size_t limit) { return random_() % limit; }
  static uint8_t* LastByte(uintptr_t array) {
    return FieldAt<uint8_t>(array, kFirstFieldOffset + ArrayLength(array) - 1);
  }

  // An object a few steps away from a root.
  Found Pick() {
    const Place& root = roots_[Below(std::size(roots_))];
    Found found(root.node, At(*root.slot));
    while (found.first != kNull && !nodes_[found.first].children.empty() && Below(4) != 0) {
      const auto& children = nodes_[found.first].children;
      const auto [offset, child] = *std::next(children.begin(), static_cast<ptrdiff_t>(Below(children.size())));
      if (child == kNull) break;
      found = {child, AddressOf(*FieldAt<RawRef>(found.second, offset))};
    }
    return found;
  }

  void Link(size_t node, uintptr_t object, Found target) {
    std::vector<RawRef*> choices;
    ForEachStrongRun(object, *nodes_[node].klass, [&](RawRef* begin, RawRef* end) {
      if (begin != end) choices.push_back(begin + Below(end - begin));
    });
    if (choices.empty()) return;
    RawRef* slot = choices[Below(choices.size())];
    heap_.Store(slot, target.second);
    nodes_[node].children[AddressOf(slot) - object] = target.first;
  }

  void Allocate() {
    const Klass* kinds[] = {Classes().leaf,   Classes().node,    Classes().node,
                            Classes().mirror, Classes().objects, Classes().bytes};
    const Klass& klass = *kinds[Below(std::size(kinds))];
    const size_t index = nodes_.size();
    const auto number = static_cast<int32_t>(klass.is_array() ? 1 + Below(Below(40) == 0 ? 50'000 : 300) : index);
    const uintptr_t object = klass.is_array() ? heap_.NewArray(klass, number) : heap_.New(klass, number);
    if (object == 0) return;
    nodes_.push_back({&klass, static_cast<uint32_t>(number)});
    if (&klass == Classes().bytes) *LastByte(object) = static_cast<uint8_t>(index);
    if (const auto [holder, address] = Pick(); holder != kNull && Below(8) != 0) {
      return Link(holder, address, {index, object});
    }
    Place& root = roots_[Below(std::size(roots_))];
    root.slot->set(Ref::FromAddress(object));
    root.node = index;
  }

  void CollectWithPinned(uintptr_t object) {
    const uint32_t before = IdOf(object);
    const RefSlot& witness = heap_.AddWeakRoot(object);
    const int pins = Below(2) == 0 ? 1 : 0;
    heap_.space().RegionAt(object).pins += pins;
    if (Below(full_period_) == 0) {
      heap_.CollectFully(Below(2) == 0 ? Packing::kQuick : Packing::kTight);
    } else {
      heap_.CollectYoung();
    }
    heap_.space().RegionAt(object).pins -= pins;
    ASSERT_EQ(IdOf(At(witness)), before);
    if (pins != 0) ASSERT_EQ(At(witness), object);
    Check();
  }

  FakeHeap& heap_;
  std::mt19937 random_;
  size_t full_period_;
  std::vector<Node> nodes_;
  Place roots_[64];
};

class RandomGraphs : public testing::TestWithParam<std::tuple<Collector, int>> {};

TEST_P(RandomGraphs, SurviveEveryKindOfCollection) {
  const auto [collector, seed] = GetParam();
  FakeHeap heap(seed % 2 == 0 ? kHeapBytes : kMiB, 1 + (seed % 3), collector, /*is_eager=*/true);
  RandomProgram program(heap, seed, collector == Collector::kParallel ? 3 : 30);
  for (int step = 0; step < 8000 && !HasFailure(); ++step) program.Step();
  program.Check();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraphs,
                         testing::Combine(testing::Values(Collector::kParallel, Collector::kG1, Collector::kCms),
                                          testing::Range(0, 6)));

// A tree whose nodes count up in preorder, in a root of its own.
RefSlot& PlantTree(FakeHeap& heap, int depth, uint32_t& count) {
  RefSlot& root = heap.AddRoot(heap.New(*Classes().node, count++));
  for (size_t i = 0; depth > 0 && i < 3; ++i) {
    RefSlot& child = PlantTree(heap, depth - 1, count);
    heap.Store(SlotOf(At(root), i), At(child));
    child.set(Ref());
  }
  return root;
}

bool CountsUp(uintptr_t node, uint32_t& count) {
  if (node == 0) return true;
  if (IdOf(node) != count) return false;
  ++count;
  return std::all_of(SlotOf(node, 0), SlotOf(node, 3), [&](RawRef child) { return CountsUp(AddressOf(child), count); });
}

TEST(Collection, WorkersShareOneLargeTree) {
  FakeHeap heap(2 * kHeapBytes, 3);
  uint32_t planted = 0;
  const RefSlot& tree = PlantTree(heap, 9, planted);
  for (int round = 0; round < 4; ++round) {
    round < 3 ? void(heap.CollectYoung()) : heap.CollectFully();
    uint32_t counted = 0;
    ASSERT_TRUE(CountsUp(At(tree), counted));
    ASSERT_EQ(counted, planted);
  }
}

TEST(Collection, PromotesAtTheTenuringAge) {
  FakeHeap heap(kHeapBytes, 1);
  const RefSlot& root = heap.AddRoot(heap.New(*Classes().leaf));
  heap.CollectYoung();
  EXPECT_EQ(heap.space().RegionAt(At(root)).kind, RegionKind::kSurvivor);
  heap.CollectYoung();
  heap.CollectYoung();
  EXPECT_EQ(heap.space().RegionAt(At(root)).kind, RegionKind::kOld);
}

TEST(Collection, SurvivesWhenThereIsNoRoomForCopies) {
  FakeHeap heap(kHeapBytes, 2);
  uint32_t planted = 0;
  const RefSlot& tree = PlantTree(heap, 8, planted);
  // Only one region is left for the copies.
  ASSERT_NE(heap.space().ReserveHumongous(heap.space().free_bytes() - heap.space().region_bytes() - kHashBytes), 0U);
  EXPECT_FALSE(heap.CollectYoung());
  heap.CollectFully();
  uint32_t counted = 0;
  EXPECT_TRUE(CountsUp(At(tree), counted));
  EXPECT_EQ(counted, planted);
}

TEST(Collection, FillsTheHeapFailsAndRecovers) {
  FakeHeap heap(kHeapBytes, 2);
  RefSlot& chain = heap.AddRoot(0);
  size_t held = 0;
  while (const uintptr_t link = heap.NewArray(*Classes().objects, 253)) {
    heap.Store(SlotOf(link, 0), At(chain));
    chain.set(Ref::FromAddress(link));
    held += kKiB;
  }
  EXPECT_GT(held, kHeapBytes * 9 / 10);
  chain.set(Ref());
  EXPECT_NE(heap.NewArray(*Classes().bytes, kHeapBytes * 9 / 10), 0U);
}

TEST(Collection, AYoungCollectionFreesADeadHumongousArray) {
  FakeHeap heap(kHeapBytes, 1);
  RefSlot& root = heap.AddRoot(heap.NewArray(*Classes().bytes, kHumongousLength));
  const uintptr_t place = At(root);
  heap.CollectYoung();
  EXPECT_EQ(At(root), place);
  root.set(Ref());
  heap.CollectYoung();
  EXPECT_EQ(heap.space().free_bytes(), kHeapBytes);
}

TEST(Collection, AReusedHumongousArrayIsZeroToItsLastByte) {
  constexpr int32_t kLength = (5 * kMiB) + 12;
  FakeHeap heap(2 * kHeapBytes, 1);
  for (int round = 0; round < 2; ++round) {
    auto* bytes = FieldAt<uint8_t>(heap.NewArray(*Classes().bytes, kLength), kFirstFieldOffset);
    EXPECT_TRUE(bytes[0] == 0 && std::memcmp(bytes, bytes + 1, kLength - 1) == 0);
    std::memset(bytes, 1, kLength);
  }
}

TEST(Collection, TightPackingMovesHumongousArraysTogether) {
  FakeHeap heap(kHeapBytes, 1);
  std::vector<RefSlot*> arrays;
  while (const uintptr_t array = heap.NewArray(*Classes().bytes, kHumongousLength))
    arrays.push_back(&heap.AddRoot(array));
  const int32_t hash = heap.Hash(At(*arrays[1]));
  for (size_t i = 0; i < arrays.size(); i += 2) arrays[i]->set(Ref());
  EXPECT_NE(heap.NewArray(*Classes().bytes, kHeapBytes / 3), 0U);
  EXPECT_EQ(heap.Hash(At(*arrays[1])), hash);
}

TEST(Collection, HashesDifferAlthoughEdenAddressesRepeat) {
  FakeHeap heap(kHeapBytes, 1);
  std::set<uintptr_t> addresses;
  std::set<int32_t> hashes;
  std::set<int32_t> buckets;
  for (int i = 0; i < 200; ++i) {
    const uintptr_t object = heap.New(*Classes().leaf);
    addresses.insert(object);
    hashes.insert(heap.Hash(object));
    buckets.insert(heap.Hash(object) % 16);
    heap.CollectYoung();
  }
  EXPECT_EQ(addresses.size(), 1U);
  EXPECT_EQ(hashes.size(), 200U);
  EXPECT_GT(*hashes.begin(), 0);
  EXPECT_EQ(buckets.size(), 16U);
}

TEST(Verifier, CatchesAStoreWithoutItsCardMark) {
  FakeHeap heap(kHeapBytes, 1);
  const RefSlot& holder = heap.AddRoot(heap.New(*Classes().node));
  heap.CollectFully();
  const uintptr_t young = heap.New(*Classes().leaf);
  *SlotOf(At(holder), 0) = RefTo(young);
  EXPECT_TRUE(FindHeapFault(heap.space(), heap).contains("card is clean"));
  heap.Store(SlotOf(At(holder), 0), young);
  EXPECT_EQ(FindHeapFault(heap.space(), heap), "");
}

// The parameter says whether the collections are full ones.
class References : public testing::TestWithParam<bool> {
 protected:
  const RefSlot& Refer(ReferenceStrength strength, uintptr_t referent) {
    const RefSlot& reference = heap_.AddRoot(heap_.New(*Classes().reference[static_cast<int>(strength)]));
    heap_.Store(ReferentSlot(At(reference)), referent);
    return reference;
  }
  static uintptr_t Referent(const RefSlot& reference) { return AddressOf(*ReferentSlot(At(reference))); }
  std::set<uintptr_t> Collect() {
    GetParam() ? heap_.CollectFully() : void(heap_.CollectYoung());
    const std::vector<uintptr_t> pending = heap_.TakePendingReferences();
    return {pending.begin(), pending.end()};
  }

  FakeHeap heap_{kHeapBytes, 2};
};

TEST_P(References, AWeakOneIsClearedOnlyWhenItsReferentDies) {
  const RefSlot& live = heap_.AddRoot(heap_.New(*Classes().leaf));
  const RefSlot& to_live = Refer(ReferenceStrength::kWeak, At(live));
  const RefSlot& to_dead = Refer(ReferenceStrength::kWeak, heap_.New(*Classes().leaf));
  const RefSlot& weak_root = heap_.AddWeakRoot(Referent(to_dead));
  const std::set<uintptr_t> pending = Collect();
  EXPECT_EQ(pending, std::set{At(to_dead)});
  EXPECT_EQ(Referent(to_live), At(live));
  EXPECT_EQ(Referent(to_dead), 0U);
  EXPECT_EQ(At(weak_root), 0U);
}

TEST_P(References, FinalizationComesBetweenWeakAndPhantom) {
  const uintptr_t object = heap_.New(*Classes().node, 1);
  heap_.Store(SlotOf(object, 0), heap_.New(*Classes().leaf, 2));
  const RefSlot& weak = Refer(ReferenceStrength::kWeak, object);
  const RefSlot& finalizer = Refer(ReferenceStrength::kFinal, object);
  const RefSlot& phantom = Refer(ReferenceStrength::kPhantom, object);

  std::set<uintptr_t> pending = Collect();
  EXPECT_EQ(pending, (std::set{At(weak), At(finalizer)}));
  EXPECT_EQ(IdOf(AddressOf(*SlotOf(Referent(finalizer), 0))), 2U);
  EXPECT_EQ(Referent(phantom), Referent(finalizer));

  *ReferentSlot(At(finalizer)) = 0;
  pending = Collect();
  EXPECT_EQ(pending, std::set{At(phantom)});
  EXPECT_EQ(Referent(phantom), 0U);
}

TEST_P(References, ASoftOneIsKeptUntilMemoryRunsOut) {
  const RefSlot& soft = Refer(ReferenceStrength::kSoft, heap_.New(*Classes().leaf, 7));
  EXPECT_TRUE(Collect().empty());
  EXPECT_EQ(IdOf(Referent(soft)), 7U);
  EXPECT_EQ(heap_.NewArray(*Classes().bytes, kHeapBytes), 0U);
  EXPECT_EQ(Referent(soft), 0U);
}

INSTANTIATE_TEST_SUITE_P(YoungAndFull, References, testing::Bool());

TEST(Sizing, EdenGrowsWhilePausesAreDearAndShrinksWhenTheyAreCheap) {
  Sizing sizing({.initial_bytes = 0, .max_bytes = kGiB, .young_bytes = 0, .max_tenuring_age = 15, .region_shift = 20});
  const size_t first = sizing.EdenBudget(kGiB);
  for (int i = 0; i < 10; ++i) sizing.AfterYoung({}, 10, 10);
  EXPECT_GT(sizing.EdenBudget(kGiB), kGiB / 2);
  EXPECT_LT(sizing.EdenBudget(100 * kMiB), 100 * kMiB);
  for (int i = 0; i < 40; ++i) sizing.AfterYoung({}, 1, 10'000);
  EXPECT_EQ(sizing.EdenBudget(kGiB), first);
}

TEST(Sizing, EdenStaysInTheCacheThroughShortPausesAndOneLongOne) {
  Sizing sizing({.initial_bytes = 0, .max_bytes = kGiB, .young_bytes = 0, .max_tenuring_age = 15, .region_shift = 20});
  const size_t first = sizing.EdenBudget(kGiB);
  for (const double pause_millis : {0.2, 0.2, 50.0, 0.2}) {
    sizing.AfterYoung({}, pause_millis, 2);
    EXPECT_EQ(sizing.EdenBudget(kGiB), first);
  }
}

TEST(Sizing, AFixedYoungSizeHoldsEdenAndSurvivors) {
  Sizing sizing(
      {.initial_bytes = 0, .max_bytes = kGiB, .young_bytes = 40 * kMiB, .max_tenuring_age = 15, .region_shift = 20});
  sizing.AfterYoung({.survivor_bytes = 4 * kMiB}, 10, 10);
  EXPECT_EQ(sizing.EdenBudget(kGiB), 36 * kMiB);
}

}  // namespace
}  // namespace heddle::gc
