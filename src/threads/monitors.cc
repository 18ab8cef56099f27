// The states of a lock word, and the ways between them.
//
//   unlocked <-> thin          by one CAS, and back by a plain store
//   unlocked  -> biased        when one thread has locked the object kStreakForBias times in a row
//   biased    -> unlocked      revoked while it is not held; it is never biased again
//   any       -> fat           on contention, on wait, or when the count is full
//   fat       -> unlocked      deflated while idle, when the world is stopped
//
// One rule makes the plain stores safe: a thin or a biased word is written only by its owner, or by a handshake with
// its owner. There is no safepoint between the owner's load and its store, so a handshake never splits them. A
// contender for either state thus pays for all the ordering, once, and the owner's exit has no fence and nothing to
// check. Letting the contender sleep beside a thin word was rejected: it needs a second protocol and a load in every
// exit, and the object has to be inflated afterwards anyway.
//
// A handshake finds its target by the owner index, which may have passed to a new thread since. That thread is then
// the owner in every sense, so the rule still holds.
//
// test/threads/monitors_test.cc has the tests.
#include "src/threads/monitors.h"

#include "src/base/check.h"
#include "src/base/flags.h"
#include "src/object/header.h"
#include "src/object/klass.h"
#include "src/threads/fat_monitor.h"
#include "src/threads/futex.h"
#include "src/threads/java_thread.h"
#include "src/threads/lock_word.h"
#include "src/threads/monitor_table.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"

