// Safepoints and handshakes, and the blocking that is built on them.
#include "src/threads/safepoint.h"

#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <set>
#include <thread>

#include "src/threads/parking.h"
#include "src/threads/scheduler.h"
#include "src/threads/vm_lock.h"
#include "test/threads/fake_vm.h"

namespace heddle {
namespace {

using fake::Await;
using fake::AwaitStatus;
using fake::RunThreads;

class Threads : public testing::Test {
  void SetUp() override { fake::Configure(); }
};

// Two plain words that are equal at every safepoint of their thread.
struct alignas(64) Pair {
  void Advance(Thread& self, int step) {
    first = first + 1;
    second = second + 1;
    if (step % 3 == 0) self.Poll();
    if (step % 3 == 1) const ScopedSafe safe(self);
    if (step % 96 == 2) scheduler->Yield(self);
  }

  volatile int64_t first = 0;
  volatile int64_t second = 0;
};

TEST_F(Threads, AStopHoldsEveryThreadAtASafepoint) {
  constexpr int kThreads = 5;
  Pair pairs[kThreads];
  std::atomic<int> stops = 0;
  RunThreads(kThreads, [&](Thread& self, int number) {
    for (int step = 0; stops < 200; ++step) {
      pairs[number].Advance(self, step);
      if (number >= 2 || step % 100 != 0) continue;
      const StopTheWorld stop(self);
      for (const Pair& pair : pairs) EXPECT_EQ(pair.first, pair.second);
      ++stops;
    }
  });
}

TEST_F(Threads, NoneAttachesOrDetachesDuringAStop) {
  std::atomic<bool> done = false;
  const std::jthread churn([&] {
    while (!done) Thread::Attach().Detach();
  });
  RunThreads(1, [&](Thread& self, int) {
    for (int i = 0; i < 200; ++i) {
      const StopTheWorld stop(self);
      std::set<Thread*> before;
      std::set<Thread*> after;
      stop.ForEachThread([&](Thread& thread) { before.insert(&thread); });
      std::this_thread::yield();
      stop.ForEachThread([&](Thread& thread) { after.insert(&thread); });
      EXPECT_TRUE(before.contains(&self));
      EXPECT_EQ(before, after);
    }
  });
  done = true;
}

TEST_F(Threads, ShakeHandsWithEachOtherAndWithTheEnded) {
  constexpr int kThreads = 4;
  constexpr int kSteps = 3000;
  Pair pairs[kThreads];
  std::atomic<JavaThread*> identities[kThreads] = {};
  std::atomic<int> arrived = 0;
  RunThreads(kThreads, [&](Thread& self, int number) {
    identities[number] = &self.java();
    ++arrived;
    Await(self, [&] { return arrived == kThreads; });
    for (int step = 0; step < kSteps; ++step) {
      pairs[number].Advance(self, step);
      if (step % 10 != 0) continue;
      const int target = (step / 10) % kThreads;
      Handshake(self, *identities[target], [&](Thread* /*carrier*/) {
        pairs[target].first = pairs[target].first + 1;
        pairs[target].second = pairs[target].second + 1;
      });
      if (step % 500 == 0) fake::Collect(self);
    }
  });
  for (const Pair& pair : pairs) {
    EXPECT_EQ(pair.first, kSteps + (kSteps / 10));
    EXPECT_EQ(pair.second, pair.first);
  }
}

TEST_F(Threads, APollSurvivesAMovedStackLimit) {
  RunThreads(1, [](Thread& self, int) {
    const uintptr_t limit = self.stack_limit;
    EXPECT_EQ(self.stack_trigger, limit);
    self.stack_trigger = Thread::kPollRequested;
    self.SetStackLimit(limit - 64);
    EXPECT_TRUE(self.poll_requested());
    errno = EDOM;
    self.Poll();
    EXPECT_EQ(errno, EDOM);
    EXPECT_EQ(self.stack_trigger, limit - 64);
  });
}

TEST_F(Threads, HaltingStopsTheOthersForGood) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto halt = [] {
    std::atomic<int64_t> turns = 0;
    RunThreads(3, [&](Thread& self, int number) {
      if (number != 0) {
        for (;; ++turns) number == 1 ? self.Poll() : fake::Collect(self);
      }
      Await(self, [&] { return turns > 100; });
      HaltWorld(self);
      const int64_t seen = turns;
      fake::Collect(self);
      self.Detach();
      usleep(5000);
      _exit(turns == seen ? 0 : 1);
    });
  };
  EXPECT_EXIT(halt(), testing::ExitedWithCode(0), "");
}

TEST_F(Threads, AVmLockMayBeHeldAcrossSafepoints) {
  constexpr int kThreads = 4;
  VmLock lock;
  int turn = 0;
  RunThreads(kThreads, [&](Thread& self, int number) {
    Unpark(self, self.java());
    for (int i = 0; i < 200; ++i) {
      const VmLocker locker(self, lock);
      while (turn % kThreads != number) lock.Wait(self);
      if (++turn % 50 == 0) fake::Collect(self);
      lock.NotifyAll(self);
    }
    EXPECT_TRUE(self.java().permit);
  });
  EXPECT_EQ(turn, kThreads * 200);
}

TEST_F(Threads, ParkPassesTurns) {
  std::atomic<JavaThread*> players[2] = {};
  std::atomic<int> turn = 0;
  RunThreads(2, [&](Thread& self, int number) {
    players[number] = &self.java();
    Await(self, [&] { return players[1 - number] != nullptr; });
    for (int i = 0; i < 2000; ++i) {
      while (turn % 2 != number) Park(self, kNoDeadline);
      ++turn;
      Unpark(self, *players[1 - number]);
    }
  });
  EXPECT_EQ(turn, 4000);
}

TEST_F(Threads, PermitsDoNotAddUpAndSleepLeavesThem) {
  RunThreads(1, [](Thread& self, int) {
    Unpark(self, self.java());
    Unpark(self, self.java());
    const int64_t first = scheduler->DeadlineAfter(kNanosPerMilli);
    EXPECT_TRUE(Sleep(self, first));
    EXPECT_TRUE(scheduler->HasPassed(first));
    Park(self, kNoDeadline);
    const int64_t second = scheduler->DeadlineAfter(kNanosPerMilli);
    Park(self, second);
    EXPECT_TRUE(scheduler->HasPassed(second));
    EXPECT_EQ(scheduler->DeadlineAfter(INT64_MAX, kNanosPerMilli), kNoDeadline - 1);
  });
}

TEST_F(Threads, AnInterruptEndsParkAndSleep) {
  std::atomic<JavaThread*> target = nullptr;
  RunThreads(2, [&](Thread& self, int number) {
    if (number == 1) {
      for (const ThreadStatus status : {ThreadStatus::kParked, ThreadStatus::kSleeping}) {
        AwaitStatus(self, target, status);
        fake::SendInterrupt(self, *target);
      }
      return;
    }
    target = &self.java();
    Park(self, kNoDeadline);
    EXPECT_TRUE(TakeInterrupt(self));
    EXPECT_FALSE(Sleep(self, kNoDeadline));
    EXPECT_FALSE(IsInterrupted(self));
  });
}

TEST_F(Threads, StartedThreadsGetTheirStackAndReuseNativeOnes) {
  constexpr size_t kStackBytes = 256 * kKiB;
  constexpr size_t kStarts = 100;
  static std::atomic<pid_t> native_id;
  std::set<pid_t> native_ids;
  RunThreads(1, [&](Thread& self, int) {
    for (size_t i = 0; i < kStarts; ++i) {
      ASSERT_TRUE(scheduler->Start(*JavaThread::Allocate(), kStackBytes, [](Thread& started) {
        EXPECT_GE(started.stack_base() - started.stack_limit, size_t{kStackBytes});
        EXPECT_GE(started.stack_limit - started.stack_end(), 128 * kKiB);
        EXPECT_FALSE(started.java().permit);
        Unpark(started, started.java());
        native_id = static_cast<pid_t>(syscall(SYS_gettid));
      }));
      Await(self, [] { return native_id != 0; });
      native_ids.insert(native_id.exchange(0));
    }
  });
  EXPECT_LT(native_ids.size(), kStarts / 2);
}

}  // namespace
}  // namespace heddle
