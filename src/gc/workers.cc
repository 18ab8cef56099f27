#include "src/gc/workers.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "src/base/memory.h"
#include "src/base/os.h"

namespace heddle::gc {
namespace {

constexpr size_t kFirstStackTasks = 4096;
constexpr ptrdiff_t kLargestOffer = 512;
constexpr int kSpinsBeforeYield = 256;
// A concurrent worker that has waited this long leaves its core to the mutators.
constexpr int kSpinsBeforeSleep = 512;
constexpr useconds_t kSleepMicros = 200;

}  // namespace

class Gang {
 public:
  static Gang& Of(Crew crew) {
    static Immortal<Gang> gangs[2];
    return *gangs[static_cast<int>(crew)];
  }

  Gang() {
    for (int i = 0; i < kMostWorkers; ++i) {
      workers_[i].index_ = i;
      workers_[i].gang_ = this;
    }
  }

  void Run(Parallelism parallelism, FunctionRef<void(Worker&)> job) {
    job_ = &job;
    size_ = parallelism.workers;
    solo_deadline_ = os::MonotonicNanos() + parallelism.solo_nanos;
    busy_.store(1, std::memory_order_relaxed);
    Worker& leader = workers_[0];
    leader.gate_ = gate_ = parallelism.gate;
    leader.Balance();
    Work(leader);
    if (!leader.alone_) Dismiss();
    leader.alone_ = true;
  }

 private:
  friend class Worker;
  friend Worker& WorkerAt(Crew crew, int index);

  void Work(Worker& worker) {
    (*job_)(worker);
    worker.top_ = worker.bottom_;  // A cancelled job leaves tasks.
  }

  void RecruitIfDue() {
    if (size_ == 1 || os::MonotonicNanos() < solo_deadline_) return;
    workers_[0].alone_ = false;
    {
      MutexLock lock(mutex_);
      while (started_ < size_ && StartHelper(workers_[started_])) ++started_;
      wanted_ = size_;
      ++call_;
    }
    called_.NotifyAll();
  }

  void Dismiss() {
    {
      MutexLock lock(mutex_);
      wanted_ = 0;
    }
    for (int spins = 0; helping_.load(std::memory_order_acquire) != 0;) workers_[0].Relax(spins);
  }

  // If the system has no thread to spare, the job is done with fewer.
  static bool StartHelper(Worker& worker) {
    worker.alone_ = false;
    const auto serve = [](void* argument) -> void* {
      Worker& helper = *static_cast<Worker*>(argument);
      helper.gang_->Serve(helper);
    };
    pthread_t thread{};
    if (pthread_create(&thread, nullptr, serve, &worker) != 0) return false;
    pthread_setname_np(thread, "heddle-gc");
    pthread_detach(thread);
    return true;
  }

  [[noreturn]] void Serve(Worker& worker) {
    for (uint64_t answered = 0;;) {
      {
        MutexLock lock(mutex_);
        while (call_ == answered || worker.index_ >= wanted_) called_.Wait(mutex_);
        answered = call_;
        helping_.fetch_add(1, std::memory_order_relaxed);
      }
      worker.gate_ = gate_;
      if (gate_ != nullptr) gate_->Enter();
      busy_.fetch_add(1);
      Work(worker);
      if (gate_ != nullptr) gate_->Leave();
      helping_.fetch_sub(1, std::memory_order_release);
    }
  }

  Worker workers_[kMostWorkers];
  const FunctionRef<void(Worker&)>* job_ = nullptr;
  Gate* gate_ = nullptr;
  int size_ = 1;
  int64_t solo_deadline_ = 0;
  std::atomic<int> busy_ = 0;     // Workers that have not gone idle in Steal.
  std::atomic<int> idle_ = 0;     // Wrongly high: a spare offer. Wrongly low: a thief waits a little longer.
  std::atomic<int> helping_ = 0;  // Helpers inside the job.

