// Throwing Java exceptions from the VM.
//
// Throughout the runtime, a function that fails sets the thread's pending exception and returns null, false or zero.
// It must be called with none pending, and it is a safepoint unless its comment says otherwise.
#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <string_view>

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// `class_name` is a boot class in internal form, such as "java/lang/LinkageError". Messages are modified UTF-8. If
// making the exception fails, that failure is pending instead.
void Throw(Thread& self, const char* class_name);
void ThrowMessage(Thread& self, const char* class_name, std::string_view message);
void ThrowFormatted(Thread& self, const char* class_name, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
void Throw(Thread& self, const char* class_name, fmt::format_string<Args...> format, const Args&... arguments) {
  ThrowFormatted(self, class_name, format.get(), fmt::make_format_args(arguments...));
}

// Constructs any Throwable with (String), or with () if `message` is null, and sets its cause if that is not null.
Ref NewThrowable(Thread& self, Klass& klass, Handle message, Handle cause = {});
// An empty message becomes null.
void ThrowWithCause(Thread& self, const char* class_name, std::string_view message, Handle cause);

// These two run no Java code, and work when the stack or the heap is exhausted.
void ThrowStackOverflow(Thread& self);
void ThrowOutOfMemory(Thread& self, std::string_view message);

// What bytecodes throw, with HotSpot's messages.
void ThrowNullPointer(Thread& self);
void ThrowDivisionByZero(Thread& self);
void ThrowArrayIndex(Thread& self, int32_t index, int32_t length);
void ThrowArrayStore(Thread& self, const Klass& value_class);
void ThrowClassCast(Thread& self, const Klass& from, const Klass& to);
void ThrowIllegalMonitorState(Thread& self);

// Initialises the classes above and sets aside what OutOfMemoryError needs. Called once, after System.initPhase1.
// Until then a throw ends the process with a report.
bool InitializeExceptions(Thread& self);

// Prints and clears the pending exception without running Java code, so it also works during boot.
void PrintPendingException(Thread& self);

}  // namespace heddle
