// Three passes: plan where each object goes, update every reference, and move.
//
// Each worker has a lane: the regions that it claimed while planning, in rising order. An object only ever slides down
// its own lane, so lanes move independently. It slides by at least a word, which leaves room to append its hash.
//
// The plan is kept in the headers, in place of the lock word. The few lock words that are not 0 are set aside in the
// lane, and the header's flag says so.
#include "src/gc/compaction.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

namespace heddle::gc {
namespace {

// Moving a region that is fuller than this frees too little to pay.
constexpr double kDenseFraction = 0.95;

class alignas(64) Lane {
 public:
  explicit Lane(Space& space) : space_(space) {}

  bool is_used() const { return !sources_.empty(); }

  // Adds a region to the lane and plans the objects that start in it.
  void Plan(Region& region) {
    if (region.humongous != 0) return PlanHumongous(region);
    sources_.push_back(&region);
    vacant_.push_back(&region);
    space_.marks().ForEachMarked(space_.StartOf(region), space_.region_bytes(),
                                 [&](uintptr_t object) { PlanObject(object); });
  }

  void Move() {
    for (const Region* region : sources_) {
      space_.marks().ForEachMarked(space_.StartOf(*region), space_.region_bytes(),
                                   [&](uintptr_t object) { MoveObject(object); });
    }
  }

  // Tells the space what the lane's regions hold now.
  void Finish() {
    for (Region* region : sources_) space_.Release(*region);
    for (const auto& [object, bytes] : humongous_) space_.AssignHumongous(object, bytes, RegionKind::kOld);
    for (const Destination& filled : destinations_) space_.Assign(*filled.region, RegionKind::kOld, filled.top);
    if (!destinations_.empty()) space_.OfferForPromotion(*destinations_.back().region);
  }

 private:
  struct Destination {
    Region* region;
    uintptr_t top;
    uintptr_t end;
  };

  void PlanObject(uintptr_t object) {
    const Header header = Header::Of(object);
    const auto bytes_at = [&](uintptr_t to) {
      return to == object ? BytesInPlace(object, header) : BytesAfterMove(BodyBytes(object, header.klass()), header);
    };
    if (destinations_.empty() || bytes_at(destinations_.back().top) > RoomLeft()) {
      Region* region = vacant_.front();
      vacant_.pop_front();
      destinations_.push_back({region, space_.StartOf(*region), space_.EndOf(*region)});
    }
    const uintptr_t to = destinations_.back().top;
    const size_t bytes = bytes_at(to);
    destinations_.back().top += bytes;
    space_.cards().RecordObject(to, bytes);
    Forward(object, header, to);
  }

  size_t RoomLeft() const { return destinations_.back().end - destinations_.back().top; }

  // It goes to the lowest adjacent regions that are vacant, which may overlap its own.
  void PlanHumongous(Region& head) {
    const uintptr_t object = head.humongous;
    const Header header = Header::Of(object);
    const size_t body_bytes = BodyBytes(object, header.klass());
    const auto count = static_cast<ptrdiff_t>(space_.RegionsFor(body_bytes));
    for (Region& region : std::span(&head, count)) {
      sources_.push_back(&region);
      vacant_.push_back(&region);
    }
    auto first = vacant_.begin();
    while (first[count - 1] - first[0] != count - 1) ++first;
    const uintptr_t to = space_.StartOf(**first);
    vacant_.erase(first, first + count);
    humongous_.emplace_back(to, body_bytes);
    Forward(object, header, to);
  }

  void Forward(uintptr_t object, Header header, uintptr_t to) {
    if (to == object) return;
    if (header.lock_word() != 0) lock_words_.push_back(header.lock_word());
    header.WithFlag(header.lock_word() != 0).ForwardedTo(RefTo(to)).StoreIn(object);
  }

  void MoveObject(uintptr_t object) {
    const Header planned = Header::Of(object);
    if (!planned.is_forwarded()) return;
    const uintptr_t to = AddressOf(planned.forwardee());
    const size_t body_bytes = BodyBytes(object, planned.klass());
    const uint32_t lock_word = planned.is_flagged() ? lock_words_[next_lock_word_++] : 0;
    std::memmove(FieldAt<void>(to, 0), FieldAt<void>(object, 0), body_bytes);
    space_.MoveHash(object, to, body_bytes, planned.NotForwarded().WithFlag(false).WithLockWord(lock_word)).StoreIn(to);
  }

  Space& space_;
  std::vector<Region*> sources_;
  std::deque<Region*> vacant_;  // Those that nothing is planned to move into yet.
  std::vector<Destination> destinations_;
  std::vector<std::pair<uintptr_t, size_t>> humongous_;
  std::vector<uint32_t> lock_words_;  // In the order of planning, which is the order of moving.
  size_t next_lock_word_ = 0;
};

class Compaction {
 public:
  Compaction(Space& space, Parallelism parallelism)
      : space_(space), parallelism_(parallelism), slides_(space.granule_count()) {}

