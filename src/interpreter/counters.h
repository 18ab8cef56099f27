// The counters behind profile.h. Threads share them without locking, so an increment may be lost.
#pragma once

#include <atomic>
#include <cstdint>

#include "src/interpreter/profile.h"
#include "src/object/class_group.h"
#include "src/object/klass.h"

namespace heddle::interpreter {

class Counter {
 public:
  void Increment() { value_.store(get() + 1, std::memory_order_relaxed); }
  void Reset() { value_.store(0, std::memory_order_relaxed); }
  uint32_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint32_t> value_ = 0;
};

// True once the budget has run out.
inline bool CountDown(std::atomic<int32_t>& budget) {
  const int32_t left = budget.load(std::memory_order_relaxed) - 1;
  budget.store(left, std::memory_order_relaxed);
  return left <= 0;
}

class TypeCounters {
 public:
  explicit TypeCounters(const ClassGroup& home) : home_(home) {}
  static TypeCounters* New(ClassGroup& home) { return home.arena().New<TypeCounters>(home); }

  void Record(const Klass& klass) {
    for (Row& row : rows_) {
      uint32_t id = row.id.load(std::memory_order_relaxed);
      if (id == 0) [[unlikely]]
        id = Claim(row, klass);
      if (id != klass.id()) continue;
      row.count.Increment();
      return;
    }
    others_.Increment();
  }
  void RecordNull() { saw_null_.store(true, std::memory_order_relaxed); }

  profile::Types Read() const {
    profile::Types types{.others = others_.get(), .saw_null = saw_null_.load(std::memory_order_relaxed)};
    for (int i = 0; i < profile::Types::kRows; ++i) {
      types.classes[i] = reinterpret_cast<Klass*>(uintptr_t{rows_[i].id.load(std::memory_order_acquire)});
      types.counts[i] = rows_[i].count.get();
    }
    return types;
  }

 private:
  struct Row {
    std::atomic<uint32_t> id = 0;
    Counter count;
  };

  class WeakRows;

  // Returns the id that the row has afterwards.
  uint32_t Claim(Row& row, const Klass& klass);

  const ClassGroup& home_;
  Row rows_[profile::Types::kRows];
  Counter others_;
  std::atomic<bool> saw_null_ = false;
};

}  // namespace heddle::interpreter
