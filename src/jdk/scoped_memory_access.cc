// Closing a shared Arena. The library has marked the session closed, and frees its memory when this returns. A @Scoped
// method checks the session and then touches the memory, so every thread has to be seen outside all such methods once:
// whatever it enters afterwards finds the session closed.
#include <algorithm>
#include <vector>

#include "src/frames/frame_walker.h"
#include "src/runtime/builtins.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

bool IsInScopedMethod(const Thread& thread) {
  for (MethodWalker walker(thread); walker; walker.Next()) {
    if (walker.method().has(kScoped)) return true;
  }
  return false;
}

// The other threads that are in a @Scoped method now.
std::vector<const Thread*> FindAccessors(Thread& self) {
  std::vector<const Thread*> accessors;
  const StopTheWorld stop(self);
  stop.ForEachThread([&](const Thread& thread) {
    if (&thread != &self && IsInScopedMethod(thread)) accessors.push_back(&thread);
  });
  return accessors;
}

void CloseScope(Thread& self) {
  for (std::vector<const Thread*> awaited = FindAccessors(self); !awaited.empty();) {
    scheduler->Yield(self);
    const std::vector<const Thread*> accessors = FindAccessors(self);
    std::erase_if(awaited, [&](const Thread* thread) { return !std::ranges::contains(accessors, thread); });
  }
}

const BuiltinTable kScopedMemoryAccess("jdk/internal/misc/ScopedMemoryAccess",
                                       {Bind<DoNothing>("registerNatives"), Bind<CloseScope>("closeScope0")});

}  // namespace
}  // namespace heddle
