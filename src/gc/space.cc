#include "src/gc/space.h"

#include <emmintrin.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace heddle::gc {
namespace {

// A range this long would push all else out of the cache. Stores that bypass the cache zeroed it three times as fast.
constexpr size_t kStreamedZeroingBytes = 4 * kMiB;

// A range that is long enough to be streamed starts on a region.
void ZeroRange(uintptr_t start, uintptr_t end) {
  if (end - start >= kStreamedZeroingBytes) {
    for (; end - start >= sizeof(__m128i); start += sizeof(__m128i)) {
      _mm_stream_si128(FieldAt<__m128i>(start, 0), _mm_setzero_si128());
    }
    _mm_sfence();  // Streamed stores are not ordered before the store that publishes the object.
  }
  std::memset(FieldAt<void>(start, 0), 0, end - start);
}

}  // namespace

Space::Space(size_t bytes, int region_shift)
    : region_shift_(region_shift),
      region_count_(bytes >> region_shift),
      memory_(kHeapStart, bytes, Mapping::Pages::kHuge),
      regions_(region_count_),
      cards_(bytes),
      marks_(bytes),
      free_count_(region_count_) {}

bool Space::is_mapped() const {
  return memory_.data() != nullptr && regions_.data() != nullptr && cards_.is_mapped() && marks_.is_mapped();
}

size_t Space::UsedBytes() {
  MutexLock lock(mutex_);
  size_t used = 0;
  for (const Region& region : regions()) {
    if (region.holds_objects()) used += region.top - StartOf(region);
  }
  return used - hole_bytes();
}

size_t Space::EdenBytes() const {
  const auto is_eden = [](const Region& region) { return region.kind == RegionKind::kEden && region.humongous == 0; };
  return std::ranges::count_if(regions(), is_eden) << region_shift_;
}

void Space::AssignLocked(Region& region, RegionKind kind, uintptr_t top) {
  if (region.kind == RegionKind::kFree) {
    free_count_.fetch_sub(1, std::memory_order_relaxed);
    if (!region.is_dirty) committed_count_.fetch_add(1, std::memory_order_relaxed);
  }
  if (IndexOf(region) >= regions().size()) extent_.store(IndexOf(region) + 1, std::memory_order_relaxed);
  region.kind = kind;
  region.top = top;
  cards_.Paint(StartOf(region), region_bytes(), region.is_young() ? heap::kYoungCard : heap::kCleanCard);
}

void Space::Assign(Region& region, RegionKind kind, uintptr_t top) {
  MutexLock lock(mutex_);
  AssignLocked(region, kind, top);
}

// Searches from `lowest` on, which it moves up to a free region.
Region* Space::TakeFreeRun(size_t count, RegionKind kind, size_t& lowest) {
  while (lowest < region_count_ && regions_[lowest].kind != RegionKind::kFree) ++lowest;
  size_t length = 0;
  for (size_t index = lowest; index < region_count_; ++index) {
    length = regions_[index].kind == RegionKind::kFree ? length + 1 : 0;
    if (length < count) continue;
    const std::span<Region> run(&regions_[index + 1 - count], count);
    for (Region& region : run) {
      region.salt = ++last_salt_;
      AssignLocked(region, kind, kind == RegionKind::kEden ? EndOf(region) : StartOf(region));
    }
    return run.data();
  }
  return nullptr;
}

Region* Space::Acquire(RegionKind kind) {
  MutexLock lock(mutex_);
  Region* region = kind == RegionKind::kEden ? TakeFreeRun(1, kind, lowest_for_eden_) : nullptr;
  return region != nullptr ? region : TakeFreeRun(1, kind, lowest_free_);
}

Region* Space::AcquireForPromotion() {
  MutexLock lock(mutex_);
  if (promotion_offers_.empty()) return TakeFreeRun(1, RegionKind::kOld, lowest_free_);
  Region* region = promotion_offers_.back();
  promotion_offers_.pop_back();
  return region;
}

void Space::SetAsideForCopies(size_t bytes) {
  MutexLock lock(mutex_);
  size_t index = lowest_free_;
  for (size_t kept = 0; kept < bytes && index < region_count_; ++index) {
    if (regions_[index].kind == RegionKind::kFree) kept += region_bytes();
  }
  lowest_for_eden_ = index;
}

void Space::OfferHoles(Region& region, HoleList holes) {
  if (holes.empty()) return;
  MutexLock lock(mutex_);
  region.holes = holes;
  hole_bytes_.fetch_add(holes.bytes, std::memory_order_relaxed);
  lowest_with_holes_ = std::min(lowest_with_holes_, IndexOf(region));
}

HoleList Space::WithdrawHolesLocked(Region& region) {
  hole_bytes_.fetch_sub(region.holes.bytes, std::memory_order_relaxed);
  return std::exchange(region.holes, {});
}

