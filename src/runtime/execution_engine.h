// What the runtime and the interpreter ask of the tiers above them. src/vm wires it.
#pragma once

#include "src/frames/interpreter_frame.h"
#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/threads/thread.h"

namespace heddle {

// Each call is a safepoint, and none throws.
class Compiler {
 public:
  // The method's calls_left has run out. The compiler refills it, and sets Method::entry when there is code.
  virtual void OnHotMethod(Thread& self, Method& method) = 0;
  // Its back_edges_left has run out, and `frame` stands at the start of a loop. The compiler refills it. It returns
  // null, or code to replace the frame with. That code is jumped to like a method's entry after the frame is popped,
  // with rdi pointing at a copy of the InterpreterFrame that is valid until the first safepoint. It takes over the
  // frame's monitors, and checks no stack limit.
  virtual const void* OnHotLoop(Thread& self, InterpreterFrame& frame) = 0;
  // `klass` is being linked: the hierarchy's facts in Klass and Method already count it, and it has no instance yet.
  virtual void OnClassLinked(Thread& self, Klass& klass) = 0;
  // The target of a CallSite has just been changed.
  virtual void OnCallSiteChanged(Thread& self, Handle call_site) = 0;

  // A marking is about to look for dead classes: give up the code that only keeps some loaded because a profile saw
  // them.
  virtual void ReleaseProfiledClasses(Thread& self) = 0;

 protected:
  ~Compiler() = default;
};

struct ExecutionEngine {
  const void* first_entry = nullptr;  // The entry of a method that has never run.
  const void* deoptimize = nullptr;   // For ThreadContext::deoptimize.
  Compiler* compiler = nullptr;       // Null under -Xint, and until the VM can start threads.
};

inline constinit ExecutionEngine engine;

}  // namespace heddle
