#include "test/gc/fake_heap.h"

#include <sched.h>

#include "src/base/os.h"
#include "src/gc/cms_plan.h"
#include "src/gc/g1_plan.h"
#include "src/gc/heap.h"

namespace heddle::gc {
namespace {

constexpr int kRegionShift = 16;
constexpr uint32_t kMirrorKlassOffset = 16;
constexpr uint32_t kStaticsOffset = 24;
constexpr ReferenceRun kOneField[] = {{kFirstFieldOffset, 1}};
constexpr ReferenceRun kTwoFields[] = {{kFirstFieldOffset, 2}};
constexpr ReferenceRun kThreeFields[] = {{kFirstFieldOffset, 1}, {kFirstFieldOffset + 4, 2}};

FakeClasses MakeClasses() {
  HEDDLE_CHECK(os::MapAt(kClassSpaceStart, kMiB));
  uintptr_t next = kClassSpaceStart;
  const auto make = [&](Shape shape, uint32_t bytes, std::span<const ReferenceRun> runs = {}) {
    auto* klass = ::new (FieldAt<void>(next, 0)) Klass();
    next += AlignUp(sizeof(Klass), kKlassAlignment);
    klass->shape = shape;
    klass->instance_bytes = bytes;
    klass->reference_runs = runs;
    return klass;
  };
  FakeClasses classes{.leaf = make(Shape::kInstance, 16),
                      .node = make(Shape::kInstance, 24, kThreeFields),
                      .mirror = make(Shape::kMirror, kStaticsOffset, kOneField),
                      .objects = make(Shape::kObjectArray, 0),
                      .bytes = make(Shape::kPrimitiveArray, 0),
                      .reference = {}};
  classes.node->mirror_bytes = kStaticsOffset + 8;
  classes.node->static_references = {kStaticsOffset, 2};
  classes.objects->element_kind = Kind::kReference;
  classes.objects->element_shift = 2;
  classes.bytes->element_kind = Kind::kByte;
  for (size_t strength = 0; strength < std::size(classes.reference); ++strength) {
    classes.reference[strength] = make(Shape::kReference, 32, kTwoFields);
    classes.reference[strength]->strength = static_cast<ReferenceStrength>(strength);
  }
  known_offsets.mirror_klass = kMirrorKlassOffset;
  known_offsets.reference_discovered = kFirstFieldOffset;
  known_offsets.reference_next = kFirstFieldOffset + 4;
  known_offsets.reference_referent = kFirstFieldOffset + 8;
  known_offsets.soft_timestamp = kFirstFieldOffset + 12;
  return classes;
}

}  // namespace

const FakeClasses& FakeClasses::Get() {
  static const FakeClasses classes = MakeClasses();
  return classes;
}

FakeHeap::FakeHeap(size_t max_bytes, int workers, Collector collector, bool is_eager) {
  const PlanOptions options{.limits = {.initial_bytes = 0,
                                       .max_bytes = max_bytes,
                                       .young_bytes = max_bytes / 4,
                                       .max_tenuring_age = 2,
                                       .region_shift = kRegionShift},
                            .parallelism = {.workers = workers, .solo_nanos = 0},
                            .verifies = true,
                            .concurrent_workers = workers,
                            .initiating_percent = 100,
                            .is_eager = is_eager};
  if (collector == Collector::kG1) plan_ = std::make_unique<G1Plan>(options);
  if (collector == Collector::kCms) plan_ = std::make_unique<CmsPlan>(options);
  if (collector == Collector::kParallel) plan_ = std::make_unique<GenerationalPlan>(options, kParallelNames);
  HEDDLE_CHECK(space().is_mapped());
  heap::barriers.region_shift = kRegionShift;
  mutator_.card_table = space().cards().biased();
}

void FakeHeap::WhileStopped(FunctionRef<void()> collect) {
  SetSnapshotOf(mutator_, nullptr);
  collect();
  SetSnapshotOf(mutator_, plan_->snapshot());
}

bool FakeHeap::CollectYoung() {
  bool found_room = false;
  WhileStopped([&] { found_room = plan_->CollectYoung(*this, "test"); });
  return found_room;
}

void FakeHeap::CollectFully(Packing packing, SoftPolicy policy) {
  WhileStopped([&] { plan_->CollectFully(*this, "test", packing, policy); });
}

void FakeHeap::Step() {
  while (!plan_->IsStepDue()) sched_yield();
  WhileStopped([&] { plan_->Step(*this); });
}

void FakeHeap::RunCycle() {
  plan_->RequestMarking("test");
  do {
    Step();
  } while (plan_->snapshot() != nullptr);
  Step();
}

uintptr_t FakeHeap::Allocate(const Klass& klass, size_t bytes) {
  if (plan_->IsStepDue()) Step();
  Block block = plan_->eden().TryClaim({bytes, bytes});
  if (!block) WhileStopped([&] { block = plan_->CollectAndClaim(*this, {bytes, bytes}); });
  if (!block) return 0;
  space().Zero(block.start, bytes);
  if (space().IsHumongous(bytes)) space().PublishHumongous(block.start, bytes);
  return heap::FormatObject(block.start, klass).address();
}

uintptr_t FakeHeap::New(const Klass& klass, uint32_t id) {
  const Klass* mirrored = klass.shape == Shape::kMirror ? FakeClasses::Get().node : nullptr;
  const uintptr_t object = Allocate(klass, mirrored != nullptr ? mirrored->mirror_bytes : klass.instance_bytes);
  if (object == 0) return 0;
  *FieldAt<uint32_t>(object, kIdOffset) = id;
  if (mirrored != nullptr) *FieldAt<const Klass*>(object, kMirrorKlassOffset) = mirrored;
  return object;
}

uintptr_t FakeHeap::NewArray(const Klass& klass, int32_t length) {
  const uintptr_t array = Allocate(klass, ArrayBytes(klass.element_kind, length));
  return array == 0 ? 0 : heap::FormatArray(array, klass, length).address();
}

void FakeHeap::Store(RawRef* slot, uintptr_t object) {
  heap::BeforeReferenceStore(mutator_, slot);
  StoreSlot(slot, RefTo(object));
  heap::AfterReferenceStore(mutator_, slot, Ref::FromAddress(object));
}

RefSlot& FakeHeap::Add(std::deque<RefSlot>& roots, uintptr_t object) {
  roots.emplace_back().set(Ref::FromAddress(object));
  return roots.back();
}

std::vector<uintptr_t> FakeHeap::TakePendingReferences() {
  std::vector<uintptr_t> references;
  for (uintptr_t next = At(pending_); next != 0; next = AddressOf(std::exchange(*SlotOf(next, 0), 0))) {
    references.push_back(next);
  }
  pending_.set(Ref());
  return references;
}

// Each root is shown twice, as the VM's may be.
void FakeHeap::VisitStrong(size_t part, RootVisitor visitor) {
  if (part == 0) visitor(pending_);
  for (size_t i = part; i < strong_.size(); i += kParts) {
    visitor(strong_[i]);
    visitor(strong_[i]);
  }
}

void FakeHeap::VisitWeak(RootVisitor visitor) {
  for (RefSlot& root : weak_) visitor(root);
}

}  // namespace heddle::gc
