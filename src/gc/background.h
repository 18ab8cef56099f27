// The thread that does a collector's concurrent work, and the gate that keeps this work out of the pauses.
//
// Concurrent workers touch the heap only inside the gate, and call Yield every few microseconds. A pause closes the
// gate, which waits until none is inside. So the two never overlap, and what they share needs no other lock.
//
// The thread never stops the world. It reports that its job has finished, and the next mutator to need memory makes the
// pause that follows. That spares it from being a thread of the VM, and a program that allocates nothing from pauses.
#pragma once

#include <pthread.h>

#include <atomic>
#include <optional>

#include "src/base/mutex.h"

namespace heddle::gc {

class Gate {
 public:
  void Enter();
  void Leave();
  void Yield() {
    if (!is_closed_.load(std::memory_order_relaxed)) return;
    Leave();
    Enter();
  }
  // The work is not wanted any more, and is to end soon.
  bool is_cancelled() const { return is_cancelled_.load(std::memory_order_relaxed); }

  void Close();
  void Open();

 private:
  friend class Background;

  Mutex mutex_;
  Condition changed_;
  int inside_ HEDDLE_GUARDED_BY(mutex_) = 0;
  std::atomic<bool> is_closed_ = false;
  std::atomic<bool> is_cancelled_ = false;
};

class BackgroundJob {
 public:
  // Inside the gate.
  virtual void RunInBackground() = 0;

 protected:
  ~BackgroundJob() = default;
};

class Background {
 public:
  explicit Background(BackgroundJob& job) : job_(job) {}
  ~Background();

  Gate& gate() { return gate_; }
  // From the end of a run until the next call of one of the two below.
  bool has_finished() const { return has_finished_.load(std::memory_order_relaxed); }

  // For both the gate is closed. The first run starts the thread; if there is none to be had, the caller does the job.
  void Start();
  // Returns when no run is left.
  void Cancel();

 private:
  void Serve();
  void RunJob();

  BackgroundJob& job_;
  Gate gate_;
  std::optional<pthread_t> thread_;
  std::atomic<bool> has_finished_ = false;
  Mutex mutex_;
  Condition changed_;
  bool is_busy_ HEDDLE_GUARDED_BY(mutex_) = false;
  bool is_closing_ HEDDLE_GUARDED_BY(mutex_) = false;
};

}  // namespace heddle::gc
