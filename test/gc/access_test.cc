#include "src/gc/access.h"

#include <gtest/gtest.h>

#include <vector>

#include "test/gc/fake_heap.h"

namespace heddle::heap {
namespace {

using gc::FakeClasses;
using gc::kFirstFieldOffset;
using gc::kIdOffset;

// Notes each access, and makes every load of an int seem to read 42.
class Recorder final : public AccessObserver {
 public:
  Recorder() { access_observer = this; }
  ~Recorder() { access_observer = nullptr; }

  void BeforeAccess(Thread& /*self*/, const Access& access) override { accesses.push_back(access); }
  Slot AfterAccess(Thread& /*self*/, const Access& access, Slot found) override {
    return access.operation == Operation::kLoad && access.kind == Kind::kInt ? 42 : found;
  }
  void OnFence(Thread& /*self*/, FenceKind kind) override { fences.push_back(kind); }

  std::vector<Access> accesses;
  std::vector<FenceKind> fences;
};

class Door : public testing::Test {
 protected:
  Door() { self_.card_table = heap_.space().cards().biased(); }

  Ref NewNode() { return Ref::FromAddress(heap_.New(*FakeClasses::Get().node)); }
  bool IsRemembered(Ref holder, size_t offset) {
    return heap_.space().cards().ValueAt(holder.address() + offset) == kDirtyCard;
  }

  gc::FakeHeap heap_{4 * kMiB, 1};
  Thread self_;
};

TEST_F(Door, UpdatesReturnWhatTheyFound) {
  const Ref node = NewNode();
  EXPECT_EQ(FetchAdd<int32_t>(self_, node, kIdOffset, -5), 0);
  EXPECT_EQ(CompareExchange<int32_t>(self_, node, kIdOffset, 1, 2), -5);
  EXPECT_EQ(CompareExchange<int32_t>(self_, node, kIdOffset, -5, 2), -5);
  EXPECT_EQ(Exchange<int32_t>(self_, node, kIdOffset, 3), 2);
  EXPECT_EQ(Load<int32_t>(self_, node, kIdOffset), 3);
}

TEST_F(Door, EveryWayToWriteAReferenceMarksItsCard) {
  const Klass& objects = *FakeClasses::Get().objects;
  const RefSlot& root = heap_.AddRoot(heap_.NewArray(objects, 1000));
  heap_.CollectFully();
  const Ref old = root.get();
  const Ref young = Ref::FromAddress(heap_.NewArray(objects, 1));
  StoreElement<Ref>(self_, young, 0, young);
  const auto offset = OffsetOfElement<Ref>;

  Store<Ref>(self_, old, offset(0), young);
  CompareExchange<Ref>(self_, old, offset(200), Ref(), young);
  Exchange<Ref>(self_, old, offset(400), young);
  CopyElements(self_, Kind::kReference, young, 0, old, 600, 1);
  for (const size_t index : {0, 200, 400, 600}) EXPECT_TRUE(IsRemembered(old, offset(index))) << index;
  EXPECT_FALSE(IsRemembered(old, offset(800)));
}

TEST_F(Door, OverlappingCopiesAreTheSameWithAnObserver) {
  const Ref array = Ref::FromAddress(heap_.NewArray(*FakeClasses::Get().bytes, 6));
  const auto shuffle = [&] {
    std::string text = "abcdef";
    WriteElements(self_, Kind::kByte, array, 0, text.size(), text.data());
    CopyElements(self_, Kind::kByte, array, 0, array, 1, 4);
    CopyElements(self_, Kind::kByte, array, 3, array, 2, 3);
    ReadElements(self_, Kind::kByte, array, 0, text.size(), text.data());
    return text;
  };
  EXPECT_EQ(shuffle(), "aacdff");
  const Recorder recorder;
  EXPECT_EQ(shuffle(), "aacdff");
  EXPECT_EQ(recorder.accesses.size(), 2U * (6 + 4 + 3 + 6));
}

TEST_F(Door, ACloneHasTheFieldsButNotTheHeader) {
  const Ref original = NewNode();
  Store<int32_t>(self_, original, kIdOffset, 9);
  Store<Ref>(self_, original, kFirstFieldOffset + 8, original);
  *original.At<uint32_t>(kLockWordOffset) = 1;
  const Ref clone = NewNode();
  CopyIntoClone(self_, original, clone);
  EXPECT_EQ(Load<int32_t>(self_, clone, kIdOffset), 9);
  EXPECT_TRUE(Load<Ref>(self_, clone, kFirstFieldOffset + 8) == original);
  EXPECT_EQ(*clone.At<uint32_t>(kLockWordOffset), 0U);
}

TEST_F(Door, AnObserverSeesEachAccessAndMayReplaceALoadedValue) {
  const Ref node = NewNode();
  {
    const Recorder recorder;
    Store<int32_t>(self_, node, kIdOffset, 7, AccessMode::kRelease);
    EXPECT_EQ(Load<int32_t>(self_, node, kIdOffset), 42);
    EXPECT_EQ(FetchAdd<int32_t>(self_, node, kIdOffset, 1), 7);
    Fence(self_, FenceKind::kFull);

    ASSERT_EQ(recorder.accesses.size(), 3U);
    const Access& store = recorder.accesses[0];
    EXPECT_EQ(store.operation, Operation::kStore);
    EXPECT_EQ(store.mode, AccessMode::kRelease);
    EXPECT_TRUE(store.holder == node);
    EXPECT_EQ(store.offset, kIdOffset);
    EXPECT_EQ(store.operand, 7U);
    EXPECT_EQ(recorder.accesses[2].operation, Operation::kFetchAdd);
    EXPECT_EQ(recorder.fences, std::vector{FenceKind::kFull});
  }
  EXPECT_EQ(Load<int32_t>(self_, node, kIdOffset), 8);
}

}  // namespace
}  // namespace heddle::heap
