#pragma once

#include <atomic>
#include <cstdint>

#include "src/base/bits.h"
#include "src/object/header.h"
#include "src/object/ref.h"
#include "src/threads/monitors.h"

namespace heddle {

// The first word of an object.
//
//   unlocked  | last owner : 22 | streak : 3 | 00 |      0 : 5 |
//   thin      |      owner : 22 | streak : 3 | 01 | holds-1 : 5 |
//   biased    |      owner : 22 |      0 : 3 | 10 |   holds : 5 |
//   fat       |          monitor : 25        | 11 |      0 : 5 |
//
// The streak counts how often in a row one thread has locked the object. kNeverBias there is final.
class LockWord {
  using Count = BitField<0, 5>;
  using StateField = Count::Next<2>;
  using Streak = StateField::Next<3>;
  using Owner = Streak::Next<22>;
  using MonitorIndex = StateField::Next<25>;
  static_assert(Count::kMax == kMostBiasedHolds);

 public:
  enum State : uint32_t { kUnlocked, kThin, kBiased, kFat };

  static constexpr uint32_t kLargestOwner = Owner::kMax;
  static constexpr uint32_t kNeverBias = Streak::kMax;

  constexpr explicit LockWord(uint32_t bits) : bits_(bits) {}

  static constexpr LockWord Unlocked(uint32_t streak) { return LockWord(Streak::Encode(streak)); }
  // Held once.
  static constexpr LockWord Thin(uint32_t owner, uint32_t streak) {
    return LockWord(Owner::Encode(owner) | Streak::Encode(streak) | StateField::Encode(kThin));
  }
  // Not held.
  static constexpr LockWord Biased(uint32_t owner) {
    return LockWord(Owner::Encode(owner) | StateField::Encode(kBiased));
  }
  static constexpr LockWord Fat(uint32_t monitor) {
    return LockWord(MonitorIndex::Encode(monitor) | StateField::Encode(kFat));
  }

  constexpr uint32_t bits() const { return bits_; }
  constexpr State state() const { return static_cast<State>(StateField::Decode(bits_)); }
  constexpr uint32_t monitor() const { return MonitorIndex::Decode(bits_); }

  // Not for a fat word.
  constexpr uint32_t owner() const { return Owner::Decode(bits_); }
  constexpr uint32_t streak() const { return Streak::Decode(bits_); }
  constexpr uint32_t holds() const { return Count::Decode(bits_) + (state() == kThin ? 1 : 0); }
  constexpr bool is_full() const { return Count::Decode(bits_) == Count::kMax; }
  // For a thin or a biased word.
  constexpr LockWord Entered() const { return LockWord(bits_ + 1); }
  constexpr LockWord Exited() const {
    return LockWord(Count::Decode(bits_) == 0 ? StateField::Update(bits_, kUnlocked) : bits_ - 1);
  }

  static LockWord Of(Ref object) { return LockWord(CellOf(object).load(std::memory_order_acquire)); }
  void StoreIn(Ref object) const { CellOf(object).store(bits_, std::memory_order_release); }
  bool TryReplace(Ref object, LockWord expected) const {
    return CellOf(object).compare_exchange_strong(expected.bits_, bits_, std::memory_order_acq_rel);
  }

 private:
  static std::atomic<uint32_t>& CellOf(Ref object) { return *object.At<std::atomic<uint32_t>>(kLockWordOffset); }

  uint32_t bits_;
};

// How lock words name the Java thread that `self` carries.
inline uint32_t OwnerIndex(const Thread& self) { return LockWord(self.bias_word).owner(); }

}  // namespace heddle
