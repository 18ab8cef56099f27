#include "src/runtime/wait_for_graph.h"

#include <algorithm>
#include <unordered_set>

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/java_threads.h"
#include "src/threads/fat_monitor.h"
#include "src/threads/java_thread.h"

namespace heddle {
namespace {

constexpr const char* kOwnable = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

constinit BootClass ownable(kOwnable);
constinit BootField exclusive_owner(kOwnable, "exclusiveOwnerThread");
constinit BootField park_blocker("java/lang/Thread", "parkBlocker");

}  // namespace

WaitForGraph::WaitForGraph(Thread& self)
    : self_(self),
      ownable_(ownable.Get(self)),
      owner_offset_(exclusive_owner.Offset(self)),
      blocker_offset_(park_blocker.Offset(self)) {}

WaitEdge WaitForGraph::EdgeInVm(Ref thread) const {
  using enum WaitEdge::On;
  const JavaThread* identity = IdentityOf(self_, thread);
  if (identity == nullptr) return {};
  if (const Klass* klass = identity->awaited_class) {
    const auto* initializer = static_cast<const JavaThread*>(klass->initializer.load());
    return {thread, kInitializer, klass->mirror(), initializer == nullptr ? Ref() : initializer->object.get()};
  }
  FatMonitor* monitor = identity->awaited_monitor;
  if (monitor == nullptr) return {};
  const Ref object = monitor->object().get();
  if (identity->queue_state == QueueState::kWaiting) {
    const bool joins = identity->status == ThreadStatus::kWaiting && IsInstance(object, *known_classes.thread);
    return joins ? WaitEdge{thread, kJoin, object, object} : WaitEdge{};
  }
  const uint32_t owner = monitor->owner();
  const bool is_held_by_another = owner != FatMonitor::kNoOwner && owner != identity->index;
  return {thread, kMonitor, object, is_held_by_another ? JavaThread::WithIndex(owner).object.get() : Ref()};
}

WaitEdge WaitForGraph::EdgeOfParked(Ref thread) const {
  const Ref blocker = heap::Load<Ref>(self_, thread, blocker_offset_);
  if (!IsInstance(blocker, ownable_)) return {};
  return {thread, WaitEdge::On::kSynchronizer, blocker, heap::Load<Ref>(self_, blocker, owner_offset_)};
}

WaitEdge WaitForGraph::EdgeFrom(Ref thread) const {
  const WaitEdge edge = EdgeInVm(thread);
  return edge.on != WaitEdge::On::kNothing ? edge : EdgeOfParked(thread);
}

// A thread waits for one other at most, so each path is followed until it ends or meets one that has been seen.
std::vector<std::vector<WaitEdge>> WaitForGraph::FindDeadlocks(const StopTheWorld& stop) const {
  std::vector<std::vector<WaitEdge>> cycles;
  std::unordered_set<uint32_t> seen;
  stop.ForEachThread([&](Thread& start) {
    std::vector<WaitEdge> path;
    Ref thread = start.java().object.get();
    while (thread && seen.insert(thread.bits()).second) thread = path.emplace_back(EdgeFrom(thread)).holder;
    const auto first = std::ranges::find(path, thread, &WaitEdge::waiter);
    if (thread && first != path.end()) cycles.emplace_back(first, path.end());
  });
  return cycles;
}

}  // namespace heddle
