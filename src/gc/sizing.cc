#include "src/gc/sizing.h"

#include <algorithm>
#include <cmath>

#include "src/base/bits.h"

namespace heddle::gc {
namespace {

// Small enough to stay in the last-level cache, which is where a program with few survivors runs fastest.
constexpr size_t kSmallestEden = 16 * kMiB;
// Filling 16 MiB took about 0.7 ms longer outside the cache than in it, so a pause below this is the cheaper price.
constexpr double kCheapPauseMillis = 0.5;
// Touching new memory took up to 1 ms for each MiB on a virtual machine, so only long pauses justify much of it.
constexpr size_t kGrowthPerPauseMilli = 16 * kMiB;
constexpr double kLargestEdenFraction = 0.6;
// The part of the time that young pauses may take at kGoalEden. A larger eden must save more to be worth its memory.
constexpr double kPauseShareGoal = 0.02;
constexpr size_t kGoalEden = 64 * kMiB;
constexpr uint32_t kFirstTenuringAge = 4;
// If more of the survivors than this survive again, copying them back and forth is wasted.
constexpr double kLongLivedFraction = 0.7;
// And if this many do, only a sample of them is copied twice.
constexpr double kImmortalFraction = 0.9;
// Below this the fixed costs of a pause outweigh what a smaller eden saves.
constexpr size_t kSmallestLimitedEden = 4 * kMiB;
constexpr size_t kDefaultSurvivorRatio = 4;
// The old generation is not collected before it has this size, or this multiple of what was live the last time.
constexpr size_t kSmallestOccupancyLimit = 256 * kMiB;
constexpr size_t kOccupancyPerLiveByte = 3;
// The heap counts as full when only this part is free. So OutOfMemoryError comes before the collector thrashes, and
// there is memory left to handle it with.
constexpr size_t kReserveDivisor = 64;

double Ratio(size_t part, size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

size_t Scaled(size_t bytes, double factor) { return static_cast<size_t>(static_cast<double>(bytes) * factor); }

size_t ClampEden(size_t bytes, const HeapLimits& limits) {
  const size_t largest = limits.new_ratio == 0 ? Scaled(limits.max_bytes, kLargestEdenFraction)
                                               : limits.max_bytes / (limits.new_ratio + 1);
  return std::min(std::max(bytes, kSmallestEden), largest);
}

size_t OccupancyLimit(size_t live_bytes, const HeapLimits& limits) {
  return std::max({limits.initial_bytes, kSmallestOccupancyLimit, live_bytes * kOccupancyPerLiveByte});
}

}  // namespace

Sizing::Sizing(const HeapLimits& limits)
    : limits_(limits),
      eden_bytes_(limits.young_bytes != 0 ? limits.young_bytes : ClampEden(0, limits)),
      occupancy_limit_(OccupancyLimit(0, limits)),
      free_after_full_(limits.max_bytes),
      tenuring_age_(std::min(kFirstTenuringAge, limits.max_tenuring_age)) {}

void Sizing::AfterYoung(const EvacuationResult& result, double pause_millis, double running_millis) {
  // Quick to rise and slow to fall: too little room for the copies costs a full collection.
  const double survival = Ratio(result.copied_bytes, result.collected_bytes);
  survival_ = std::max(survival, (survival + survival_) / 2);
  AdaptTenuring(result);
  survivor_bytes_ = result.survivor_bytes;
  if (limits_.young_bytes == 0) {
    AdaptEden(pause_millis, running_millis);
  } else {
    eden_bytes_ = limits_.young_bytes - std::min(survivor_bytes_, limits_.young_bytes);
  }
}

void Sizing::AdaptEden(double pause_millis, double running_millis) {
  // Two pauses must agree, so that one that was held up changes nothing.
  const double shorter = std::min(pause_millis, last_pause_millis_);
  const double longer = std::max(pause_millis, last_pause_millis_);
  last_pause_millis_ = pause_millis;
  const double share = kPauseShareGoal * std::sqrt(std::max(1.0, Ratio(eden_bytes_, kGoalEden)));
  const double goal_millis = share * (running_millis + pause_millis);

  size_t wanted = eden_bytes_;
  if (longer < kCheapPauseMillis) {
    wanted = kSmallestEden;
  } else if (shorter > std::max(goal_millis, kCheapPauseMillis)) {
    const size_t needed = Scaled(eden_bytes_, std::clamp(shorter / goal_millis, 1.25, 4.0));
    wanted = std::min(needed, eden_bytes_ + Scaled(kGrowthPerPauseMilli, shorter));
  } else if (longer < goal_millis / 4) {
    wanted = Scaled(eden_bytes_, 0.8);
  }
  eden_bytes_ = ClampEden(wanted, limits_);
}

void Sizing::AdaptTenuring(const EvacuationResult& result) {
  if (survivor_bytes_ == 0) return;
  const double resurvival = std::min(1.0, Ratio(result.survived_again_bytes, survivor_bytes_));
  resurvival_ += (resurvival - resurvival_) / 4;
  const bool long_lived = resurvival > kLongLivedFraction;
  tenuring_age_ = std::min(long_lived ? std::max(tenuring_age_ / 2, 1U) : tenuring_age_ + 1, limits_.max_tenuring_age);
}

bool Sizing::survivors_live_long() const { return resurvival_ > kLongLivedFraction; }

void Sizing::AfterMarking(size_t live_bytes) {
  live_bytes_ = live_bytes;
  occupancy_limit_ = OccupancyLimit(live_bytes, limits_);
}

void Sizing::LimitEden(size_t bytes) {
  if (limits_.young_bytes == 0) eden_limit_ = std::max(bytes, kSmallestLimitedEden);
}

void Sizing::ShrinkEden() {
  if (limits_.young_bytes == 0) eden_bytes_ = std::min(eden_bytes_, kGoalEden);
}

size_t Sizing::KeptBytes(size_t committed_bytes) const {
  // A heap overshoots its limit while it is marked, and giving that back would only cost page faults in the next cycle.
  const size_t wanted = occupancy_limit_ + (2 * eden_bytes());
  return committed_bytes > wanted / 2 * 3 ? wanted : SIZE_MAX;
}

void Sizing::AfterFull(size_t free_bytes) {
  AfterMarking(limits_.max_bytes - free_bytes);
  free_after_full_ = free_bytes;
  survivor_bytes_ = 0;
}

size_t Sizing::EdenBudget(size_t free_bytes) const {
  const size_t reserve = AlignUp(limits_.max_bytes / kReserveDivisor, region_bytes());
  if (free_bytes <= reserve) return 0;
  const size_t usable = free_bytes - std::min(free_bytes, reserve + survivor_bytes_);
  const double room_for_copies = std::min(1.0, (2 * survival_) + 0.1);
  const size_t budget = std::min(eden_bytes(), Scaled(usable, 1 / (1 + room_for_copies)));
  return std::max(AlignDown(budget, region_bytes()), region_bytes());
}

EvacuationLimits Sizing::evacuation_limits() const {
  const size_t young_bytes = limits_.young_bytes != 0 ? limits_.young_bytes : eden_bytes();
  const size_t ratio = limits_.survivor_ratio != 0 ? limits_.survivor_ratio : kDefaultSurvivorRatio;
  const bool samples = resurvival_ > kImmortalFraction && tenuring_age_ <= 1;
  return {.tenuring_age = tenuring_age_,
          .survivor_bytes = samples ? region_bytes() : AlignUp(young_bytes / ratio, region_bytes()),
          .largest_survivor = limits_.largest_survivor != 0 ? limits_.largest_survivor : SIZE_MAX};
}

bool Sizing::IsFullCollectionDue(size_t free_bytes) const {
  return limits_.max_bytes - free_bytes > occupancy_limit() ||
         free_bytes < std::min(limits_.max_bytes / 10, free_after_full_ / 2);
}

}  // namespace heddle::gc
