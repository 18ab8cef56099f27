// Stack traces of threads and exceptions, and the caller of a caller-sensitive method.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "src/frames/thread_context.h"
#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

struct StackFrame {
  const Method* method;
  int bci;
};

// Innermost first.
using StackTrace = std::vector<StackFrame>;

// The frames that Java code may see, at most -XX:MaxJavaStackTraceDepth of them. `thread` is stopped or is the caller.
// Reaches no safepoint.
StackTrace CaptureStackTrace(const ThreadContext& thread);

// A StackTraceElement[] as the VM's natives return it: Java code still passes it through StackTraceElement.of.
Ref NewStackTraceElements(Thread& self, std::span<const StackFrame> frames);
// Sets the fields of an existing StackTraceElement.
bool FillStackTraceElement(Thread& self, Handle element, StackFrame frame);

// "java.lang.Thread.run(java.base@25/Thread.java:1474)". Touches no heap.
std::string DescribeFrame(StackFrame frame);
// A line "\tat <frame>" for each frame.
void PrintStackTrace(std::span<const StackFrame> frames, std::FILE* out);
// `thread` is stopped or is the caller. Touches no heap, so it works in any
// state.
void PrintStackTrace(const ThreadContext& thread, std::FILE* out);

// Records the current thread's frames in a Throwable, less those that are constructing it. If the heap has no room for
// them the trace stays empty: this never throws.
void FillInStackTrace(Thread& self, Handle throwable);
// Gives a Throwable room for a trace now, so that FillReservedStackTrace, which reaches no safepoint, needs none.
bool ReserveStackTrace(Thread& self, Handle throwable);
void FillReservedStackTrace(Thread& self, Ref throwable);

// The frames in a Throwable's `backtrace`, which may be null. These two reach no safepoint.
StackTrace ReadBacktrace(Thread& self, Ref backtrace);
// The frame that made the Throwable. Its method is null if that frame is hidden or was not recorded.
StackFrame OriginOf(Thread& self, Ref throwable);

// Whether caller-sensitive methods look through this frame: it belongs to reflection or to a method handle.
bool IsReflectionFrame(const Method& method);
// The class of the first frame that is not reflection's, below the innermost `depth` frames; null if there is none.
// Reflection.getCallerClass skips 2: itself and the caller-sensitive method. Reaches no safepoint.
Klass* CallerClass(const ThreadContext& thread, int depth);

}  // namespace heddle