namespace heddle {
namespace {

// An object that is only filled and handed over is seldom locked this often.
constexpr uint32_t kStreakForBias = 6;
static_assert(kStreakForBias < LockWord::kNeverBias);
// A revocation costs as much as a few hundred thin locks. After this many, a class's objects are no longer biased.
constexpr uint32_t kMostRevocations = 64;
// Looks at a thin word, one pause apart, before asking its owner for a handshake.
constexpr int kThinSpins = 64;
// Under -XX:+StressLocks, one entry in this many stops the world to deflate.
constexpr uint64_t kStressDeflationPeriod = 4096;

struct LockPolicy {
  bool may_bias = true;
  bool may_be_thin = true;
  bool locks_at_once = true;  // Whether TryEnterMonitor may take an unlocked word.
};

constinit LockPolicy policy;

// The inlined biased paths emit no events.
bool MayBias() { return policy.may_bias && sync_observer == nullptr; }

bool MayBias(Ref object) {
  return MayBias() && KlassOf(object)->revocations.load(std::memory_order_relaxed) < kMostRevocations;
}

LockWord Locked(LockWord unlocked, uint32_t me, Ref object) {
  if (unlocked.streak() == LockWord::kNeverBias) return LockWord::Thin(me, LockWord::kNeverBias);
  if (unlocked.owner() != me) return LockWord::Thin(me, 1);
  if (unlocked.streak() < kStreakForBias) return LockWord::Thin(me, unlocked.streak() + 1);
  return MayBias(object) ? LockWord::Biased(me).Entered() : LockWord::Thin(me, LockWord::kNeverBias);
}

[[gnu::always_inline]] inline bool TryLock(Thread& self, Ref object, LockWord word) {
  const uint32_t me = OwnerIndex(self);
  if (word.state() == LockWord::kUnlocked) {
    return policy.locks_at_once && Locked(word, me, object).TryReplace(object, word);
  }
  if (word.state() == LockWord::kFat) return MonitorOf(word).TryEnter(me);
  if (word.owner() != me || word.is_full()) return false;
  word.Entered().StoreIn(object);
  return true;
}

[[gnu::always_inline]] inline bool IsHeld(const Thread& self, LockWord word) {
  const uint32_t me = OwnerIndex(self);
  return word.state() == LockWord::kFat ? MonitorOf(word).IsOwnedBy(me) : word.owner() == me && word.holds() != 0;
}

[[gnu::always_inline]] inline void Unlock(Ref object, LockWord word) {
  if (word.state() == LockWord::kFat) return MonitorOf(word).Exit();
  word.Exited().StoreIn(object);
}

FatMonitor& InflateHeld(Ref object) {
  const LockWord word = LockWord::Of(object);
  if (word.state() != LockWord::kFat) HEDDLE_CHECK(TryInflate(object, word));
  return MonitorOf(LockWord::Of(object));
}

// Takes a thin or a biased word away from `owner`, unless that thread has let go of it by then.
void Revoke(Thread& self, Handle object, uint32_t owner) {
  Handshake(self, JavaThread::WithIndex(owner), [&](Thread* /*carrier*/) {
    const LockWord word = LockWord::Of(*object);
    if (word.state() == LockWord::kUnlocked || word.state() == LockWord::kFat || word.owner() != owner) return;
    if (word.state() == LockWord::kBiased) KlassOf(*object)->revocations.fetch_add(1, std::memory_order_relaxed);
    if (word.holds() == 0) {
      LockWord::Unlocked(LockWord::kNeverBias).StoreIn(*object);
    } else {
      InflateHeld(*object);
    }
  });
}

void DeflateNow(Thread& self) { const StopTheWorld stop(self); }

uint64_t NextRandom() {
  static constinit std::atomic<uint64_t> counter = 0;
  // Multiplying by the golden ratio and folding scatters a counter well enough for a stress test.
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  const uint64_t mixed = counter.fetch_add(kGolden, std::memory_order_relaxed);
  return ((mixed ^ (mixed >> 31)) * kGolden) >> 32;
}

// Under -XX:+StressLocks an unlocked word goes to any state that the policy allows. False if it is not held after.
bool TryLockAtRandom(Thread& self, Ref object, LockWord unlocked) {
  const uint64_t choice = NextRandom() % 8;
  const uint32_t me = OwnerIndex(self);
  if (choice == 0) {
    TryInflate(object, unlocked);
    return false;
  }
  const bool biases = choice % 2 == 1 && MayBias();
  return (biases ? LockWord::Biased(me).Entered() : LockWord::Thin(me, 1)).TryReplace(object, unlocked);
}

void LockSlowly(Thread& self, Handle object) {
  if (IsDeflationDue() || (flags::StressLocks && NextRandom() % kStressDeflationPeriod == 0)) DeflateNow(self);
  // An object that was seen contended is inflated even if it has come free: thin, it would change cores all the time.
  for (int contended_looks = 0;;) {
    const LockWord word = LockWord::Of(*object);
    if (word.state() == LockWord::kUnlocked) {
      if (contended_looks != 0 || !policy.may_be_thin) {
        TryInflate(*object, word);
      } else if (flags::StressLocks ? TryLockAtRandom(self, *object, word) : TryLock(self, *object, word)) {
        return;
      }
    } else if (TryLock(self, *object, word)) {
      return;
    } else if (word.state() == LockWord::kFat) {
      return MonitorOf(word).EnterContended(self);
    } else if (word.owner() == OwnerIndex(self)) {
      InflateHeld(*object);
    } else if (word.state() == LockWord::kThin && ++contended_looks < kThinSpins && scheduler->MaySpin()) {
      Pause();
    } else {
      Revoke(self, object, word.owner());
    }
  }
}

bool Notify(Thread& self, Ref object, bool all) {
  const LockWord word = LockWord::Of(object);
  if (!IsHeld(self, word)) return false;
  EmitSyncEvent(self, SyncEvent::kNotify, object);
  if (word.state() == LockWord::kFat) MonitorOf(word).Notify(self, all);
  return true;
}

}  // namespace

void ChooseLockPolicy() {
  policy.may_bias = flags::LockPolicy == "biased";
  policy.may_be_thin = policy.may_bias || flags::LockPolicy == "thin";
  policy.locks_at_once = policy.may_be_thin && !flags::StressLocks;
  HEDDLE_CHECK(policy.may_be_thin || flags::LockPolicy == "fat");
}

// The Try functions leave events to the full ones, so that they call nothing on their common paths.
bool TryEnterMonitor(Thread& self, Ref object) {
  return sync_observer == nullptr && TryLock(self, object, LockWord::Of(object));
}

bool TryExitMonitor(Thread& self, Ref object) {
  const LockWord word = LockWord::Of(object);
  if (sync_observer != nullptr || !IsHeld(self, word)) return false;
  Unlock(object, word);
  return true;
}

void EnterMonitor(Thread& self, Handle object) {
  InvalidateRefs();
  if (!TryLock(self, *object, LockWord::Of(*object))) LockSlowly(self, object);
  EmitSyncEvent(self, SyncEvent::kLock, *object);
}

bool ExitMonitor(Thread& self, Ref object) {
  const LockWord word = LockWord::Of(object);
  if (!IsHeld(self, word)) return false;
  EmitSyncEvent(self, SyncEvent::kUnlock, object);
  Unlock(object, word);
  return true;
}

bool HoldsMonitor(Thread& self, Ref object) { return IsHeld(self, LockWord::Of(object)); }

WaitResult WaitOnMonitor(Thread& self, Handle object, int64_t deadline) {
  InvalidateRefs();
  if (!HoldsMonitor(self, *object)) return WaitResult::kNotOwner;
  if (TakeInterrupt(self)) return WaitResult::kInterrupted;
  if (IsDeflationDue()) DeflateNow(self);
  EmitSyncEvent(self, SyncEvent::kWait, *object);
  const bool notified = InflateHeld(*object).Wait(self, deadline);
  EmitSyncEvent(self, SyncEvent::kLock, *object);
  // A thread that was both notified and interrupted returns normally, and the interrupt stays pending (JLS 17.2.4).
  return !notified && TakeInterrupt(self) ? WaitResult::kInterrupted : WaitResult::kReturned;
}

bool NotifyMonitor(Thread& self, Ref object) { return Notify(self, object, false); }
bool NotifyAllOnMonitor(Thread& self, Ref object) { return Notify(self, object, true); }

}  // namespace heddle