  // Frees the regions without a live object, and decides which of the others slide.
  void Classify(std::span<const size_t> live_bytes, Packing packing) {
    space_.WithdrawPromotionOffers();
    const bool tight = packing == Packing::kTight;
    const auto dense_bytes = static_cast<size_t>(kDenseFraction * static_cast<double>(space_.region_bytes()));
    for (Region& region : space_.regions()) {
      if (region.kind == RegionKind::kReserved) continue;
      const Region& head = space_.HeadOf(region);
      const size_t live = live_bytes[space_.IndexOf(head)];
      if (live == 0 && !head.is_pinned()) {
        space_.Release(region);
        if (tight) sliding_.push_back(&region);
        continue;
      }
      occupied_.push_back(&region);
      if (head.is_pinned() || (!tight && (region.humongous != 0 || live >= dense_bytes))) continue;
      slides_[space_.GranuleOf(region)] = 1;
      if (&region == &head) sliding_.push_back(&region);
    }
  }

  void Plan(int lane_count) {
    lanes_.reserve(lane_count);
    for (int i = 0; i < lane_count; ++i) lanes_.emplace_back(space_);
    ForEachInParallel({lane_count, parallelism_.solo_nanos}, sliding_.size(),
                      [&](Worker& worker, size_t index) { lanes_[worker.index()].Plan(*sliding_[index]); });
  }

  void UpdateReferences(RootSet& roots) {
    // A root may be shown twice, and updating is not idempotent, so all are read before any is written.
    std::vector<std::pair<RefSlot*, RawRef>> moved;
    roots.VisitAll([&](RefSlot& root) {
      const RawRef ref = root.get().bits();
      if (PlaceOf(ref) != ref) moved.emplace_back(&root, PlaceOf(ref));
    });
    for (const auto& [root, ref] : moved) root->set(Ref::FromBits(ref));
    ForEachInParallel(parallelism_, occupied_.size(),
                      [&](Worker& /*worker*/, size_t index) { UpdateRegion(*occupied_[index]); });
  }

  void Move() {
    // A lane is one long piece of work, so the helpers are called at once if planning needed them.
    const auto used_lanes = static_cast<int>(std::ranges::count_if(lanes_, &Lane::is_used));
    ForEachInParallel({.workers = std::max(used_lanes, 1), .solo_nanos = 0}, lanes_.size(),
                      [&](Worker& /*worker*/, size_t index) { lanes_[index].Move(); });
    for (Region* region : occupied_) {
      space_.marks().Clear(space_.StartOf(*region), space_.region_bytes());
      if (!Slides(RefTo(space_.StartOf(*region)))) space_.Assign(*region, RegionKind::kOld, region->top);
    }
    for (Lane& lane : lanes_) lane.Finish();
  }

 private:
  bool Slides(RawRef ref) const { return slides_[ref >> (space_.region_shift() - kRefShift)] != 0; }

  RawRef PlaceOf(RawRef ref) const {
    if (!Slides(ref)) return ref;
    const Header header = Header::Of(AddressOf(ref));
    return header.is_forwarded() ? header.forwardee() : ref;
  }

  // In a region that stays, this also covers the dead objects with fillers.
  void UpdateRegion(Region& region) {
    const uintptr_t start = space_.StartOf(region);
    const auto update = [&](uintptr_t object, Header header) {
      ForEachRunBetween(object, header.klass(), start, space_.EndOf(region), [&](RawRef* slot, const RawRef* end) {
        for (; slot < end; ++slot) *slot = PlaceOf(*slot);
      });
    };
    if (region.humongous != 0) return update(region.humongous, Header::Of(region.humongous));

    const bool stays = !Slides(RefTo(start));
    uintptr_t top = start;
    space_.marks().ForEachMarked(start, space_.region_bytes(), [&](uintptr_t object) {
      const Header header = Header::Of(object);
      update(object, header);
      if (!stays) return;
      space_.Fill(top, object);
      top = object + BytesInPlace(object, header);
      space_.cards().RecordObject(object, top - object);
    });
    if (stays) region.top = top;
  }

  Space& space_;
  const Parallelism parallelism_;
  std::vector<uint8_t> slides_;  // By granule.
  std::vector<Region*> occupied_;
  std::vector<Region*> sliding_;  // A humongous object is here by its first region alone.
  std::vector<Lane> lanes_;
};

}  // namespace

void Compact(Space& space, RootSet& roots, std::span<const size_t> live_bytes, Packing packing,
             Parallelism parallelism) {
  Compaction compaction(space, parallelism);
  compaction.Classify(live_bytes, packing);
  compaction.Plan(packing == Packing::kTight ? 1 : parallelism.workers);
  compaction.UpdateReferences(roots);
  compaction.Move();
}

}  // namespace heddle::gc
