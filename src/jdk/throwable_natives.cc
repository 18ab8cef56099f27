// The natives of exceptions and their stack traces.
#include <string>
#include <utility>

#include "src/base/flags.h"
#include "src/gc/access.h"
#include "src/runtime/builtins.h"
#include "src/runtime/null_pointer_message.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

Ref FillIn(Thread& self, Handle throwable, int32_t /*unused*/) {
  FillInStackTrace(self, throwable);
  return *throwable;
}

void InitElements(Thread& self, Handle elements, Handle backtrace, int32_t /*depth*/) {
  const StackTrace frames = ReadBacktrace(self, *backtrace);
  const Handle element = self.Keep({});
  for (size_t i = 0; i < frames.size() && std::cmp_less(i, LengthOf(*elements)); ++i) {
    element.set(heap::LoadElement<Ref>(self, *elements, i));
    if (!FillStackTraceElement(self, element, frames[i])) return;
  }
}

Ref ExtendedMessage(Thread& self, Ref exception) {
  const StackFrame origin = OriginOf(self, exception);
  if (!flags::ShowCodeDetailsInExceptionMessages || origin.method == nullptr) return {};
  const std::string message = DescribeNullPointer(*origin.method, origin.bci);
  return message.empty() ? Ref() : NewString(self, message);
}

const BuiltinTable kThrowable("java/lang/Throwable", {Bind<FillIn>("fillInStackTrace", "(I)Ljava/lang/Throwable;")});
const BuiltinTable kElement("java/lang/StackTraceElement", {Bind<InitElements>("initStackTraceElements")});
const BuiltinTable kNullPointer("java/lang/NullPointerException", {Bind<ExtendedMessage>("getExtendedNPEMessage")});

}  // namespace
}  // namespace heddle
