#pragma once

#include <atomic>
#include <cstdint>

#include "src/frames/convention.h"
#include "src/object/handle_stack.h"
#include "src/object/ref.h"
#include "src/object/roots.h"
#include "src/object/slot.h"

namespace heddle {

// The part of a native thread that generated code reaches through r15. Thread derives from it, at offset 0.
struct ThreadContext {
  static constexpr uintptr_t kPollRequested = UINTPTR_MAX;

  // Keeps `value` until the innermost HandleScope ends.
  Handle Keep(Ref value) { return handles.Push(value); }
  bool has_exception() const { return static_cast<bool>(pending_exception.get()); }
  Ref TakeException() {
    const Ref exception = pending_exception.get();
    pending_exception.set(Ref());
    return exception;
  }
  bool poll_requested() const { return stack_trigger.load(std::memory_order_relaxed) == kPollRequested; }

  // The slots below, the handles and the frames. The thread is stopped, or is the caller.
  void VisitRoots(RootVisitor visitor);
  // For a marking: the owners of the classes whose code is on the stack. The visitor must not change these roots.
  void VisitClassesInUse(RootVisitor visitor) const;

  // stack_limit, or kPollRequested. So `cmp rsp, [r15 + stack_trigger]; jb` is both the stack check and the poll.
  std::atomic<uintptr_t> stack_trigger = 0;
  // Java frames stay above it. Below lies a reserve for the VM, native code, signals and deoptimisation.
  uintptr_t stack_limit = 0;
  // Where the return address into the youngest Java frame lies; null if there is none. Stale while Java code runs.
  uintptr_t* top_frame = nullptr;
  // The allocation buffer. It is zeroed already.
  uintptr_t tlab_top = 0;
  uintptr_t tlab_end = 0;
  uint8_t* card_table = nullptr;  // Biased: indexed by an address shifted right.
  void* snapshot_log = nullptr;   // Null unless a concurrent marking is running.
  const void* deoptimize = nullptr;
  RefSlot pending_exception;
  // The lock word of an object that is biased to the current Java thread and not held.
  uint32_t bias_word = 0;
  RefSlot current_thread;  // Thread.currentThread()
  RefSlot carrier_thread;
  RefSlot scoped_value_cache;
  HandleStack handles;
  Slot extra_arguments[kMostArgumentSlots - kRegisterArguments] = {};
};

// Frees the handles made since it began. Every builtin, native call and call from generated code has one around it.
class HandleScope {
 public:
  explicit HandleScope(ThreadContext& thread) : handles_(thread.handles), mark_(handles_.mark()) {}
  ~HandleScope() { handles_.PopTo(mark_); }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

 private:
  HandleStack& handles_;
  HandleStack::Mark mark_;
};

}  // namespace heddle
