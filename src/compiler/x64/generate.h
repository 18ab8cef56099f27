#pragma once

#include <span>

#include "src/compiler/code/compiled_code.h"
#include "src/compiler/ir/graph.h"
#include "src/threads/thread.h"

namespace heddle::compiler::x64 {

// Allocates registers for a lowered graph and puts its code into the code cache. The thread is safe.
CompiledCode& GenerateCode(Thread& self, const Graph& graph, EntryPoint& entry);

}  // namespace heddle::compiler::x64
