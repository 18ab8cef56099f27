#pragma once

namespace heddle {

// Takes the signals of faults. One that is not a null check of compiled code prints the Java and the native stack, and
// ends the process with SIGABRT. Call before the first thread attaches.
void InstallFaultHandlers();

}  // namespace heddle
