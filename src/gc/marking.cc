#include "src/gc/marking.h"

#include <algorithm>

#include "src/gc/tracer.h"
#include "src/object/class_roots.h"

namespace heddle::gc {
namespace {

constexpr size_t kShadedPerPart = 256;

void VisitClassRootsIfAny(uintptr_t object, const Klass& klass, RootVisitor visitor) {
  if (klass.has_class_roots) VisitClassRootsOf(Ref::FromAddress(object), visitor);
}

void VisitRootsOfMarking(RootSet& roots, size_t part, RootVisitor visitor) {
  roots.VisitStrong(part, visitor);
  roots.VisitClassesInUse(part, visitor);
}

}  // namespace

// It reads slots that mutators are writing, but never follows one to an object outside the snapshot.
class Marker : public Tracer<Marker> {
 public:
  Marker(Space& space, Snapshot& snapshot, Worker& worker, SoftPolicy soft_policy)
      : Tracer(worker, soft_policy),
        space_(space),
        snapshot_(snapshot),
        races_with_mutators_(snapshot.scope() == Snapshot::Scope::kOld),
        live_bytes_(space.regions().size()) {}

  bool Wants(RawRef ref) const { return snapshot_.IsUnmarked(ref); }
  bool IsReached(RawRef ref) const { return !Wants(ref); }

  [[gnu::always_inline]] void Follow(const RawRef* slot) {
    const RawRef ref = LoadSlot(slot);
    if (TryMark(ref)) ScanSoon(ref);
  }

  RawRef Reach(RawRef ref) {
    if (TryMark(ref)) unscanned_.push_back(ref);
    return ref;
  }

  // The object waits in a short queue, while its header is fetched.
  [[gnu::always_inline]] void ScanSoon(RawRef marked) {
    __builtin_prefetch(FieldAt<void>(AddressOf(marked), 0));
    if (queued_ - dequeued_ == std::size(queue_)) Scan(Dequeue());
    queue_[queued_++ % std::size(queue_)] = marked;
  }

  bool ScanDeferred() {
    if (!unscanned_.empty()) {
      const RawRef ref = unscanned_.back();
      unscanned_.pop_back();
      ScanSoon(ref);
      return true;
    }
    if (queued_ == dequeued_) return false;
    Scan(Dequeue());
    return true;
  }

  // Shortens the pause that settles them.
  void ForgetReferencesToLiveObjects() {
    discovered().Forget([&](uintptr_t reference) {
      worker().Tick();
      return !Wants(LoadSlot(ReferentSlot(reference)));
    });
  }

  const std::vector<size_t>& live_bytes() const { return live_bytes_; }

 private:
  bool TryMark(RawRef ref) const { return snapshot_.TryMark(ref, alone() && !races_with_mutators_); }
  RawRef Dequeue() { return queue_[dequeued_++ % std::size(queue_)]; }

  [[gnu::always_inline]] void Scan(RawRef ref) {
    const uintptr_t object = AddressOf(ref);
    const Header header = Header::Of(object);
    live_bytes_[space_.IndexAt(object)] += BytesInPlace(object, header);
    ScanObject(object, header.klass());
    VisitClassRootsIfAny(object, header.klass(), [this](RefSlot& root) { Reach(root.get().bits()); });
  }

  Space& space_;
  const Snapshot& snapshot_;
  const bool races_with_mutators_;
  size_t queued_ = 0;
  size_t dequeued_ = 0;
  RawRef queue_[8] = {};
  std::vector<RawRef> unscanned_;  // What roots refer to. A root, unlike a slot, cannot be a task.
  std::vector<size_t> live_bytes_;
};

Marking::Marking(Space& space, Snapshot::Scope scope, SoftPolicy soft_policy, Parallelism parallelism)
    : space_(space), parallelism_(parallelism), snapshot_(space, scope) {
  markers_.reserve(parallelism.workers);
  for (int i = 0; i < parallelism.workers; ++i) {
    markers_.emplace_back(space, snapshot_, WorkerAt(parallelism.crew, i), soft_policy);
  }
}

Marking::~Marking() = default;

void Marking::Trace(RootSet& roots) {
  Marker::Share(markers_, parallelism_, roots.part_count(), [&](Marker& marker, size_t part) {
    VisitRootsOfMarking(roots, part, [&](RefSlot& root) { marker.Reach(root.get().bits()); });
  });
}

void Marking::ShadeRoots(RootSet& roots, std::span<const uintptr_t> young) {
  SnapshotLog log(snapshot_);
  const auto shade = [&](RefSlot& root) { log.Shade(root.get().bits()); };
  for (size_t part = 0; part < roots.part_count(); ++part) VisitRootsOfMarking(roots, part, shade);
  for (const uintptr_t object : young) {
    const Klass& klass = Header::Of(object).klass();
    ForEachRunBetween(object, klass, object, UINTPTR_MAX, [&](const RawRef* slot, const RawRef* end) {
      for (; slot < end; ++slot) log.Shade(*slot);
    });
    VisitClassRootsIfAny(object, klass, shade);
  }
}

void Marking::ScanShaded(Parallelism parallelism) {
  const std::vector<RawRef> shaded = snapshot_.TakeUnscanned();
  const size_t part_count = AlignUp(shaded.size(), kShadedPerPart) / kShadedPerPart;
  Marker::Share(markers_, parallelism, part_count, [&](Marker& marker, size_t part) {
    const size_t end = std::min(shaded.size(), (part + 1) * kShadedPerPart);
    for (size_t i = part * kShadedPerPart; i < end; ++i) marker.ScanSoon(shaded[i]);
  });
}

void Marking::TraceConcurrently(Gate& gate) {
  const Parallelism gated = parallelism_.Behind(gate);
  while (snapshot_.HasUnscanned() && !gate.is_cancelled()) ScanShaded(gated);
  RunInParallel(gated, [&](Worker& worker) { markers_[worker.index()].ForgetReferencesToLiveObjects(); });
}

std::vector<size_t> Marking::Finish(RootSet& roots) {
  ScanShaded(parallelism_);
  Marker::Settle(markers_, parallelism_, space_, roots);
  VisitClassRoots([&](RefSlot& root) {
    if (snapshot_.IsUnmarked(root.get().bits())) root.set(Ref());
  });
  UnloadDeadClasses();

  std::vector<size_t> live_bytes(markers_.front().live_bytes().size());
  for (const Marker& marker : markers_) {
    for (size_t i = 0; i < live_bytes.size(); ++i) live_bytes[i] += marker.live_bytes()[i];
  }
  return live_bytes;
}

}  // namespace heddle::gc
