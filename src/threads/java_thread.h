#pragma once

#include <atomic>
#include <cstdint>

#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/object/ref.h"
#include "src/threads/futex.h"
#include "src/threads/thread.h"

namespace heddle {

class FatMonitor;
struct HandshakeRequest;
struct Klass;

// Where a thread stands in a monitor or a VmLock.
enum class QueueState : uint8_t {
  kNone,
  kWaiting,   // In the wait set.
  kEntering,  // In the entry queue.
  kHeir,      // Taken from the entry queue to try again.
  kGranted,   // Taken from the entry queue and made the owner.
};

// The values of Thread.FieldHolder.threadStatus.
enum class ThreadStatus : int32_t {
  kNew = 0,
  kEnded = 0x2,
  kRunnable = 0x5,
  kSleeping = 0xe1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1a1,
  kParked = 0x291,
  kTimedParked = 0x2a1,
  kBlocked = 0x401,
};

// The identity of a Java thread, apart from the native thread that carries it: what owns monitors, parks and is
// woken. Identities are reused and never freed, so a late wake-up or handshake is harmless.
class JavaThread : public NativeObject {
 public:
  // Null if every index is in use.
  static JavaThread* Allocate();
  void Release();

  static JavaThread& WithIndex(uint32_t index);
  // Unused identities too, whose `object` is null. The visitor must reach no safepoint.
  static void ForEach(FunctionRef<void(JavaThread&)> visitor);

  const uint32_t index;  // Names it in lock words. Never 0.
  RefSlot object;        // Its java.lang.Thread, if it has one. A strong root.

  Parker parker;
  std::atomic<bool> permit = false;  // LockSupport's.

  std::atomic<ThreadStatus> status = ThreadStatus::kRunnable;
  std::atomic<JavaThread*> guest = nullptr;  // What runs on its native thread in its place.
  std::atomic<bool> is_unmounting = false;   // It needs more than the parker's token to run again.

  // Changed under the lock of the queue that it is in.
  std::atomic<QueueState> queue_state = QueueState::kNone;
  bool is_starving = false;
  bool waits_unmounted = false;
  JavaThread* previous_in_queue = nullptr;
  JavaThread* next_in_queue = nullptr;

  // What it is blocked on. Others read these only while the world is stopped.
  FatMonitor* awaited_monitor = nullptr;
  const Klass* awaited_class = nullptr;

  // Whoever holds the claim and finds the thread not running may act on its behalf.
  Mutex claim;
  Thread* carrier HEDDLE_GUARDED_BY(claim) = nullptr;
  HandshakeRequest* requests HEDDLE_GUARDED_BY(claim) = nullptr;

  // These belong to src/runtime.
  bool keeps_vm_alive = false;
  void (*body)(Thread&) = nullptr;

 private:
  explicit JavaThread(uint32_t own_index) : index(own_index) {}
};

// The fields of a java.lang.Thread that blocking needs. The runtime supplies them, since the door to the heap lies
// above this package. No function reaches a safepoint.
class ThreadFields {
 public:
  virtual void SetStatus(Thread& self, Ref thread, ThreadStatus status) = 0;
  virtual void NoteNotified(Thread& self, Ref thread) = 0;
  virtual bool IsInterrupted(Thread& self, Ref thread) = 0;
  virtual void ClearInterrupt(Thread& self, Ref thread) = 0;

 protected:
  ~ThreadFields() = default;
};

// Set before any identity has an object.
inline constinit ThreadFields* thread_fields = nullptr;

void SetStatus(Thread& self, JavaThread& thread, ThreadStatus status);
bool IsInterrupted(Thread& self);
// Tests and clears.
bool TakeInterrupt(Thread& self);

// Shows `status` for a while, and then kRunnable again.
class ScopedStatus {
 public:
  ScopedStatus(Thread& self, ThreadStatus status) : self_(self) { SetStatus(self_, self_.java(), status); }
  ~ScopedStatus() { SetStatus(self_, self_.java(), ThreadStatus::kRunnable); }
  ScopedStatus(const ScopedStatus&) = delete;
  ScopedStatus& operator=(const ScopedStatus&) = delete;

 private:
  Thread& self_;
};

// Makes the identities' objects roots. Called once.
void InitializeJavaThreads();

}  // namespace heddle
