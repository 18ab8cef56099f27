// Signals that Java code handles, and SIGQUIT's thread dump.
#pragma once

#include <cstdint>
#include <string_view>

#include "src/threads/thread.h"

namespace heddle {

// The handlers as jdk.internal.misc.Signal names them. Any other value is the address of a native one.
inline constexpr intptr_t kSignalRefused = -1;
inline constexpr intptr_t kSignalDefault = 0;
inline constexpr intptr_t kSignalIgnored = 1;
inline constexpr intptr_t kSignalToJava = 2;

// Starts the thread that delivers signals to Java, catches SIGQUIT, and disarms SIGPIPE and SIGXFSZ.
bool StartSignalDispatcher(Thread& self);

// Returns the previous handler, or kSignalRefused.
intptr_t SetSignalHandler(int signal, intptr_t handler);
bool RaiseSignal(int signal);
// The number of "INT" and the like, or -1.
int FindSignal(std::string_view name);

}  // namespace heddle
