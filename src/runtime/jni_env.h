// A thread's JNIEnv and its local references. A jobject is the address of a RefSlot, or null; a weak one is tagged.
#pragma once

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/base/memory.h"
#include "src/gc/barriers.h"
#include "src/object/handle_stack.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

inline constexpr uintptr_t kWeakTag = 1;

inline bool IsWeak(jobject object) { return (reinterpret_cast<uintptr_t>(object) & kWeakTag) != 0; }

// The root itself. What a weak one holds may be compared, but not used.
inline Handle RootOf(jobject object) {
  return Handle(reinterpret_cast<RefSlot*>(reinterpret_cast<uintptr_t>(object) & ~kWeakTag));
}

// For a running thread. A weak reference's object is held strongly from now until the innermost HandleScope ends.
inline Handle HandleOf(jobject object) {
  if (!IsWeak(object)) [[likely]]
    return RootOf(object);
  Thread& self = *Thread::Current();
  heap::KeepAlive(self, *RootOf(object));
  return self.Keep(*RootOf(object));
}

inline jobject JobjectOf(Handle handle) { return reinterpret_cast<jobject>(handle.slot()); }

// Local references lie on the thread's HandleStack. Only the thread itself uses this, while it is running, and nothing
// here reaches a safepoint.
class JniEnv : public JNIEnv, public NativeObject {
 public:
  JniEnv(Thread& thread, const JNINativeInterface_& table) : JNIEnv{&table}, thread_(thread) {}

  static JniEnv& Of(Thread& thread) { return *static_cast<JniEnv*>(thread.jni_data); }
  static JniEnv& Of(JNIEnv* env) { return *static_cast<JniEnv*>(env); }

  Thread& thread() const { return thread_; }

  jobject NewLocal(Ref value) {
    if (!value) return nullptr;
    if (deleted_.size() == floor_.deleted) return JobjectOf(thread_.Keep(value));
    const Handle reused = deleted_.back();
    deleted_.pop_back();
    reused.set(value);
    return JobjectOf(reused);
  }

  void DeleteLocal(Handle local) {
    if (!local) return;
    local.set(Ref());
    deleted_.push_back(local);
  }

  void PushFrame() {
    frames_.push_back({thread_.handles.mark(), floor_.deleted});
    floor_.deleted = deleted_.size();
  }

  // Does nothing if the current native method has pushed no frame.
  void PopFrame() {
    if (frames_.size() == floor_.frames) return;
    deleted_.resize(floor_.deleted);
    floor_.deleted = frames_.back().deleted_floor;
    thread_.handles.PopTo(frames_.back().mark);
    frames_.pop_back();
  }

  // A global root for each MonitorEnter that has had no MonitorExit. Detaching releases them.
  std::vector<Handle> entered_monitors;

 private:
  friend class NativeMethodScope;

  struct LocalFrame {
    HandleStack::Mark mark;
    size_t deleted_floor;
  };
  // What lies below belongs to outer frames.
  struct Floor {
    size_t frames = 0;
    size_t deleted = 0;
  };

  Thread& thread_;
  std::vector<LocalFrame> frames_;
  std::vector<Handle> deleted_;  // Reused, so that a loop that deletes its references needs no more room.
  Floor floor_;
};

// Hides the local frames of outer native methods, and drops those that this one leaves behind.
class NativeMethodScope {
 public:
  explicit NativeMethodScope(JniEnv& env)
      : env_(env), outer_(env.floor_), own_{env.frames_.size(), env.deleted_.size()} {
    env_.floor_ = own_;
  }
  ~NativeMethodScope() {
    env_.frames_.resize(own_.frames);
    env_.deleted_.resize(own_.deleted);
    env_.floor_ = outer_;
  }
  NativeMethodScope(const NativeMethodScope&) = delete;
  NativeMethodScope& operator=(const NativeMethodScope&) = delete;

 private:
  JniEnv& env_;
  JniEnv::Floor outer_;
  JniEnv::Floor own_;
};

}  // namespace heddle
