#pragma once

#include <atomic>
#include <cstdint>

#include "src/base/memory.h"
#include "src/frames/thread_context.h"
#include "src/threads/asymmetric_fence.h"

namespace heddle {

class JavaThread;

enum class ThreadState : uint32_t {
  kRunning,
  kSafe,
  kBlocked,  // Safe, and it will pass a full fence before it runs again.
};

// A native thread that is attached to the VM. Functions take the current one as `self`.
//
// A running thread may touch the heap and holds up safepoints until it polls. A safe one (blocked, in native code or
// compiling) may touch neither the heap nor its roots, and holds up nobody.
class Thread : public ThreadContext, public NativeObject {
 public:
  // Null on a thread that is not attached. For the VM's entry points and signal handlers only.
  static Thread* Current();

  // Attaches the calling native thread, which is then running, with a Java thread's identity but no Thread object.
  // The stack limit follows from the native stack's bounds.
  static Thread& Attach();
  // The same for a thread that the VM has started, with the identity that its parent made.
  static Thread& Attach(JavaThread& identity);
  // Frees this object and the identity.
  void Detach();

  // A guest is a Thread with a stack of its own but no native thread: it borrows that of a host, and is blocked while
  // it has none. The calls are made on the current thread. The first two are safepoints.
  Thread& CreateGuest(JavaThread& identity, uintptr_t stack_end, uintptr_t stack_base);
  void DestroyGuest(Thread& guest);
  // These pass on the native thread and all that goes with it. The caller then switches stacks and polls the other one.
  void SwitchToGuest(Thread& guest);
  void SwitchToHost();
  // Null unless this is a guest that is running.
  Thread* host() const { return host_.load(std::memory_order_relaxed); }

  // The Java thread that runs on this native thread now.
  JavaThread& java() const { return *java_; }

  // A safepoint: serves a pending stop or handshake.
  void Poll() {
    InvalidateRefs();
    if (poll_requested()) [[unlikely]]
      ServePoll();
  }
  void ServePoll();

  // Neither costs a fence. src/threads/safepoint.cc has the protocol. Both leave errno alone.
  void BecomeSafe() {
    InvalidateRefs();
    if (StoreThenLoad(state_, ThreadState::kSafe, stack_trigger) == kPollRequested) [[unlikely]]
      ReportSafe();
  }
  void BecomeRunning() {
    if (StoreThenLoad(state_, ThreadState::kRunning, stack_trigger) == kPollRequested) [[unlikely]]
      ServePoll();
  }
  bool is_running() const { return state_.load(std::memory_order_relaxed) == ThreadState::kRunning; }

  // Moves stack_limit without losing a requested poll. Only the thread itself may call it.
  void SetStackLimit(uintptr_t limit);
  // The native stack's lowest and highest addresses.
  uintptr_t stack_end() const { return stack_end_; }
  uintptr_t stack_base() const { return stack_base_; }

  // Each belongs to the package that it names.
  void* gc_data = nullptr;
  void* jni_data = nullptr;
  void* compiler_data = nullptr;
  void* fiber = nullptr;
  // A guest keeps its host while either is not 0.
  uint32_t pins = 0;
  uint32_t foreign_calls = 0;  // Those under way from the VM into Java, and from Java into native code.
  // For src/runtime, which must notice when making an exception needs another one.
  uint8_t exceptions_in_making = 0;
  bool is_making_out_of_memory = false;

 private:
  friend class ScopedBlocked;
  friend class World;

  static Thread& AttachOnStack(JavaThread& identity, uintptr_t stack_end, size_t stack_bytes, size_t reserve);
  void PassNativeThread(Thread& next);
  static void ReportSafe();

  std::atomic<ThreadState> state_ = ThreadState::kBlocked;
  bool has_roots_ = false;  // From just before the listeners' OnAttach to just after their OnDetach.
  JavaThread* java_ = nullptr;
  std::atomic<Thread*> host_ = nullptr;
  Thread* previous_ = nullptr;
  Thread* next_ = nullptr;
  uintptr_t stack_end_ = 0;
  uintptr_t stack_base_ = 0;
};

// Makes a running thread safe for a while. A safepoint.
class ScopedSafe {
 public:
  explicit ScopedSafe(Thread& self) : self_(self) { self_.BecomeSafe(); }
  ~ScopedSafe() { self_.BecomeRunning(); }
  ScopedSafe(const ScopedSafe&) = delete;
  ScopedSafe& operator=(const ScopedSafe&) = delete;

 private:
  Thread& self_;
};

// Makes a safe thread running for a while.
class ScopedRunning {
 public:
  explicit ScopedRunning(Thread& self) : self_(self) { self_.BecomeRunning(); }
  ~ScopedRunning() { self_.BecomeSafe(); }
  ScopedRunning(const ScopedRunning&) = delete;
  ScopedRunning& operator=(const ScopedRunning&) = delete;

 private:
  Thread& self_;
};

// A package that keeps state for each native thread. Both calls come on that thread, while it is running.
class ThreadListener {
 public:
  virtual void OnAttach(Thread& self) = 0;
  virtual void OnDetach(Thread& self) = 0;

 protected:
  ~ThreadListener() = default;
};

// Call before the first thread attaches.
void AddThreadListener(ThreadListener& listener);

// Sets up safepoints, monitors and the scheduler from the flags. Call once, before the first thread attaches.
void InitializeThreads();

}  // namespace heddle
