#include "src/threads/thread.h"

#include <pthread.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "src/base/check.h"
#include "src/threads/java_thread.h"
#include "src/threads/lock_word.h"
#include "src/threads/monitor_table.h"
#include "src/threads/native_thread.h"
#include "src/threads/safepoint.h"
#include "src/threads/world.h"

namespace heddle {
namespace {

struct StackBounds {
  uintptr_t end = 0;
  size_t bytes = 0;
};

// With this model a signal handler may read it.
[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* current_thread_of_os = nullptr;

const StackBounds& NativeStackBounds() {
  // Asking takes a system call, and a native thread may attach many times.
  static constinit thread_local StackBounds bounds;
  if (bounds.bytes == 0) {
    pthread_attr_t attributes;
    void* end = nullptr;
    HEDDLE_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &end, &bounds.bytes);
    pthread_attr_destroy(&attributes);
    bounds.end = reinterpret_cast<uintptr_t>(end);
  }
  return bounds;
}

std::vector<ThreadListener*>& Listeners() {
  static Immortal<std::vector<ThreadListener*>> listeners;
  return *listeners;
}

}  // namespace

Thread* Thread::Current() { return current_thread_of_os; }

Thread& Thread::Attach() {
  JavaThread* identity = JavaThread::Allocate();
  if (identity == nullptr) Fatal("cannot attach a thread: {} are alive", LockWord::kLargestOwner);
  // Somebody else's thread was not made with room for the reserve.
  const StackBounds& stack = NativeStackBounds();
  return AttachOnStack(*identity, stack.end, stack.bytes, std::min(kStackReserve, stack.bytes / 3));
}

Thread& Thread::Attach(JavaThread& identity) {
  return AttachOnStack(identity, NativeStackBounds().end, NativeStackBounds().bytes, kStackReserve);
}

Thread& Thread::AttachOnStack(JavaThread& identity, uintptr_t stack_end, size_t stack_bytes, size_t reserve) {
  HEDDLE_CHECK(current_thread_of_os == nullptr);
  Thread& self = *new Thread;
  self.stack_end_ = stack_end;
  self.stack_base_ = stack_end + stack_bytes;
  self.stack_limit = stack_end + reserve;
  self.bias_word = LockWord::Biased(identity.index).bits();
  current_thread_of_os = &self;

  World::Join(self, identity);
  self.has_roots_ = true;
  self.current_thread.set(identity.object.get());
  self.carrier_thread.set(identity.object.get());
  for (ThreadListener* listener : Listeners()) listener->OnAttach(self);
  return self;
}

void Thread::Detach() {
  HEDDLE_CHECK(current_thread_of_os == this && is_running());
  const std::vector<ThreadListener*>& listeners = Listeners();
  std::for_each(listeners.rbegin(), listeners.rend(), [&](ThreadListener* listener) { listener->OnDetach(*this); });
  has_roots_ = false;
  World::Leave(*this);
  current_thread_of_os = nullptr;
  delete this;
}

Thread& Thread::CreateGuest(JavaThread& identity, uintptr_t stack_end, uintptr_t stack_base) {
  const ScopedBlocked blocked(*this);
  current_thread_of_os = nullptr;
  Thread& guest = AttachOnStack(identity, stack_end, stack_base - stack_end, kStackReserve);
  guest.state_.store(ThreadState::kBlocked);
  ReportSafe();
  current_thread_of_os = this;
  return guest;
}

void Thread::DestroyGuest(Thread& guest) {
  const ScopedBlocked blocked(*this);
  current_thread_of_os = &guest;
  guest.state_.store(ThreadState::kRunning);
  guest.ServePoll();
  guest.Detach();
  current_thread_of_os = this;
}

void Thread::SwitchToGuest(Thread& guest) {
  guest.host_.store(this, std::memory_order_relaxed);
  guest.carrier_thread.set(carrier_thread.get());
  java_->guest.store(guest.java_, std::memory_order_release);
  PassNativeThread(guest);
}

void Thread::SwitchToHost() {
  Thread& host = *this->host();
  host_.store(nullptr, std::memory_order_relaxed);
  host.java_->guest.store(nullptr, std::memory_order_relaxed);
  PassNativeThread(host);
}

// One thread enters kBlocked and the other leaves it, as in ScopedBlocked, but they share the fence.
void Thread::PassNativeThread(Thread& next) {
  next.tlab_top = std::exchange(tlab_top, 0);
  next.tlab_end = std::exchange(tlab_end, 0);
  next.scoped_value_cache.set(scoped_value_cache.get());
  scoped_value_cache.set(Ref());
  InvalidateRefs();
  current_thread_of_os = &next;
  next.state_.store(ThreadState::kRunning, kThreadSanitizer ? std::memory_order_seq_cst : std::memory_order_relaxed);
  state_.store(ThreadState::kBlocked);
  if (stack_trigger.load() == kPollRequested) ReportSafe();
}

void Thread::SetStackLimit(uintptr_t limit) {
  uintptr_t expected = stack_limit;
  stack_limit = limit;
  stack_trigger.compare_exchange_strong(expected, limit);
}

void AddThreadListener(ThreadListener& listener) { Listeners().push_back(&listener); }

void InitializeThreads() {
  PrepareHeavyFence();
  InitializeJavaThreads();
  InitializeMonitorTable();
  ChooseLockPolicy();
}

}  // namespace heddle
