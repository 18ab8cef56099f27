#pragma once

#include <cstdint>

#include "src/base/memory.h"
#include "src/frames/thread_context.h"

namespace heddle {

class JavaThread;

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
  // Frees this object.
  void Detach();

  // The Java thread that runs on this native thread now.
  JavaThread& java() const { return *java_; }

  // A safepoint: serves a pending stop or handshake.
  void Poll() {
    InvalidateRefs();
    if (poll_requested()) [[unlikely]]
      ServePoll();
  }
  void ServePoll();

  void BecomeSafe();
  void BecomeRunning();

  // Each belongs to the package that it names.
  void* gc_data = nullptr;
  void* jni_data = nullptr;
  void* compiler_data = nullptr;

 private:
  JavaThread* java_ = nullptr;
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
