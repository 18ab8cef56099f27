#pragma once

#include <cstdio>

#include "src/threads/thread.h"

namespace heddle {

// Prints every thread's name, state and stack, with the world stopped.
void PrintThreadDump(Thread& self, std::FILE* out);

}  // namespace heddle
