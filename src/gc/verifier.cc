#include "src/gc/verifier.h"

#include <algorithm>
#include <vector>

#include "src/base/format.h"

namespace heddle::gc {
namespace {

class Verifier {
 public:
  Verifier(Space& space, const RememberedSets* remembered)
      : space_(space), remembered_(remembered), reached_(space.regions().size() * space.region_bytes() + kCardBytes) {
    for (const Region& region : space.regions()) {
      if (remembered == nullptr || !remembered->IsTracked(region)) continue;
      for (const RememberedSlot slot : remembered->SlotsOf(region)) {
        if (slot.HasSalt(space.RegionAt(slot.address()).salt)) remembered_slots_.emplace_back(&region, slot.slot());
      }
    }
    std::ranges::sort(remembered_slots_);
  }

  std::string Run(RootSet& roots) {
    roots.VisitAll([&](RefSlot& root) {
      const RawRef ref = root.get().bits();
      if (const char* problem = Reach(ref)) Report("root", reinterpret_cast<uintptr_t>(&root), ref, problem);
    });
    while (!unscanned_.empty() && fault_.empty()) {
      const uintptr_t object = unscanned_.back();
      unscanned_.pop_back();
      Scan(object);
    }
    for (const Region& region : space_.regions()) {
      if (region.kind == RegionKind::kOld && region.humongous == 0 && fault_.empty()) Walk(region);
    }
    return fault_;
  }

 private:
  void Report(std::string_view place, uintptr_t slot, RawRef ref, const char* problem) {
    if (fault_.empty()) fault_ = Format("{} at {:#x} refers to {:#x}, which {}", place, slot, AddressOf(ref), problem);
  }

  // Null if an object can lie at this address.
  const char* ProblemWith(uintptr_t object) const {
    if (object < kHeapStart || object >= kHeapStart + space_.max_bytes()) return "is outside the heap";
    const Region& region = space_.RegionAt(object);
    if (!region.holds_objects() || object >= region.top) return "is free memory";
    if (region.humongous != 0 && region.humongous != object) return "is inside a humongous object";
    const Header header = Header::Of(object);
    if (header.klass_id() - kClassSpaceStart >= kClassSpaceBytes) return "has no class";
    if (header.is_forwarded() || header.is_flagged()) return "still has a collection's mark in its header";
    const size_t bytes = BytesInPlace(object, header);
    if (bytes < kHeaderBytes || (region.humongous == 0 && object + bytes > region.top)) return "has an impossible size";
    return nullptr;
  }

  const char* Reach(RawRef ref) {
    if (ref == 0) return nullptr;
    if (const char* problem = ProblemWith(AddressOf(ref))) return problem;
    if (space_.IsKnownDead(AddressOf(ref))) return "the concurrent marking has missed";
    if (reached_.TryMark(ref, /*alone=*/true)) unscanned_.push_back(AddressOf(ref));
    return nullptr;
  }

  const char* ProblemWithCard(const RawRef* slot) const {
    const uint8_t card = space_.cards().ValueAt(AddressOf(slot));
    if (card == heap::kDirtyCard && !space_.cards().IsSummaryDirty(AddressOf(slot)))
      return "is on a dirty card in a clean block";
    if (*slot == 0 || card != heap::kCleanCard) return nullptr;
    const Region& target = space_.RegionAt(AddressOf(*slot));
    if (target.is_young()) return "is young, but the slot's card is clean";
    if (remembered_ == nullptr || !remembered_->MustRemember(slot, *slot)) return nullptr;
    const bool is_remembered = std::ranges::binary_search(remembered_slots_, std::pair(&target, slot));
    return is_remembered ? nullptr : "is about to be evacuated, but the slot is not remembered";
  }

  void Scan(uintptr_t object) {
    const Klass& klass = Header::Of(object).klass();
    ForEachRunBetween(object, klass, object, UINTPTR_MAX, [&](const RawRef* slot, const RawRef* end) {
      for (; slot < end; ++slot) {
        const char* problem = Reach(*slot);
        if (problem == nullptr) problem = ProblemWithCard(slot);
        if (problem == nullptr) continue;
        const std::string_view name = klass.name == nullptr ? "an object" : klass.name->view();
        Report(Format("offset {} of {}", AddressOf(slot) - object, name), AddressOf(slot), *slot, problem);
      }
    });
  }

  void Walk(const Region& region) {
    for (uintptr_t object = space_.StartOf(region); object < region.top;) {
      const Header header = Header::Of(object);
      const char* problem = header.is_filler() && header.lock_word() != 0 ? nullptr : ProblemWith(object);
      const uintptr_t end = problem == nullptr ? object + BytesInPlace(object, header) : object;
      for (uintptr_t card = AlignUp(object, kCardBytes); card < end; card += kCardBytes) {
        if (space_.cards().ObjectCovering(card) != object) problem = "is not recorded for its cards";
      }
      if (problem != nullptr) return Report("the old region", space_.StartOf(region), RefTo(object), problem);
      object = end;
    }
  }

  Space& space_;
  const RememberedSets* remembered_;
  std::vector<std::pair<const Region*, const RawRef*>> remembered_slots_;
  MarkBitmap reached_;
  std::vector<uintptr_t> unscanned_;
  std::string fault_;
};

}  // namespace

std::string FindHeapFault(Space& space, RootSet& roots, const RememberedSets* remembered) {
  return Verifier(space, remembered).Run(roots);
}

}  // namespace heddle::gc
