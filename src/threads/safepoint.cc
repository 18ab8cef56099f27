// Stopping threads: all of them, or one by a handshake.
//
// A requester publishes its request, sets the target's stack_trigger and reads the target's state. The target stores
// its state and reads its trigger. So either the requester sees a running thread and waits for it, or the thread sees
// the trigger and enters ServePoll before it touches the heap. That needs a fence on both sides:
//   - Entering and leaving kBlocked are real fences, so that state can be believed as it is read. A sleeper can afford
//     them, and stopping a program whose threads sleep or poll then takes no system call.
//   - Entering and leaving kSafe have none, since every native call pays for them. The requester calls HeavyFence
//     before it believes kSafe, and before it sleeps on kRunning: the thread may have turned safe unseen.
//
// ServePoll clears the trigger first and looks for requests afterwards, so none is lost. It waits out a stop before it
// serves handshakes, because the stopper may have counted it as safe. It always ends by taking its own claim, which is
// what holds it back while a requester acts on its behalf. Such a requester is running, so no collection overlaps it.
// One that has to wait is safe meanwhile, which lets two threads shake hands with each other.
//
// test/threads/safepoint_test.cc shows each of these.
#include "src/threads/safepoint.h"

#include <atomic>
#include <ctime>
#include <utility>

#include "src/base/check.h"
#include "src/base/mutex.h"
#include "src/base/os.h"
#include "src/threads/futex.h"
#include "src/threads/java_thread.h"
#include "src/threads/monitor_table.h"
#include "src/threads/scheduler.h"
#include "src/threads/world.h"

namespace heddle {

// Guarded by the target's claim.
struct HandshakeRequest {
  FunctionRef<void(Thread*)> operation;
  HandshakeRequest* next = nullptr;
  bool done = false;
};

namespace {

// A running thread polls within a microsecond or so, unless it has lost its core.
constexpr int kSpinsBeforeSleep = 32;
constexpr uint32_t kPausesPerSpin = 8;
// Time for the threads that one stop held up to wake and run before the next: a loop of stops must not starve them.
constexpr int64_t kRespiteNanos = 200'000;

constinit Mutex turn_mutex;  // One stopper at a time.
constinit int64_t earliest_stop HEDDLE_GUARDED_BY(turn_mutex) = 0;
constinit Mutex list_mutex;  // Held throughout a stop.
constinit Thread* first_thread HEDDLE_GUARDED_BY(list_mutex) = nullptr;

constinit std::atomic<Thread*> stopper = nullptr;
constinit std::atomic<bool> held_someone_up = false;
constinit std::atomic<bool> halted = false;
constinit std::atomic<Thread*> survivor = nullptr;

constinit EventCount progress;  // A thread with a request has stopped running, or has served it.
constinit EventCount resumption;

bool IsHalted(const Thread& thread) { return halted.load() && survivor.load() != &thread; }

bool MustPause(const Thread& thread) {
  const Thread* current = stopper.load();
  return (current != nullptr && current != &thread) || IsHalted(thread);
}

void NoteIfHeldUp() {
  if (stopper.load(std::memory_order_relaxed) != nullptr) held_someone_up.store(true, std::memory_order_relaxed);
}

void ServeHandshakes(JavaThread& identity) HEDDLE_REQUIRES(identity.claim) {
  if (identity.requests == nullptr) return;
  while (HandshakeRequest* request = identity.requests) {
    identity.requests = request->next;
    request->operation(identity.carrier);
    request->done = true;
  }
  progress.Announce();
}

// A requester's wait for threads whose triggers it has set.
class Watch {
 public:
  bool Believes(ThreadState state) const {
    return state == ThreadState::kBlocked || (state == ThreadState::kSafe && fenced_);
  }

  // Spins or fences. False when nothing is left but to sleep.
  bool Linger(ThreadState state) {
    if (state == ThreadState::kRunning && spins_ < kSpinsBeforeSleep && scheduler->MaySpin()) {
      ++spins_;
      Pause(kPausesPerSpin);
      return true;
    }
    if (std::exchange(fenced_, true)) return false;
    HeavyFence();
    return true;
  }

 private:
  int spins_ = 0;
  bool fenced_ = false;
};

void AwaitTurn(Thread& self) HEDDLE_ACQUIRE(turn_mutex) {
  for (;;) {
    ScopedBlocked blocked(self);
    turn_mutex.Lock();
    if (!IsHalted(self)) {
      const timespec until{.tv_sec = earliest_stop / kNanosPerSecond, .tv_nsec = earliest_stop % kNanosPerSecond};
      if (os::MonotonicNanos() < earliest_stop) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr);
      return;
    }
    turn_mutex.Unlock();
  }
}

}  // namespace

void Thread::ReportSafe() { progress.Announce(); }

