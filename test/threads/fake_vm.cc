#include "test/threads/fake_vm.h"

#include <cstring>
#include <thread>
#include <vector>

#include "src/base/check.h"
#include "src/base/flags.h"
#include "src/base/os.h"
#include "src/object/roots.h"
#include "src/threads/monitor_table.h"
#include "src/threads/parking.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"

namespace heddle::fake {
namespace {

// An object has the same offset in both halves of the heap.
constexpr size_t kHalfBytes = 8 * kMiB;

uintptr_t current_half = kHeapStart;
std::atomic<size_t> used_bytes = 0;

class ObjectFields final : public ThreadFields {
  void NoteNotified(Thread& /*self*/, Ref /*thread*/) override {}
  void SetStatus(Thread& /*self*/, Ref thread, ThreadStatus status) override { Fields(thread).status = status; }
  bool IsInterrupted(Thread& /*self*/, Ref thread) override { return Fields(thread).interrupted; }
  void ClearInterrupt(Thread& /*self*/, Ref thread) override { Fields(thread).interrupted = false; }
};

Ref Allocate() {
  const size_t offset = used_bytes.fetch_add(sizeof(Object));
  HEDDLE_CHECK(offset + sizeof(Object) <= kHalfBytes);
  ::new (reinterpret_cast<void*>(current_half + offset)) Object{0, TheClass().id(), 0, ThreadStatus::kRunnable, false};
  return Ref::FromAddress(current_half + offset);
}

void Boot() {
  static ObjectFields fields;
  HEDDLE_CHECK(os::MapAt(kHeapStart, 2 * kHalfBytes) && os::MapAt(kClassSpaceStart, os::kPageSize));
  ::new (&TheClass()) Klass;
  thread_fields = &fields;
  InitializeThreads();
}

}  // namespace

void Configure(std::string_view lock_policy, bool stress) {
  if (thread_fields == nullptr) Boot();
  flags::LockPolicy = lock_policy;
  flags::StressLocks = stress;
  ChooseLockPolicy();
  TheClass().revocations = 0;
}

Handle NewObject() { return GlobalRoots().Add(Allocate()); }

Klass& TheClass() { return *reinterpret_cast<Klass*>(kClassSpaceStart); }

void Collect(Thread& self) {
  const StopTheWorld stop(self);
  const uintptr_t from = std::exchange(current_half, current_half ^ kHalfBytes);
  const auto in_from_half = [&](Ref object) { return object && object.address() - from < kHalfBytes; };
  const auto moved = [](Ref object) { return Ref::FromAddress(object.address() ^ kHalfBytes); };
  std::memset(reinterpret_cast<void*>(current_half), 0, used_bytes);
  VisitStrongVmRoots([&](RefSlot& root) {
    if (!in_from_half(root.get())) return;
    std::memcpy(moved(root.get()).At(0), root.get().At(0), sizeof(Object));
    root.set(moved(root.get()));
  });
  VisitWeakVmRoots([&](RefSlot& root) {
    if (in_from_half(root.get())) root.set(Fields(moved(root.get())).class_word != 0 ? moved(root.get()) : Ref());
  });
  std::memset(reinterpret_cast<void*>(from), 0xff, used_bytes);
}

void RunThreads(int count, const std::function<void(Thread&, int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&body, number] {
      Thread& self = Thread::Attach();
      self.java().object.set(Allocate());
      body(self, number);
      self.Detach();
    });
  }
}

void Await(Thread& self, const std::function<bool()>& condition) {
  while (!condition()) scheduler->Yield(self);
}

void AwaitStatus(Thread& self, const std::atomic<JavaThread*>& thread, ThreadStatus status) {
  Await(self, [&] { return thread != nullptr && Fields(thread.load()->object.get()).status == status; });
}

void SendInterrupt(Thread& self, JavaThread& target) {
  Fields(target.object.get()).interrupted = true;
  Interrupt(self, target);
}

}  // namespace heddle::fake
