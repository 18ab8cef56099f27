// The life of compiled code: it is installed, may be retired when its speculation fails, and is invalidated when one of
// its dependencies does. Retired code is not entered any more, but its frames run on. Those of invalid code deoptimise.
#pragma once

#include "src/compiler/code/compiled_code.h"
#include "src/threads/thread.h"

namespace heddle::compiler {

// Makes `code` its entry point's, unless a dependency has broken during the compilation. The thread is running.
bool Install(Thread& self, CompiledCode& code);

// A frame of `code` is being deoptimised at `bci` of `method`, which may be inlined. A safepoint.
void OnTrap(Thread& self, CompiledCode& code, Method& method, int bci, TrapReason reason);

// These invalidate what the change has broken. Each is a safepoint.
void CheckDependentsOfSupertypes(Thread& self, const Klass& linked);
void CheckDependentsOfCallSites(Thread& self);

// For Compiler::ReleaseProfiledClasses.
void RetireCodeWithForeignClasses(Thread& self);
// After a marking, with the world stopped.
void ForgetDeadCode();

}  // namespace heddle::compiler
