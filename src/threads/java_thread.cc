#include "src/threads/java_thread.h"

#include <vector>

#include "src/object/roots.h"
#include "src/threads/lock_word.h"

namespace heddle {
namespace {

struct Identities final : RootProvider {
  void VisitStrongRoots(RootVisitor visitor) override {
    JavaThread::ForEach([&](JavaThread& thread) { visitor(thread.object); });
  }

  Mutex mutex;
  std::vector<JavaThread*> all HEDDLE_GUARDED_BY(mutex);  // By index, from 1.
  std::vector<JavaThread*> unused HEDDLE_GUARDED_BY(mutex);
};

Identities& TheIdentities() {
  static Immortal<Identities> identities;
  return *identities;
}

}  // namespace

void InitializeJavaThreads() { AddRootProvider(TheIdentities()); }

// An ended thread holds no monitor, so what is still biased to its index is simply biased to the next user.
JavaThread* JavaThread::Allocate() {
  Identities& identities = TheIdentities();
  MutexLock lock(identities.mutex);
  if (identities.unused.empty()) {
    if (identities.all.size() == LockWord::kLargestOwner) return nullptr;
    return identities.all.emplace_back(new JavaThread(static_cast<uint32_t>(identities.all.size() + 1)));
  }
  JavaThread* thread = identities.unused.back();
  identities.unused.pop_back();
  thread->permit.store(false, std::memory_order_relaxed);
  return thread;
}

void JavaThread::Release() {
  Identities& identities = TheIdentities();
  MutexLock lock(identities.mutex);
  object.set(Ref());
  body = nullptr;
  identities.unused.push_back(this);
}

JavaThread& JavaThread::WithIndex(uint32_t index) {
  Identities& identities = TheIdentities();
  MutexLock lock(identities.mutex);
  return *identities.all[index - 1];
}

void JavaThread::ForEach(FunctionRef<void(JavaThread&)> visitor) {
  Identities& identities = TheIdentities();
  MutexLock lock(identities.mutex);
  for (JavaThread* thread : identities.all) visitor(*thread);
}

void SetStatus(Thread& self, JavaThread& thread, ThreadStatus status) {
  thread.status.store(status, std::memory_order_relaxed);
  if (const Ref object = thread.object.get()) thread_fields->SetStatus(self, object, status);
}

bool IsInterrupted(Thread& self) {
  const Ref object = self.java().object.get();
  return object && thread_fields->IsInterrupted(self, object);
}

bool TakeInterrupt(Thread& self) {
  if (!IsInterrupted(self)) return false;
  thread_fields->ClearInterrupt(self, self.java().object.get());
  return true;
}

}  // namespace heddle
