// A collector with a handful of made-up classes and a list of roots, and no VM around it.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "src/gc/generational_plan.h"

namespace heddle::gc {

// Every instance has a 32-bit id, which tests use to recognise it, and then its references.
inline constexpr uint32_t kIdOffset = 8;
inline constexpr uint32_t kFirstFieldOffset = 12;

struct FakeClasses {
  static const FakeClasses& Get();

  Klass* leaf;          // No references.
  Klass* node;          // Three.
  Klass* mirror;        // One, and the two statics of `node`.
  Klass* objects;       // An array of references.
  Klass* bytes;         // An array of bytes.
  Klass* reference[5];  // By ReferenceStrength.
};

enum class Collector : uint8_t { kParallel, kG1, kCms };

class FakeHeap final : public RootSet {
 public:
  // An eager concurrent collector is always in a cycle. Any other starts one only when it is asked to.
  FakeHeap(size_t max_bytes, int workers, Collector collector = Collector::kParallel, bool is_eager = false);
  ~FakeHeap() { SetSnapshotOf(mutator_, nullptr); }

  GenerationalPlan& plan() { return *plan_; }
  Space& space() { return plan_->space(); }
  ThreadContext& mutator() { return mutator_; }

  // These may collect, and return 0 if the heap is full.
  uintptr_t New(const Klass& klass, uint32_t id = 0);
  uintptr_t NewArray(const Klass& klass, int32_t length);
  // With both barriers.
  void Store(RawRef* slot, uintptr_t object);
  int32_t Hash(uintptr_t object) { return space().IdentityHash(object); }

  RefSlot& AddRoot(uintptr_t object) { return Add(strong_, object); }
  RefSlot& AddWeakRoot(uintptr_t object) { return Add(weak_, object); }

  bool CollectYoung();
  void CollectFully(Packing packing = Packing::kQuick, SoftPolicy policy = SoftPolicy::KeepAll());
  // Waits for the cycle's concurrent phase, and makes the pause after it.
  void Step();
  void RunCycle();
  uint64_t full_collections() const { return plan_->pauses()[1].count; }
  std::vector<uintptr_t> TakePendingReferences();

  size_t part_count() const override { return kParts; }
  void VisitStrong(size_t part, RootVisitor visitor) override;
  void VisitWeak(RootVisitor visitor) override;
  RefSlot& pending_references() override { return pending_; }

 private:
  static constexpr size_t kParts = 4;

  static RefSlot& Add(std::deque<RefSlot>& roots, uintptr_t object);
  uintptr_t Allocate(const Klass& klass, size_t bytes);

  void WhileStopped(FunctionRef<void()> collect);

  std::unique_ptr<GenerationalPlan> plan_;
  ThreadContext mutator_;
  std::deque<RefSlot> strong_;
  std::deque<RefSlot> weak_;
  RefSlot pending_;
};

inline uintptr_t At(const RefSlot& root) { return root.get().address(); }
inline uint32_t IdOf(uintptr_t instance) { return *FieldAt<uint32_t>(instance, kIdOffset); }
// An instance's field or an array's element.
inline RawRef* SlotOf(uintptr_t object, size_t index) { return FieldAt<RawRef>(object, kFirstFieldOffset) + index; }

}  // namespace heddle::gc
