#include "src/gc/pacing.h"

#include <algorithm>

#include "src/base/bits.h"

namespace heddle::gc {
namespace {

// A root from the old generation is a cache miss or two, which takes as long as copying this much.
constexpr size_t kWorkPerSlot = 128;
constexpr size_t kWorkPerCard = 768;
// Without it a pause that has next to nothing to do would seem to work slowly.
constexpr size_t kWorkPerPause = 256 * kKiB;
constexpr double kNewestWeight = 0.3;

// In a nearly full heap a cycle waits for this part of the free space to fill, or for this multiple of the last one's
// time.
constexpr size_t kGrowthDivisor = 8;
constexpr int64_t kRestPerCycleTime = 8;
// Mutators are slowed once a cycle has only this part of its room left. A thread can fill a MiB in about 0.1 ms.
constexpr size_t kLowRoomDivisor = 3;
constexpr double kFirstDelayNanos = 100'000;
constexpr double kLongestDelayNanos = 4'000'000;

// A pause that was held up moves the average only a little.
double Blend(double average, double sample) {
  return average == 0 ? sample : average + (kNewestWeight * (std::min(sample, 3 * average) - average));
}

double WorkForOld(size_t bytes, size_t slots) { return static_cast<double>(bytes + (slots * kWorkPerSlot)); }

}  // namespace

void PauseModel::Record(const EvacuationResult& result, double pause_millis) {
  last_young_copied_bytes_ = result.copied_bytes;
  const auto young_work =
      static_cast<double>(kWorkPerPause + result.copied_bytes + (result.dirty_cards * kWorkPerCard));
  const double work = young_work + WorkForOld(result.old_copied_bytes, result.remembered_slots);
  millis_per_work_ = Blend(millis_per_work_, pause_millis / work);
  if (result.collected_bytes == 0) return;
  // Quick to rise, since survival changes abruptly when a program starts to build something.
  const double per_byte = young_work / static_cast<double>(result.collected_bytes);
  work_per_eden_byte_ = std::max(per_byte, Blend(work_per_eden_byte_, per_byte));
}

double PauseModel::MillisForEden(size_t eden_bytes) const {
  return static_cast<double>(eden_bytes) * work_per_eden_byte_ * millis_per_work_;
}

size_t PauseModel::EdenFor(double millis) const {
  return MillisForEden(kLargestHeap) <= millis ? kLargestHeap : static_cast<size_t>(millis / MillisForEden(1));
}

double PauseModel::MillisForOldRegion(size_t live_bytes, size_t remembered_slots) const {
  return WorkForOld(live_bytes, remembered_slots) * millis_per_work_;
}

Pacer::Pacer(size_t max_bytes, int initiating_percent)
    : max_bytes_(max_bytes), initiating_percent_(initiating_percent), headroom_bytes_(max_bytes / 4) {}

bool Pacer::IsCycleDue(const Occupancy& now) {
  if (initiating_percent_ >= 0) return now.used_bytes >= max_bytes_ / 100 * initiating_percent_;
  if (now.used_bytes > now.limit_bytes) return true;
  least_used_since_cycle_ = std::min(least_used_since_cycle_, now.used_bytes);
  if (now.used_bytes + std::min(now.eden_bytes, max_bytes_ / 8) + headroom_bytes_ < max_bytes_) return false;
  return now.nanos >= rested_nanos_ ||
         now.used_bytes - least_used_since_cycle_ >= (max_bytes_ - least_used_since_cycle_) / kGrowthDivisor;
}

void Pacer::OnCycleStart(const Occupancy& now) {
  start_ = now;
  most_used_in_cycle_ = now.used_bytes;
}

size_t Pacer::Room(const Occupancy& now) const {
  return max_bytes_ - std::min(max_bytes_, now.used_bytes + (max_bytes_ / 32));
}

int64_t Pacer::DelayNanosPerMiB(const Occupancy& now) {
  most_used_in_cycle_ = std::max(most_used_in_cycle_, now.used_bytes);
  const size_t low_room = std::min(Room(start_), headroom_bytes_ + start_.eden_bytes) / kLowRoomDivisor;
  if (Room(now) > low_room) return 0;
  const double shortage = static_cast<double>(low_room + 1) / static_cast<double>(Room(now) + 1);
  return static_cast<int64_t>(std::min(kFirstDelayNanos * shortage * shortage, kLongestDelayNanos));
}

void Pacer::OnCycleEnd(int64_t nanos) {
  const size_t needed = 2 * (most_used_in_cycle_ - start_.used_bytes);
  headroom_bytes_ = std::clamp(std::max(needed, (needed + headroom_bytes_) / 2), max_bytes_ / 10, max_bytes_ / 3);
  least_used_since_cycle_ = max_bytes_;
  rested_nanos_ = nanos + (kRestPerCycleTime * (nanos - start_.nanos));
}

}  // namespace heddle::gc
