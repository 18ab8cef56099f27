#include "src/threads/monitors.h"

#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <tuple>
#include <vector>

#include "src/object/roots.h"
#include "src/threads/lock_word.h"
#include "src/threads/monitor_table.h"
#include "src/threads/parking.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"
#include "test/threads/fake_vm.h"

namespace heddle {
namespace {

using fake::Await;
using fake::AwaitStatus;
using fake::Fields;
using fake::NewObject;
using fake::RunThreads;

LockWord::State StateOf(Handle object) { return LockWord::Of(*object).state(); }

void LockOften(Thread& self, Handle object) {
  for (int i = 0; i < 10; ++i) const MonitorLocker lock(self, object);
}

// What compiled code does, as monitors.h documents it.
void CompiledEnter(Thread& self, Handle object) {
  const uint32_t word = LockWord::Of(*object).bits();
  if (word - self.bias_word < kMostBiasedHolds) return LockWord(word + 1).StoreIn(*object);
  if (!TryEnterMonitor(self, *object)) EnterMonitor(self, object);
}

bool CompiledExit(Thread& self, Handle object) {
  const uint32_t word = LockWord::Of(*object).bits();
  if (word - self.bias_word - 1 >= kMostBiasedHolds) return TryExitMonitor(self, *object) || ExitMonitor(self, *object);
  LockWord(word - 1).StoreIn(*object);
  return true;
}

class EveryPolicy : public testing::TestWithParam<std::tuple<const char*, bool>> {
  void SetUp() override { fake::Configure(std::get<0>(GetParam()), std::get<1>(GetParam())); }
};

INSTANTIATE_TEST_SUITE_P(Monitors, EveryPolicy,
                         testing::Combine(testing::Values("biased", "thin", "fat"), testing::Bool()));

TEST_P(EveryPolicy, CountsHoldsBeyondTheLockWord) {
  RunThreads(1, [](Thread& self, int) {
    for (const bool learned : {false, true}) {
      const Handle object = NewObject();
      if (learned) LockOften(self, object);
      for (int i = 0; i < 100; ++i) CompiledEnter(self, object);
      for (int i = 0; i < 100; ++i) {
        EXPECT_TRUE(HoldsMonitor(self, *object));
        EXPECT_TRUE(CompiledExit(self, object));
      }
      EXPECT_FALSE(HoldsMonitor(self, *object));
      EXPECT_FALSE(CompiledExit(self, object));
      EXPECT_FALSE(NotifyMonitor(self, *object));
      EXPECT_EQ(WaitOnMonitor(self, object, kNoDeadline), WaitResult::kNotOwner);
    }
  });
}

// Fresh objects keep coming, and each thread favours some, so that every state is met while the collector moves them.
TEST_P(EveryPolicy, ExcludesThroughRevocationsAndCollections) {
  constexpr int kThreads = 6;
  constexpr int kRounds = 4000;
  std::vector<Handle> objects(200);
  for (Handle& object : objects) object = NewObject();
  RunThreads(kThreads, [&](Thread& self, int number) {
    std::mt19937 random(number);
    for (int round = 0; round < kRounds; ++round) {
      const size_t pick = (round / 20) + (random() % 8 == 0 ? random() % kThreads : number);
      const Handle object = objects[pick % objects.size()];
      CompiledEnter(self, object);
      const int64_t count = Fields(*object).count;
      if (random() % 64 == 0) scheduler->Yield(self);
      if (random() % 1024 == 0) fake::Collect(self);
      self.Poll();
      Fields(*object).count = count + 1;
      if (random() % 512 == 0) WaitOnMonitor(self, object, scheduler->DeadlineAfter(1000));
      ASSERT_TRUE(CompiledExit(self, object));
    }
  });
  int64_t total = 0;
  for (const Handle object : objects) total += Fields(*object).count;
  EXPECT_EQ(total, kThreads * kRounds);
}

TEST_P(EveryPolicy, PassesTurnsByWaitAndNotify) {
  constexpr int kThreads = 4;
  constexpr int kTurns = 300;
  const Handle object = NewObject();
  RunThreads(kThreads, [&](Thread& self, int number) {
    for (int turn = 0; turn < kTurns; ++turn) {
      const MonitorLocker outer(self, object);
      const MonitorLocker inner(self, object);
      while (Fields(*object).count % kThreads != number) {
        ASSERT_EQ(WaitOnMonitor(self, object, kNoDeadline), WaitResult::kReturned);
      }
      if (++Fields(*object).count % 100 == 0) fake::Collect(self);
      ASSERT_TRUE(NotifyAllOnMonitor(self, *object));
    }
  });
  EXPECT_EQ(Fields(*object).count, kThreads * kTurns);
}

TEST_P(EveryPolicy, WaitEndsAtItsDeadlineOrOnAnInterrupt) {
  const Handle object = NewObject();
  std::atomic<JavaThread*> waiter = nullptr;
  RunThreads(2, [&](Thread& self, int number) {
    if (number == 1) {
      AwaitStatus(self, waiter, ThreadStatus::kWaiting);
      return fake::SendInterrupt(self, *waiter);
    }
    waiter = &self.java();
    const MonitorLocker lock(self, object);
    const int64_t deadline = scheduler->DeadlineAfter(2, kNanosPerMilli);
    EXPECT_EQ(WaitOnMonitor(self, object, deadline), WaitResult::kReturned);
    EXPECT_TRUE(scheduler->HasPassed(deadline));
    EXPECT_EQ(WaitOnMonitor(self, object, kNoDeadline), WaitResult::kInterrupted);
    EXPECT_FALSE(IsInterrupted(self));
    EXPECT_TRUE(HoldsMonitor(self, *object));
  });
}

TEST_P(EveryPolicy, AnInterruptDoesNotSwallowANotification) {
  const Handle object = NewObject();
  std::atomic<JavaThread*> waiter = nullptr;
  RunThreads(2, [&](Thread& self, int number) {
    if (number == 1) AwaitStatus(self, waiter, ThreadStatus::kWaiting);
    const MonitorLocker lock(self, object);
    if (number == 1) {
      NotifyMonitor(self, *object);
      EXPECT_EQ(Fields(waiter.load()->object.get()).status, ThreadStatus::kBlocked);
      return fake::SendInterrupt(self, *waiter);
    }
    waiter = &self.java();
    EXPECT_EQ(WaitOnMonitor(self, object, kNoDeadline), WaitResult::kReturned);
    EXPECT_TRUE(TakeInterrupt(self));
  });
}

// The holder is never seen to let go, so only a hand-off can let the others in.
TEST_P(EveryPolicy, NobodyStarvesBehindAGreedyHolder) {
  constexpr int kOthers = 4;
  const Handle object = NewObject();
  std::atomic<bool> held = false;
  RunThreads(kOthers + 1, [&](Thread& self, int number) {
    if (number != 0) Await(self, [&] { return held.load(); });
    for (bool again = true; again;) {
      const MonitorLocker lock(self, object);
      held = true;
      if (number == 0) Sleep(self, scheduler->DeadlineAfter(300'000));
      if (number != 0) ++Fields(*object).count;
      again = number == 0 && Fields(*object).count < kOthers;
    }
  });
  EXPECT_EQ(Fields(*object).count, kOthers);
}

TEST(Monitors, ThePolicyPicksTheFirstState) {
  for (const auto& [policy, state] :
       {std::pair{"biased", LockWord::kBiased}, {"thin", LockWord::kThin}, {"fat", LockWord::kFat}}) {
    fake::Configure(policy);
    RunThreads(1, [&](Thread& self, int) {
      const Handle object = NewObject();
      LockOften(self, object);
      const MonitorLocker lock(self, object);
      EXPECT_EQ(StateOf(object), state);
    });
  }
}

TEST(Monitors, RevokesFromARunningASafeAndASleepingOwner) {
  const std::function<void(Thread&)> pastimes[] = {
      [](Thread& self) { self.Poll(); },
      [](Thread& self) { const ScopedSafe safe(self); },
      [](Thread& self) { Sleep(self, scheduler->DeadlineAfter(kNanosPerMilli)); },
  };
  for (const auto& pastime : pastimes) {
    fake::Configure();
    const Handle idle = NewObject();
    const Handle held = NewObject();
    std::atomic<int> step = 0;
    RunThreads(2, [&](Thread& self, int number) {
      if (number == 1) {
        Await(self, [&] { return step == 1; });
        LockOften(self, idle);
        const MonitorLocker lock(self, held);
        EXPECT_EQ(step, 2);
        return;
      }
      LockOften(self, idle);
      LockOften(self, held);
      const MonitorLocker outer(self, held);
      const MonitorLocker inner(self, held);
      step = 1;
      while (StateOf(held) == LockWord::kBiased) pastime(self);
      EXPECT_TRUE(HoldsMonitor(self, *held));
      step = 2;
    });
    EXPECT_EQ(StateOf(idle), LockWord::kUnlocked);
    EXPECT_EQ(fake::TheClass().revocations, 2);
  }
}

TEST(Monitors, AnEndedThreadsBiasIsHarmless) {
  fake::Configure();
  const Handle object = NewObject();
  RunThreads(1, [&](Thread& self, int) { LockOften(self, object); });
  ASSERT_EQ(StateOf(object), LockWord::kBiased);
  RunThreads(1, [&](Thread& self, int) {
    EXPECT_EQ(LockWord::Of(*object).owner(), self.java().index);
    EXPECT_FALSE(HoldsMonitor(self, *object));
    EXPECT_FALSE(CompiledExit(self, object));
  });
  RunThreads(3, [&](Thread& self, int) {
    const MonitorLocker lock(self, object);
    ++Fields(*object).count;
  });
  EXPECT_EQ(Fields(*object).count, 3);
}

TEST(Monitors, AClassThatIsHandedOverStopsBiasing) {
  fake::Configure();
  std::atomic<int> step = 0;
  std::vector<Handle> objects(100);
  for (Handle& object : objects) object = NewObject();
  RunThreads(2, [&](Thread& self, int number) {
    for (size_t i = 0; i < objects.size(); ++i) {
      Await(self, [&] { return step == static_cast<int>(2 * i) + number; });
      LockOften(self, objects[i]);
      if (number == 0) EXPECT_EQ(StateOf(objects[i]) == LockWord::kBiased, i < 64) << i;
      ++step;
    }
  });
}

TEST(Monitors, DeflatesIdleMonitorsAndFreesThoseOfTheDead) {
  fake::Configure("fat");
  RunThreads(1, [](Thread& self, int) {
    fake::Collect(self);
    const Handle idle = NewObject();
    const Handle held = NewObject();
    const Handle dead = NewObject();
    LockOften(self, idle);
    const MonitorLocker lock(self, held);
    EnterMonitor(self, dead);
    const uint32_t dead_monitor = LockWord::Of(*dead).monitor();
    GlobalRoots().Remove(dead);
    fake::Collect(self);
    EXPECT_EQ(StateOf(idle), LockWord::kUnlocked);
    EXPECT_TRUE(HoldsMonitor(self, *held));
    LockOften(self, idle);
    EXPECT_EQ(LockWord::Of(*idle).monitor(), dead_monitor);
  });
}

TEST(Monitors, DeflatesWithoutACollection) {
  fake::Configure("fat");
  RunThreads(1, [](Thread& self, int) {
    const Handle first = NewObject();
    LockOften(self, first);
    while (StateOf(first) == LockWord::kFat) {
      const Handle object = NewObject();
      EnterMonitor(self, object);
      ExitMonitor(self, *object);
      GlobalRoots().Remove(object);
    }
    EXPECT_FALSE(IsDeflationDue());
  });
}

TEST(Monitors, AnObserverSeesEveryEvent) {
  struct Recorder final : SyncObserver {
    void OnEvent(Thread& /*self*/, SyncEvent event, Ref /*subject*/) override { events.push_back(event); }
    std::vector<SyncEvent> events;
  } recorder;
  fake::Configure();
  sync_observer = &recorder;
  RunThreads(1, [&](Thread& self, int) {
    const Handle object = NewObject();
    LockOften(self, object);
    recorder.events.clear();
    CompiledEnter(self, object);
    NotifyMonitor(self, *object);
    WaitOnMonitor(self, object, 0);
    CompiledExit(self, object);
  });
  sync_observer = nullptr;
  using enum SyncEvent;
  EXPECT_EQ(recorder.events, (std::vector{kLock, kNotify, kWait, kLock, kUnlock}));
}

}  // namespace
}  // namespace heddle
