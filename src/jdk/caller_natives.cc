// The natives that ask who is calling.
#include "src/frames/frame_walker.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader.h"
#include "src/runtime/stack_trace.h"

namespace heddle {
namespace {

Ref GetCallerClass(Thread& self) {
  MethodWalker asker(self);
  asker.Next();
  if (asker && !asker.method().has(kCallerSensitive)) {
    Throw(self, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
    return {};
  }
  const Klass* caller = CallerClass(self, 2);
  return caller == nullptr ? Ref() : caller->mirror();
}

Ref LatestUserDefinedLoader(Thread& self) {
  for (MethodWalker walker(self); walker; walker.Next()) {
    const Loader& loader = *walker.method().holder->loader;
    if (!loader.is_privileged()) return *loader.object();
  }
  return {};
}

const BuiltinTable kReflection("jdk/internal/reflect/Reflection", {Bind<GetCallerClass>("getCallerClass")});
const BuiltinTable kVm("jdk/internal/misc/VM", {Bind<LatestUserDefinedLoader>("latestUserDefinedLoader0")});

}  // namespace
}  // namespace heddle
