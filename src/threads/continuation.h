// Stacks that can be left in the middle and resumed later, on any native thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "src/base/mutex.h"

namespace heddle {

// A stack grows from `base` down to `end`, and an access to the page below that faults, if the pool had a guard left.
struct GuardedStack {
  uintptr_t end = 0;
  uintptr_t base = 0;
};

// Stacks of one size. A guarded one takes two of the process's mappings, so only so many have a guard. Thread-safe.
class StackPool {
 public:
  StackPool(size_t stack_bytes, size_t most_guarded);
  // Every stack has been given back.
  ~StackPool();
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;

  // The stack given back last, whose pages are warm, or else a new one. Empty if the system has run dry.
  std::optional<GuardedStack> Take();
  void GiveBack(GuardedStack stack);
  // GiveBack, and the system gets the pages.
  void Discard(GuardedStack stack);

 private:
  const size_t stack_bytes_;
  Mutex mutex_;
  size_t guards_left_ HEDDLE_GUARDED_BY(mutex_);
  std::vector<GuardedStack> idle_ HEDDLE_GUARDED_BY(mutex_);
};

// A call of `body` on a stack of its own. Callers order their uses of it. One that is destroyed before it is done is
// dropped without unwinding, which generated frames would not survive; its stack may then be used again.
class Continuation {
 public:
  using Body = void (*)(Continuation& continuation, void* argument);

  Continuation(GuardedStack stack, Body body, void* argument);
  ~Continuation();
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;

  // Starts or resumes the body, and returns when it yields or ends.
  void Enter();
  // For the body. It may return on another native thread, so keep no thread-local's address across it.
  void Yield();

  bool is_done() const { return is_done_; }
  GuardedStack stack() const { return stack_; }

 private:
  struct Entry;

  void SwitchSides();

  GuardedStack stack_;
  Body body_;
  void* argument_;
  bool is_done_ = false;
  void* other_side_;  // Where the side that is not running stands.
  // ThreadSanitizer's view of the body, and of the side that is not running.
  void* fiber_ = nullptr;
  void* other_fiber_ = nullptr;
};

}  // namespace heddle
