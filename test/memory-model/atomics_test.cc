#include "src/memory-model/atomics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

namespace heddle::atomics {
namespace {

using enum AccessMode;

TEST(Ordering, AModeOrdersOnlyItsOwnSideOfAnUpdate) {
  EXPECT_TRUE(UpdateOrdering(kAcquire).acquires);
  EXPECT_FALSE(UpdateOrdering(kAcquire).releases);
  EXPECT_TRUE(UpdateOrdering(kRelease).releases);
  EXPECT_FALSE(UpdateOrdering(kRelease).acquires);
  EXPECT_TRUE(UpdateOrdering(kPlain).observable);
  EXPECT_FALSE(LoadOrdering(kPlain).observable);
  EXPECT_TRUE(FenceOrdering(kFinalFieldFreeze).releases);
}

TEST(Atomics, ANarrowUpdateLeavesItsNeighboursAlone) {
  int8_t bytes[] = {1, INT8_MAX, 3};
  EXPECT_EQ(FetchAdd<int8_t>(&bytes[1], 1), INT8_MAX);
  EXPECT_EQ(CompareExchange<int8_t>(&bytes[1], INT8_MIN, -1), INT8_MIN);
  EXPECT_EQ(Exchange<int8_t>(&bytes[1], 2), -1);
  EXPECT_EQ(bytes[0] * 100 + bytes[1] * 10 + bytes[2], 123);
}

TEST(Atomics, FloatingPointValuesAreComparedByTheirBits) {
  double value = -0.0;
  CompareExchange(&value, 0.0, 1.0);
  EXPECT_TRUE(std::signbit(value));
  value = NAN;
  CompareExchange<double>(&value, NAN, 1.0);
  EXPECT_EQ(value, 1.0);
}

// `data` is no atomic, so ThreadSanitizer reports it unless the flag orders the two threads.
TEST(Atomics, AReleasePublishesToAnAcquire) {
  int data = 0;
  int32_t flag = 0;
  std::thread writer([&] {
    data = 5;
    Store<int32_t>(&flag, 1, kRelease);
  });
  while (Load<int32_t>(&flag, kAcquire) == 0) std::this_thread::yield();
  EXPECT_EQ(data, 5);
  writer.join();
}

TEST(Atomics, AVolatileStoreIsNeverOvertakenByALaterLoad) {
  constexpr int kRounds = 100'000;
  struct Round {
    int32_t flags[2];
    int32_t seen[2];
  };
  std::vector<Round> rounds(kRounds);
  const auto run = [&](int side) {
    for (Round& round : rounds) {
      Store<int32_t>(&round.flags[side], 1, kVolatile);
      round.seen[side] = Load<int32_t>(&round.flags[1 - side], kVolatile);
    }
  };
  std::thread other(run, 1);
  run(0);
  other.join();
  for (const Round& round : rounds) ASSERT_NE(round.seen[0] + round.seen[1], 0);
}

}  // namespace
}  // namespace heddle::atomics
