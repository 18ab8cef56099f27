#include "src/threads/thread.h"

#include <pthread.h>

#include <algorithm>
#include <vector>

#include "src/base/check.h"
#include "src/threads/java_thread.h"
#include "src/threads/lock_word.h"
#include "src/threads/monitor_table.h"
#include "src/threads/native_thread.h"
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
  return AttachWithReserve(*identity, false);
}

Thread& Thread::Attach(JavaThread& identity) { return AttachWithReserve(identity, true); }

Thread& Thread::AttachWithReserve(JavaThread& identity, bool full_reserve) {
  HEDDLE_CHECK(current_thread_of_os == nullptr);
  Thread& self = *new Thread;
  const StackBounds& stack = NativeStackBounds();
  self.stack_end_ = stack.end;
  self.stack_base_ = stack.end + stack.bytes;
  // Somebody else's thread was not made with room for the reserve.
  self.stack_limit = stack.end + (full_reserve ? kStackReserve : std::min(kStackReserve, stack.bytes / 3));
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
