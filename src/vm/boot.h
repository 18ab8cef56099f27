#pragma once

#include "src/threads/thread.h"

namespace heddle {

// Starts the VM by the flags and Settings(), and brings the JDK up to where it can load the main class. Returns the
// calling thread, attached and running; or prints why the VM cannot start and returns null.
Thread* BootVm();

}  // namespace heddle
