#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "src/base/arena.h"
#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/object/ref.h"
#include "src/object/roots.h"

namespace heddle {

struct Klass;

// Classes that are unloaded together, with the arena and the roots that hold all of their metadata: those of one
// loader, or one hidden class that is not tied to its loader. A group lives as long as its owner, which is the
// ClassLoader or the hidden class's mirror. See class_roots.h. Every function is thread-safe and reaches no safepoint.
class ClassGroup : public NativeObject {
 public:
  enum class Lifetime : uint8_t { kPermanent, kOfOwner };

  explicit ClassGroup(Lifetime lifetime);
  virtual ~ClassGroup();
  ClassGroup(const ClassGroup&) = delete;
  ClassGroup& operator=(const ClassGroup&) = delete;

  // Shows the group to the collector, which deletes it when `owner` has died. Until then it must have no root that
  // holds an object.
  void Publish(Ref owner);

  bool can_unload() const { return can_unload_; }
  // From UnloadDeadClasses until the group is freed.
  bool is_dead() const { return is_dead_.load(std::memory_order_relaxed); }
  Handle owner() const { return owner_; }
  Arena& arena() { return arena_; }
  RootTable& roots() { return roots_; }

  // A blank Klass of this group with room for its vtable; null if class space is full.
  Klass* NewKlass(size_t vtable_size);
  void ForEachClass(FunctionRef<void(Klass&)> visitor);

  // This group's metadata points into `other`, which must therefore live as long.
  void DependOn(const ClassGroup& other);

 private:
  friend void UnloadDeadClasses();

  Arena arena_;
  RootTable roots_;
  Handle owner_;
  const bool can_unload_;
  std::atomic<bool> is_dead_ = false;
  Mutex mutex_;
  std::vector<Klass*> classes_ HEDDLE_GUARDED_BY(mutex_);
  std::vector<const ClassGroup*> dependencies_ HEDDLE_GUARDED_BY(mutex_);
};

// Keeps classes loaded while native code holds on to their metadata. Each must be reachable when it is added.
class ClassKeeper {
 public:
  ClassKeeper() = default;
  ~ClassKeeper();
  ClassKeeper(ClassKeeper&& other) noexcept = default;
  ClassKeeper& operator=(ClassKeeper&& other) noexcept {
    kept_.swap(other.kept_);
    return *this;
  }

  // The caller is running, or is in a handshake.
  void Keep(const Klass& klass);

 private:
  struct Kept {
    const ClassGroup* group;
    Handle owner;
  };

  std::vector<Kept> kept_;
};

// Whoever points into groups without keeping them alive. Both calls come while the world is stopped.
class UnloadListener {
 public:
  // A marking has ended: forget all that lies in the groups that are dead now.
  virtual void OnGroupsDied() {}
  // The class of a dead group is about to be freed.
  virtual void OnClassFreed(Klass& /*klass*/) {}

 protected:
  ~UnloadListener() = default;
};

// `listener` must live for good.
void AddUnloadListener(UnloadListener& listener);

// The arenas and the class space of all groups.
size_t MetadataBytes();
size_t UnloadedClassCount();

}  // namespace heddle
