// The optimising compiler, as the VM sees it. docs/compiler.md describes what is behind it.
#pragma once

#include <cstdint>
#include <string>

#include "src/runtime/execution_engine.h"
#include "src/threads/thread.h"

namespace heddle {

// Maps the code cache and starts the compiler's thread. Call once.
Compiler& StartCompiler(Thread& self);

// For the SIGSEGV and SIGBUS handler. True if the fault was a null check of compiled code, which goes on when the
// handler returns. Async-signal-safe, and may be called before StartCompiler.
bool HandleCompiledCodeFault(void* ucontext, uintptr_t fault_address);

// For the crash report: the compiled method that holds `pc`, with the offset. Empty if there is none.
std::string DescribeCompiledCode(uintptr_t pc);

}  // namespace heddle
