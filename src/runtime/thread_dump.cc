#include "src/runtime/thread_dump.h"

#include <string_view>

#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/stack_trace.h"
#include "src/threads/java_thread.h"
#include "src/threads/safepoint.h"

namespace heddle {
namespace {

// As jstack words them.
std::string_view Describe(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew:
      return "NEW";
    case ThreadStatus::kEnded:
      return "TERMINATED";
    case ThreadStatus::kRunnable:
      return "RUNNABLE";
    case ThreadStatus::kSleeping:
      return "TIMED_WAITING (sleeping)";
    case ThreadStatus::kWaiting:
      return "WAITING (on object monitor)";
    case ThreadStatus::kTimedWaiting:
      return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::kParked:
      return "WAITING (parking)";
    case ThreadStatus::kTimedParked:
      return "TIMED_WAITING (parking)";
    case ThreadStatus::kBlocked:
      return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

}  // namespace

void PrintThreadDump(Thread& self, std::FILE* out) {
  const StopTheWorld stop(self);
  std::fputs("Full thread dump:\n\n", out);
  stop.ForEachThread([&](Thread& thread) {
    const Ref object = thread.java().object.get();
    if (!object) return;
    const std::string heading = Format("\"{}\" #{}{}\n   java.lang.Thread.State: {}\n", ThreadName(self, object),
                                       heap::Load<int64_t>(self, object, known_offsets.thread_id),
                                       IsDaemon(self, object) ? " daemon" : "", Describe(StatusOf(self, object)));
    std::fputs(heading.c_str(), out);
    PrintStackTrace(thread, out);
    std::fputc('\n', out);
  });
  std::fflush(out);
}

}  // namespace heddle
