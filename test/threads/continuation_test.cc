#include "src/threads/continuation.h"

#include <gtest/gtest.h>

#include <thread>

#include "src/base/bits.h"

namespace heddle {
namespace {

constexpr size_t kStackBytes = 256 * kKiB;

// Yields at every depth on the way down, and sums the depths on the way up.
int Descend(Continuation& continuation, int depth) {
  if (depth == 0) return 0;
  continuation.Yield();
  return depth + Descend(continuation, depth - 1);
}

void SumByDescending(Continuation& continuation, void* result) {
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  EXPECT_TRUE(here > continuation.stack().end && here < continuation.stack().base);
  *static_cast<int*>(result) = Descend(continuation, 20);
}

TEST(Continuation, ResumesOnAnotherNativeThread) {
  StackPool pool(kStackBytes, 1);
  int sum = 0;
  Continuation continuation(*pool.Take(), SumByDescending, &sum);
  int entries = 0;
  for (; !continuation.is_done(); ++entries) std::thread([&] { continuation.Enter(); }).join();
  EXPECT_EQ(entries, 21);
  EXPECT_EQ(sum, 210);
  pool.GiveBack(continuation.stack());
}

TEST(Continuation, Nests) {
  static StackPool pool(kStackBytes, 2);
  int sum = 0;
  const auto relay = [](Continuation& outer, void* result) {
    Continuation inner(*pool.Take(), SumByDescending, result);
    for (inner.Enter(); !inner.is_done(); inner.Enter()) outer.Yield();
    pool.GiveBack(inner.stack());
  };
  Continuation outer(*pool.Take(), relay, &sum);
  while (!outer.is_done()) outer.Enter();
  EXPECT_EQ(sum, 210);
  pool.GiveBack(outer.stack());
}

TEST(Continuation, AnAbandonedOnesStackIsReused) {
  StackPool pool(kStackBytes, 1);
  const GuardedStack stack = *pool.Take();

  int sum = 0;
  Continuation(stack, SumByDescending, &sum).Enter();
  pool.GiveBack(stack);

  Continuation second(*pool.Take(), SumByDescending, &sum);
  EXPECT_EQ(second.stack().base, stack.base);
  while (!second.is_done()) second.Enter();
  EXPECT_EQ(sum, 210);
  pool.GiveBack(stack);
}

TEST(StackPool, GoesOnWithoutGuards) {
  StackPool pool(kStackBytes, 0);
  const GuardedStack stack = *pool.Take();
  *reinterpret_cast<char*>(stack.end) = 1;
  pool.Discard(stack);
  EXPECT_EQ(pool.Take()->end, stack.end);
  EXPECT_EQ(*reinterpret_cast<char*>(stack.end), 0);
  pool.GiveBack(stack);
}

TEST(StackPool, GuardsEachStack) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  StackPool pool(kStackBytes, 1);
  const GuardedStack stack = *pool.Take();
  EXPECT_EQ(stack.base - stack.end, kStackBytes);
  volatile char* end = reinterpret_cast<char*>(stack.end);
  end[0] = 1;
  EXPECT_DEATH(end[-1] = 1, "");
  pool.GiveBack(stack);
}

}  // namespace
}  // namespace heddle
