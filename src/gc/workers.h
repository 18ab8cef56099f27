// The threads that share a collection, and how they steal each other's work.
//
// Most young collections end sooner than a sleeping thread wakes. So the thread that asked for a job starts on it
// alone, without atomic instructions, and calls in helpers only once the job has proved long. The helpers' threads
// start when they are first called.
//
// Each worker has a private stack, which costs no fence to pop. While some worker is idle, the others move their oldest
// tasks to an offer, from which any idle one may steal. A worker takes back its own offer before it goes idle, and a
// thief counts as busy before its victim can do so. So when no worker is busy, no task is left.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/base/function_ref.h"
#include "src/base/mutex.h"
#include "src/gc/background.h"

namespace heddle::gc {

using Task = uint64_t;

inline constexpr int kMostWorkers = 64;

class Gang;

class alignas(128) Worker {
 public:
  int index() const { return index_; }
  // No other worker is running. It changes only in Pop, Tick and Balance.
  bool alone() const { return alone_; }

  void Push(Task task) { Commit(Append(Reserve(1), task)); }
  // For pushing several tasks: write up to `count` from the returned place on, and pass the end to Commit.
  Task* Reserve(size_t count) {
    if (count > static_cast<size_t>(end_ - top_)) [[unlikely]]
      Grow(count);
    return top_;
  }
  void Commit(Task* top) { top_ = top; }

  bool Pop(Task& task) {
    Tick();
    if (top_ == bottom_) return false;
    task = *--top_;
    return true;
  }

  // Lets a pause pass, calls in helpers when it is time, and offers tasks to idle ones. Long work that pops nothing
  // calls it now and then, or Tick at every small step.
  void Balance();
  void Tick() {
    if (--ticks_until_balance_ == 0) [[unlikely]]
      Balance();
  }
  // The job is to end soon. Its tasks are dropped.
  bool is_cancelled() const { return gate_ != nullptr && gate_->is_cancelled(); }
  // Call with an empty stack. Waits until it has refilled the stack, or returns false when all work is done.
  bool Steal();

 private:
  friend class Gang;
  static constexpr uint32_t kTicksBetweenBalancing = 128;

  static Task* Append(Task* top, Task task) {
    *top = task;
    return top + 1;
  }
  void Grow(size_t count);
  bool TakeOffer(Worker& victim);
  void Relax(int& spins);

  Task* top_ = nullptr;
  Task* bottom_ = nullptr;
  Task* end_ = nullptr;
  Task* storage_ = nullptr;
  uint32_t ticks_until_balance_ = kTicksBetweenBalancing;
  int index_ = 0;
  bool alone_ = true;
  Gang* gang_ = nullptr;
  Gate* gate_ = nullptr;

  alignas(64) std::atomic<bool> has_offer_ = false;
  Mutex offer_mutex_;
  std::vector<Task> offer_ HEDDLE_GUARDED_BY(offer_mutex_);
};

// A concurrent cycle has workers of its own, whose tasks wait while a pause uses the others.
enum class Crew : uint8_t { kPause, kCycle };

struct Parallelism {
  // For work beside the mutators. The caller is inside the gate.
  Parallelism Behind(Gate& entered) const { return {workers, solo_nanos, crew, &entered}; }

  int workers = 1;
  int64_t solo_nanos = 0;  // How long the caller works alone.
  Crew crew = Crew::kPause;
  Gate* gate = nullptr;
};

// Worker 0 is the caller of RunInParallel.
Worker& WorkerAt(Crew crew, int index);

// Runs `job` on the calling thread, and on each helper that arrives before that call returns. So the job must claim its
// work from a shared source. A crew runs one job at a time.
void RunInParallel(Parallelism parallelism, FunctionRef<void(Worker&)> job);

// Calls `visit` once for each index below `count`, unless it is cancelled. One worker gets its indices in rising order.
void ForEachInParallel(Parallelism parallelism, size_t count, FunctionRef<void(Worker&, size_t)> visit);

}  // namespace heddle::gc