HoleList Space::TakeHoles() {
  MutexLock lock(mutex_);
  for (; lowest_with_holes_ < regions().size(); ++lowest_with_holes_) {
    if (!regions_[lowest_with_holes_].holes.empty()) return WithdrawHolesLocked(regions_[lowest_with_holes_]);
  }
  return {};
}

void Space::WithdrawHoles(Region& region) {
  MutexLock lock(mutex_);
  WithdrawHolesLocked(region);
}

bool Space::UncommitOneBeyond(size_t kept_bytes) {
  MutexLock lock(mutex_);
  for (size_t index = regions().size(); committed_bytes() > kept_bytes && index-- > 0;) {
    Region& region = regions_[index];
    if (region.kind != RegionKind::kFree || !region.is_dirty) continue;
    if (madvise(FieldAt<void>(StartOf(region), 0), region_bytes(), MADV_DONTNEED) != 0) return false;
    region.is_dirty = false;
    committed_count_.fetch_sub(1, std::memory_order_relaxed);
    return true;
  }
  return false;
}

uintptr_t Space::ReserveHumongous(size_t bytes) {
  MutexLock lock(mutex_);
  const Region* first = TakeFreeRun(RegionsFor(bytes), RegionKind::kReserved, lowest_free_);
  return first == nullptr ? 0 : StartOf(*first);
}

void Space::PublishHumongous(uintptr_t object, size_t bytes) { AssignHumongous(object, bytes, RegionKind::kEden); }

void Space::AssignHumongous(uintptr_t object, size_t body_bytes, RegionKind kind) {
  MutexLock lock(mutex_);
  for (Region& region : std::span(&RegionAt(object), RegionsFor(body_bytes))) {
    region.humongous = object;
    AssignLocked(region, kind, std::min(EndOf(region), object + body_bytes + kHashBytes));
  }
}

void Space::Zero(uintptr_t start, size_t bytes) const {
  const uintptr_t end = start + bytes;
  while (start < end) {
    const bool is_dirty = RegionAt(start).is_dirty;
    uintptr_t stop = start;
    while (stop < end && RegionAt(stop).is_dirty == is_dirty) stop = std::min(end, EndOf(RegionAt(stop)));
    if (is_dirty) ZeroRange(start, stop);
    start = stop;
  }
}

void Space::Release(Region& region) {
  MutexLock lock(mutex_);
  if (region.kind == RegionKind::kFree) return;
  if (region.kind == RegionKind::kOld) std::erase(promotion_offers_, &region);
  WithdrawHolesLocked(region);
  region.kind = RegionKind::kFree;
  region.snapshot_top = 0;
  region.humongous = 0;
  region.age = 0;
  region.is_dirty = true;
  free_count_.fetch_add(1, std::memory_order_relaxed);
  lowest_free_ = std::min(lowest_free_, IndexOf(region));
}

void Space::OfferForPromotion(Region& region) {
  const uintptr_t edge = AlignUp(region.top, kCardBytes);
  Fill(region.top, edge);
  region.top = edge;
  MutexLock lock(mutex_);
  if (edge < EndOf(region)) promotion_offers_.push_back(&region);
}

bool Space::IsOfferedForPromotion(const Region& region) {
  MutexLock lock(mutex_);
  return std::ranges::contains(promotion_offers_, &region);
}

void Space::WithdrawPromotionOffers() {
  MutexLock lock(mutex_);
  for (Region& region : regions()) WithdrawHolesLocked(region);
  promotion_offers_.clear();
}

void Space::Fill(uintptr_t start, uintptr_t end) {
  if (start == end) return;
  Header::Filler(end - start).StoreIn(start);
  cards_.RecordObject(start, end - start);
}

int32_t Space::IdentityHash(uintptr_t object) const {
  const Ref ref = Ref::FromAddress(object);
  const uint32_t word = ClassWordOf(ref);
  const auto state = static_cast<HashState>(ClassWord::Hash::Decode(word));
  if (state == HashState::kAppended) return *FieldAt<int32_t>(object, BodyBytes(object, *KlassOf(ref)));
  if (state == HashState::kUnhashed) {
    // Between collections this is the only write to a class word, and racing threads all write the same.
    const uint32_t hashed = ClassWord::Hash::Update(word, static_cast<uint32_t>(HashState::kByAddress));
    __atomic_store_n(FieldAt<uint32_t>(object, kClassWordOffset), hashed, __ATOMIC_RELAXED);
  }
  return HashOfAddress(object);
}

int32_t Space::HashOfAddress(uintptr_t object) const {
  // Each multiplication carries low bits upwards and each shift brings high bits down, so all reach the top 31.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t mixed = (uint64_t{RegionAt(object).salt} << 32) | RefTo(object);
  for (int round = 0; round < 3; ++round) mixed = (mixed ^ (mixed >> 29)) * kGoldenRatio;
  return std::max(static_cast<int32_t>(mixed >> 33), 1);
}

}  // namespace heddle::gc
