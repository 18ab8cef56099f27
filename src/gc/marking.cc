#include "src/gc/marking.h"

#include "src/gc/tracer.h"

namespace heddle::gc {
namespace {

class Marker : public Tracer<Marker> {
 public:
  Marker(Space& space, Worker& worker, SoftPolicy soft_policy)
      : Tracer(worker, soft_policy), space_(space), live_bytes_(space.regions().size()) {}

  bool Wants(RawRef ref) const { return ref != 0 && !IsReached(ref); }
  bool IsReached(RawRef ref) const { return space_.marks().IsMarked(ref); }
  [[gnu::always_inline]] void Follow(const RawRef* slot) { Reach(*slot); }

  [[gnu::always_inline]] RawRef Reach(RawRef ref) {
    if (space_.marks().TryMark(ref, alone())) {
      const uintptr_t object = AddressOf(ref);
      const Header header = Header::Of(object);
      live_bytes_[space_.IndexAt(object)] += BytesInPlace(object, header);
      ScanObject(object, header.klass());
    }
    return ref;
  }

  const std::vector<size_t>& live_bytes() const { return live_bytes_; }

 private:
  Space& space_;
  std::vector<size_t> live_bytes_;
};

}  // namespace

std::vector<size_t> MarkLiveObjects(Space& space, RootSet& roots, SoftPolicy soft_policy, Parallelism parallelism) {
  std::vector<Marker> markers;
  markers.reserve(parallelism.workers);
  for (int i = 0; i < parallelism.workers; ++i) markers.emplace_back(space, WorkerAt(i), soft_policy);
  Marker::TraceAll(markers, parallelism, space, roots, 0, [](Marker& /*marker*/, size_t /*index*/) {});

  std::vector<size_t> live_bytes(space.regions().size());
  for (const Marker& marker : markers) {
    for (size_t i = 0; i < live_bytes.size(); ++i) live_bytes[i] += marker.live_bytes()[i];
  }
  return live_bytes;
}

}  // namespace heddle::gc
