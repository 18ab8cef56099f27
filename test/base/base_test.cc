#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "src/base/arena.h"
#include "src/base/bits.h"

namespace heddle {
namespace {

RC_GTEST_PROP(Arena, GivesZeroedAlignedBlocksThatDoNotOverlap, (const std::vector<uint16_t>& sizes)) {
  Arena arena;
  std::vector<std::span<uint8_t>> blocks;
  for (const uint16_t size : sizes) {
    const std::span<uint8_t> block = blocks.emplace_back(arena.NewArray<uint8_t>(size));
    RC_ASSERT(reinterpret_cast<uintptr_t>(block.data()) % 8 == 0U);
    RC_ASSERT(std::ranges::count(block, 0) == size);
    std::ranges::fill(block, static_cast<uint8_t>(blocks.size()));
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    RC_ASSERT(std::ranges::count(blocks[i], static_cast<uint8_t>(i + 1)) == sizes[i]);
  }
}

TEST(Arena, CanBeSharedBetweenThreads) {
  Arena arena(Arena::Sharing::kThreadSafe);
  std::vector<int*> made[2];
  const auto fill = [&](int id) {
    for (int i = 0; i < 10'000; ++i) made[id].push_back(arena.New<int>(id));
  };
  std::thread other(fill, 1);
  fill(0);
  other.join();
  for (int id = 0; id < 2; ++id) {
    EXPECT_TRUE(std::ranges::all_of(made[id], [&](const int* value) { return *value == id; }));
  }
}

RC_GTEST_PROP(BitField, UpdateChangesOnlyItsOwnBits, (uint32_t word, uint8_t value)) {
  using Low = BitField<0, 5>;
  using Middle = Low::Next<8>;
  const uint32_t updated = Middle::Update(word, value);
  RC_ASSERT(Middle::Decode(updated) == value);
  RC_ASSERT((updated & ~Middle::kMask) == (word & ~Middle::kMask));
}

}  // namespace
}  // namespace heddle
