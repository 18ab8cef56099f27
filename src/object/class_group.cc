#include "src/object/class_group.h"

#include <algorithm>

#include "src/object/class_roots.h"
#include "src/object/class_space.h"
#include "src/object/hierarchy.h"
#include "src/object/well_known.h"

namespace heddle {
namespace {

constinit std::atomic<size_t> arena_bytes = 0;
constinit std::atomic<size_t> unloaded_classes = 0;

class Groups final : public RootProvider {
 public:
  Groups() { AddRootProvider(*this); }

  void VisitStrongRoots(RootVisitor visitor) override {
    MutexLock lock(mutex);
    for (ClassGroup* group : permanent) group->roots().Visit(visitor);
  }

  Mutex mutex;
  std::vector<ClassGroup*> permanent HEDDLE_GUARDED_BY(mutex);
  std::vector<ClassGroup*> unloadable HEDDLE_GUARDED_BY(mutex);
  std::vector<ClassGroup*> dead HEDDLE_GUARDED_BY(mutex);
  std::vector<UnloadListener*> listeners HEDDLE_GUARDED_BY(mutex);
  std::vector<void (*)(RootVisitor)> further_roots HEDDLE_GUARDED_BY(mutex);
};

Groups& AllGroups() {
  static Immortal<Groups> groups;
  return *groups;
}

// The group that `object` owns or, for a mirror, stands in; null for any other object.
ClassGroup* GroupBehind(Ref object, const Klass& klass) {
  if (klass.shape == Shape::kMirror) return KlassOfMirror(object)->group;
  if (!klass.IsSubtypeOf(*known_classes.class_loader)) return nullptr;
  return object.At<std::atomic<ClassGroup*>>(known_offsets.loader_data)->load(std::memory_order_acquire);
}

}  // namespace

ClassGroup::ClassGroup(Lifetime lifetime)
    : arena_(Arena::Sharing::kThreadSafe, &arena_bytes),
      owner_(roots_.Add(Ref())),
      can_unload_(lifetime == Lifetime::kOfOwner) {}

ClassGroup::~ClassGroup() {
  for (Klass* klass : classes_) FreeKlass(*klass);
}

void ClassGroup::Publish(Ref owner) {
  owner_.set(owner);
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  (can_unload_ ? groups.unloadable : groups.permanent).push_back(this);
}

Klass* ClassGroup::NewKlass(size_t vtable_size) {
  Klass* klass = heddle::NewKlass(vtable_size);
  if (klass == nullptr) return nullptr;
  klass->group = this;
  klass->has_class_roots = can_unload_;
  MutexLock lock(mutex_);
  classes_.push_back(klass);
  return klass;
}

void ClassGroup::ForEachClass(FunctionRef<void(Klass&)> visitor) {
  MutexLock lock(mutex_);
  for (Klass* klass : classes_) visitor(*klass);
}

void ClassGroup::DependOn(const ClassGroup& other) {
  if (&other == this || !other.can_unload_) return;
  MutexLock lock(mutex_);
  const auto place = std::ranges::lower_bound(dependencies_, &other);
  if (place != dependencies_.end() && *place == &other) return;
  dependencies_.insert(place, &other);
  roots_.Add(*other.owner_);
}

ClassKeeper::~ClassKeeper() {
  for (const Kept& kept : kept_) GlobalRoots().Remove(kept.owner);
}

void ClassKeeper::Keep(const Klass& klass) {
  const ClassGroup* group = klass.group;
  if (!group->can_unload() || std::ranges::contains(kept_, group, &Kept::group)) return;
  kept_.push_back({group, GlobalRoots().Add(*group->owner())});
}

void AddUnloadListener(UnloadListener& listener) {
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  groups.listeners.push_back(&listener);
}

size_t MetadataBytes() { return arena_bytes.load(std::memory_order_relaxed) + ClassSpaceUsedBytes(); }
size_t UnloadedClassCount() { return unloaded_classes.load(std::memory_order_relaxed); }

void VisitClassRootsOf(Ref object, RootVisitor visitor) {
  const Klass& klass = *KlassOf(object);
  if (klass.group->can_unload()) visitor(*klass.group->owner().slot());
  ClassGroup* group = GroupBehind(object, klass);
  if (group == nullptr || !group->can_unload()) return;
  if (*group->owner() == object) {
    group->roots().Visit(visitor);
  } else {
    visitor(*group->owner().slot());
  }
}

void VisitClassRoots(RootVisitor visitor) {
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  for (ClassGroup* group : groups.unloadable) group->roots().Visit(visitor);
  for (const auto visit : groups.further_roots) visit(visitor);
}

void AddClassRoots(void (*visit)(RootVisitor)) {
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  groups.further_roots.push_back(visit);
}

void UnloadDeadClasses() {
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  const auto died = std::ranges::partition(groups.unloadable, [](ClassGroup* group) { return !!group->owner(); });

  for (ClassGroup* group : died) {
    group->is_dead_.store(true, std::memory_order_relaxed);
    group->ForEachClass([](const Klass& klass) {
      RemoveFromHierarchy(klass);
      if (klass.file != nullptr) unloaded_classes.fetch_add(1, std::memory_order_relaxed);
    });
    groups.dead.push_back(group);
  }
  groups.unloadable.erase(died.begin(), died.end());
  for (UnloadListener* listener : groups.listeners) listener->OnGroupsDied();
}

void FreeUnloadedClasses() {
  Groups& groups = AllGroups();
  MutexLock lock(groups.mutex);
  for (ClassGroup* group : groups.dead) {
    for (UnloadListener* listener : groups.listeners) {
      group->ForEachClass([&](Klass& klass) { listener->OnClassFreed(klass); });
    }
  }
  for (const ClassGroup* group : std::exchange(groups.dead, {})) delete group;
}

}  // namespace heddle
