#include "src/runtime/thread_dump.h"

#include <string_view>

#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/wait_for_graph.h"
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

std::string Quote(Thread& self, Ref thread) {
  return Format("\"{}\" #{}", ThreadName(self, thread), heap::Load<int64_t>(self, thread, known_offsets.thread_id));
}

std::string DescribeWait(Thread& self, const WaitEdge& edge) {
  using enum WaitEdge::On;
  if (edge.on == kJoin) return Format("waiting to join {}", Quote(self, edge.holder));
  const std::string holder = edge.holder ? Quote(self, edge.holder) : "nobody";
  if (edge.on == kInitializer) {
    return Format("waiting for the initialization of {}, which is run by {}", KlassOfMirror(edge.subject)->JavaName(),
                  holder);
  }
  return Format("waiting {} <{:#018x}> (a {}), which is held by {}",
                edge.on == kMonitor ? "to lock monitor" : "for ownable synchronizer", edge.subject.address(),
                KlassOf(edge.subject)->JavaName(), holder);
}

void PrintThread(Thread& self, const WaitForGraph& graph, Thread& thread, std::FILE* out) {
  const Ref object = thread.java().object.get();
  if (!object) return;
  const WaitEdge edge = graph.EdgeFrom(object);
  if (thread.fiber == nullptr) {
    fmt::println(out, "{}{}\n   java.lang.Thread.State: {}", Quote(self, object),
                 IsDaemon(self, object) ? " daemon" : "", Describe(StatusOf(self, object)));
  } else if (thread.host() != nullptr) {
    fmt::println(out, "{} virtual, on {}", Quote(self, object), Quote(self, thread.carrier_thread.get()));
  } else if (edge.holder) {
    fmt::println(out, "{} virtual, unmounted", Quote(self, object));
  } else {
    return;
  }
  if (edge.on != WaitEdge::On::kNothing) fmt::println(out, "\t- {}", DescribeWait(self, edge));
  PrintStackTrace(thread, out);
  std::fputc('\n', out);
}

}  // namespace

void PrintThreadDump(Thread& self, std::FILE* out) {
  const WaitForGraph graph(self);
  const StopTheWorld stop(self);
  std::fputs("Full thread dump:\n\n", out);
  stop.ForEachThread([&](Thread& thread) { PrintThread(self, graph, thread, out); });
  const std::vector<std::vector<WaitEdge>> deadlocks = graph.FindDeadlocks(stop);
  for (const std::vector<WaitEdge>& cycle : deadlocks) {
    std::fputs("Found one Java-level deadlock:\n=============================\n", out);
    for (const WaitEdge& edge : cycle)
      fmt::println(out, "{}:\n  {}", Quote(self, edge.waiter), DescribeWait(self, edge));
    std::fputc('\n', out);
  }
  if (!deadlocks.empty()) fmt::println(out, "Found {} deadlock{}.", deadlocks.size(), deadlocks.size() == 1 ? "" : "s");
  std::fflush(out);
}

}  // namespace heddle
