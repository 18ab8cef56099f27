// Lets the VM link while src/compiler has no back end.
#include "src/compiler/compiler.h"

namespace heddle {

[[gnu::weak]] bool HandleCompiledCodeFault(void* /*ucontext*/, uintptr_t /*fault_address*/) { return false; }
[[gnu::weak]] std::string DescribeCompiledCode(uintptr_t /*pc*/) { return {}; }

}  // namespace heddle