void Thread::ServePoll() {
  InvalidateRefs();
  stack_trigger.exchange(stack_limit);
  while (MustPause(*this)) {
    NoteIfHeldUp();
    state_.store(ThreadState::kBlocked);
    progress.Announce();
    for (uint32_t ticket = resumption.Ticket(); MustPause(*this); ticket = resumption.Ticket()) {
      resumption.Await(ticket);
    }
    state_.store(ThreadState::kRunning);
    stack_trigger.exchange(stack_limit);
  }
  MutexLock lock(java_->claim);
  ServeHandshakes(*java_);
}

ScopedBlocked::ScopedBlocked(Thread& self) : self_(self), was_running_(self.is_running()) {
  InvalidateRefs();
  if (!was_running_) return;
  self_.state_.store(ThreadState::kBlocked);
  if (self_.stack_trigger.load() == Thread::kPollRequested) progress.Announce();
}

ScopedBlocked::~ScopedBlocked() {
  if (!was_running_) return;
  self_.state_.store(ThreadState::kRunning);
  if (self_.stack_trigger.load() == Thread::kPollRequested) self_.ServePoll();
}

void World::Join(Thread& self, JavaThread& identity) {
  self.java_ = &identity;
  NoteIfHeldUp();
  {
    MutexLock lock(list_mutex);
    self.next_ = std::exchange(first_thread, &self);
    if (self.next_ != nullptr) self.next_->previous_ = &self;
  }
  {
    MutexLock lock(identity.claim);
    identity.carrier = &self;
  }
  self.state_.store(ThreadState::kRunning);
  self.ServePoll();
}

void World::Leave(Thread& self) {
  JavaThread& identity = self.java();
  {
    MutexLock lock(identity.claim);
    ServeHandshakes(identity);
    identity.carrier = nullptr;
  }
  identity.Release();
  Thread* expected = &self;
  if (halted.load()) survivor.compare_exchange_strong(expected, nullptr);
  self.state_.store(ThreadState::kBlocked);
  progress.Announce();
  NoteIfHeldUp();
  MutexLock lock(list_mutex);
  (self.previous_ == nullptr ? first_thread : self.previous_->next_) = self.next_;
  if (self.next_ != nullptr) self.next_->previous_ = self.previous_;
}

void World::Stop(Thread& self) HEDDLE_NO_LOCK_ANALYSIS {
  HEDDLE_DCHECK(self.is_running() && stopper.load() != &self);
  AwaitTurn(self);
  list_mutex.Lock();
  stopper.store(&self);
  for (Thread* thread = first_thread; thread != nullptr; thread = thread->next_) {
    if (thread != &self) thread->stack_trigger.store(Thread::kPollRequested);
  }
  Watch watch;
  for (Thread* thread = first_thread; thread != nullptr;) {
    const uint32_t ticket = progress.Ticket();
    const ThreadState state = StateOf(*thread);
    if (thread == &self || watch.Believes(state)) {
      thread = thread->next_;
    } else if (!watch.Linger(state)) {
      progress.Await(ticket);
    }
  }
}

// The triggers stay set: each thread clears its own when it next runs.
void World::Resume() HEDDLE_NO_LOCK_ANALYSIS {
  stopper.store(nullptr);
  list_mutex.Unlock();
  resumption.Announce();
  if (held_someone_up.exchange(false)) earliest_stop = os::MonotonicNanos() + kRespiteNanos;
  turn_mutex.Unlock();
}

void World::ForEachThread(FunctionRef<void(Thread&)> visitor) HEDDLE_NO_LOCK_ANALYSIS {
  for (Thread* thread = first_thread; thread != nullptr; thread = thread->next_) {
    if (thread->has_roots_) visitor(*thread);
  }
}

StopTheWorld::StopTheWorld(Thread& self) : self_(self) {
  World::Stop(self_);
  // Now, because later in a collection an object need not lie where its root points.
  DeflateIdleMonitors();
}

StopTheWorld::~StopTheWorld() { World::Resume(); }

void StopTheWorld::ForEachThread(FunctionRef<void(Thread&)> visitor) const { World::ForEachThread(visitor); }

void HaltWorld(Thread& self) {
  const StopTheWorld stop(self);
  survivor.store(&self);
  halted.store(true);
}

void Handshake(Thread& self, JavaThread& target, FunctionRef<void(Thread*)> operation) {
  InvalidateRefs();
  HandshakeRequest request{operation};
  {
    MutexLock lock(target.claim);
    if (target.carrier == nullptr || target.carrier == &self) {
      operation(target.carrier);
      return;
    }
    request.next = std::exchange(target.requests, &request);
    target.carrier->stack_trigger.store(Thread::kPollRequested);
  }
  for (Watch watch;;) {
    const uint32_t ticket = progress.Ticket();
    ThreadState state = ThreadState::kRunning;
    {
      MutexLock lock(target.claim);
      if (request.done) return;
      state = World::StateOf(*target.carrier);
      if (watch.Believes(state)) {
        ServeHandshakes(target);
        return;
      }
    }
    if (watch.Linger(state)) {
      self.Poll();
    } else {
      ScopedBlocked blocked(self);
      progress.Await(ticket);
    }
  }
}

}  // namespace heddle