  Mutex mutex_;
  Condition called_;
  uint64_t call_ HEDDLE_GUARDED_BY(mutex_) = 0;
  int wanted_ HEDDLE_GUARDED_BY(mutex_) = 0;
  int started_ HEDDLE_GUARDED_BY(mutex_) = 1;
};

void Worker::Grow(size_t count) {
  const size_t size = top_ - bottom_;
  size_t capacity = end_ - storage_;
  Task* previous = nullptr;
  if (2 * (size + count) > capacity) {
    capacity = std::max(kFirstStackTasks, 2 * (size + count));
    previous = std::exchange(storage_, static_cast<Task*>(AllocateNative(capacity * sizeof(Task))));
  }
  std::copy(bottom_, top_, storage_);
  FreeNative(previous);
  bottom_ = storage_;
  top_ = storage_ + size;
  end_ = storage_ + capacity;
}

// The worker that is waited for may need this very core.
void Worker::Relax(int& spins) {
  if (gate_ != nullptr) gate_->Yield();
  if (++spins < kSpinsBeforeYield) {
    __builtin_ia32_pause();
  } else if (gate_ == nullptr || spins < kSpinsBeforeSleep) {
    sched_yield();
  } else {
    gate_->Leave();
    usleep(kSleepMicros);
    gate_->Enter();
  }
}

void Worker::Balance() {
  ticks_until_balance_ = kTicksBetweenBalancing;
  if (gate_ != nullptr) gate_->Yield();
  if (is_cancelled()) top_ = bottom_;
  Gang& gang = *gang_;
  if (alone_) return gang.RecruitIfDue();
  if (top_ - bottom_ < 2 || gang.idle_.load(std::memory_order_relaxed) == 0) return;
  MutexLock lock(offer_mutex_);
  if (!offer_.empty()) return;
  Task* const kept = bottom_ + std::min((top_ - bottom_) / 2, kLargestOffer);
  offer_.assign(bottom_, kept);
  bottom_ = kept;
  has_offer_.store(true, std::memory_order_relaxed);
}

bool Worker::TakeOffer(Worker& victim) {
  MutexLock lock(victim.offer_mutex_);
  if (victim.offer_.empty()) return false;
  if (&victim != this) gang_->busy_.fetch_add(1);
  Commit(std::ranges::copy(victim.offer_, Reserve(victim.offer_.size())).out);
  victim.offer_.clear();
  victim.has_offer_.store(false, std::memory_order_relaxed);
  return true;
}

bool Worker::Steal() {
  if (alone_) return false;
  if (TakeOffer(*this)) return true;
  Gang& gang = *gang_;
  gang.busy_.fetch_sub(1);
  gang.idle_.fetch_add(1, std::memory_order_relaxed);
  bool stolen = false;
  for (int spins = 0; !stolen && gang.busy_.load() != 0; Relax(spins)) {
    for (int step = 1; step < gang.size_ && !stolen; ++step) {
      Worker& victim = gang.workers_[(index_ + step) % gang.size_];
      stolen = victim.has_offer_.load(std::memory_order_relaxed) && TakeOffer(victim);
    }
  }
  gang.idle_.fetch_sub(1, std::memory_order_relaxed);
  return stolen;
}

Worker& WorkerAt(Crew crew, int index) { return Gang::Of(crew).workers_[index]; }

void RunInParallel(Parallelism parallelism, FunctionRef<void(Worker&)> job) {
  Gang::Of(parallelism.crew).Run(parallelism, job);
}

void ForEachInParallel(Parallelism parallelism, size_t count, FunctionRef<void(Worker&, size_t)> visit) {
  std::atomic<size_t> next = 0;
  RunInParallel(parallelism, [&](Worker& worker) {
    for (size_t index = next++; index < count && !worker.is_cancelled(); index = next++) {
      visit(worker, index);
      worker.Balance();
    }
  });
}

}  // namespace heddle::gc
