#include "src/runtime/exceptions.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "src/base/check.h"
#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/roots.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/calls.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/initialization.h"
#include "src/runtime/modules.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

using Message = std::optional<std::string_view>;

constexpr const char* kThrowable = "java/lang/Throwable";
constexpr const char* kOutOfMemory = "java/lang/OutOfMemoryError";
constexpr std::string_view kHeapSpace = "Java heap space";
constexpr int kDeepestNesting = 8;
constexpr int kMostPrintedCauses = 16;
constexpr uint32_t kSpareErrors = 4;

constinit BootField suppressed_list(kThrowable, "suppressedExceptions");
constinit BootField no_suppressed(kThrowable, "SUPPRESSED_SENTINEL");
constinit BootField unassigned_stack(kThrowable, "UNASSIGNED_STACK");
constinit BootField null_pointer_state("java/lang/NullPointerException", "extendedMessageState");

// An exception whose constructors do nothing but call Throwable's, so that the VM can do their work itself. That is
// faster, and it needs no Java stack.
struct PlainException {
  constexpr explicit PlainException(const char* class_name) : name(class_name), klass(class_name) {}

  const char* name;
  BootClass klass;
};

constinit PlainException stack_overflow("java/lang/StackOverflowError");
constinit PlainException out_of_memory(kOutOfMemory);
constinit PlainException null_pointer("java/lang/NullPointerException");
constinit PlainException arithmetic("java/lang/ArithmeticException");
constinit PlainException array_index("java/lang/ArrayIndexOutOfBoundsException");
constinit PlainException array_store("java/lang/ArrayStoreException");
constinit PlainException class_cast("java/lang/ClassCastException");
constinit PlainException monitor_state("java/lang/IllegalMonitorStateException");

constinit std::atomic<bool> is_ready = false;

// For a heap that has no room even for an error. Each spare is thrown once, with a stack trace. After them comes one
// error that everyone shares, and whose null fields make it immutable.
constinit Handle spare_errors[kSpareErrors];
constinit std::atomic<uint64_t> spare_errors_taken = 0;
constinit Handle shared_error;

std::string DescribeUnmade(Thread& self, const char* class_name, Message message) {
  std::string text = DottedName(class_name);
  if (message) text += Format(": {}", *message);
  for (const StackFrame& frame : CaptureStackTrace(self)) text += "\n\tat " + DescribeFrame(frame);
  return text;
}

// An option can cause this, such as a heap that is too small, so it is no crash.
[[noreturn]] void AbandonBoot(const std::string& exception) {
  std::printf("Error occurred during initialization of VM\n%s\n", exception.c_str());
  std::fflush(stdout);
  std::_Exit(1);
}

// Lives while the VM makes one exception.
class Making {
 public:
  Making(Thread& self, const char* class_name, Message message) : self_(self), scope_(self) {
    if (!is_ready.load(std::memory_order_acquire)) AbandonBoot(DescribeUnmade(self, class_name, message));
    if (++self.exceptions_in_making > kDeepestNesting) {
      Fatal("making an exception fails again and again: {}", DescribeUnmade(self, class_name, message));
    }
    self.TakeException();
  }
  ~Making() { --self_.exceptions_in_making; }
  Making(const Making&) = delete;
  Making& operator=(const Making&) = delete;

 private:
  Thread& self_;
  HandleScope scope_;
};

void Raise(Thread& self, Ref exception) {
  if (exception) self.pending_exception.set(exception);
}

Handle KeepMessage(Thread& self, Message message) { return message ? self.Keep(NewString(self, *message)) : Handle(); }

// With a message, and with all other fields null.
Handle AllocateThrowable(Thread& self, PlainException& type, Message message) {
  const Handle text = KeepMessage(self, message);
  if (self.has_exception()) return {};
  const Handle throwable = self.Keep(type.klass.Allocate(self));
  if (throwable) heap::Store<Ref>(self, *throwable, known_offsets.throwable_message, *text);
  return throwable;
}

// The same after Throwable's field initialisers.
Handle NewPlainThrowable(Thread& self, PlainException& type, Message message) {
  const Handle throwable = AllocateThrowable(self, type, message);
  if (!throwable) return {};
  const auto copy_static = [&](BootField& source, uint32_t offset) {
    const uint32_t source_offset = source.Offset(self);
    heap::Store<Ref>(self, *throwable, offset, heap::Load<Ref>(self, known_classes.throwable->mirror(), source_offset));
  };
  copy_static(unassigned_stack, known_offsets.throwable_stack_trace);
  copy_static(no_suppressed, suppressed_list.Offset(self));
  heap::Store<Ref>(self, *throwable, known_offsets.throwable_cause, *throwable);
  return throwable;
}

// False if another exception is pending instead.
bool ThrowPlain(Thread& self, PlainException& type, Message message) {
  const Making making(self, type.name, message);
  const Handle throwable = NewPlainThrowable(self, type, message);
  if (!throwable) return false;
  FillInStackTrace(self, throwable);
  Raise(self, *throwable);
  return true;
}

void ThrowConstructed(Thread& self, const char* class_name, Message message, Handle cause) {
  const Making making(self, class_name, message);
  Klass* klass = LoadClass(self, Loader::Boot(), class_name);
  if (klass == nullptr) return;
  const Handle text = KeepMessage(self, message);
  if (!self.has_exception()) Raise(self, NewThrowable(self, *klass, text, cause));
}

Ref TakeSpareError(Thread& self) {
  const uint64_t index = spare_errors_taken.fetch_add(1, std::memory_order_relaxed);
  if (index >= kSpareErrors) return *shared_error;
  const Ref error = *spare_errors[index];
  spare_errors[index].set({});
  FillReservedStackTrace(self, error);
  return error;
}

void PrintThrowable(Thread& self, const char* caption, Ref throwable) {
  std::string heading = caption + KlassOf(throwable)->JavaName();
  const Ref message = heap::Load<Ref>(self, throwable, known_offsets.throwable_message);
  if (message) heading += ": " + ToUtf8(self, message);
  std::fprintf(stderr, "%s\n", heading.c_str());
  PrintStackTrace(ReadBacktrace(self, heap::Load<Ref>(self, throwable, known_offsets.throwable_backtrace)), stderr);
}

}  // namespace

void Throw(Thread& self, const char* class_name) { ThrowConstructed(self, class_name, std::nullopt, {}); }

void ThrowMessage(Thread& self, const char* class_name, std::string_view message) {
  ThrowConstructed(self, class_name, message, {});
}

void ThrowFormatted(Thread& self, const char* class_name, fmt::string_view format, fmt::format_args arguments) {
  ThrowMessage(self, class_name, FormatArguments(format, arguments));
}

void ThrowWithCause(Thread& self, const char* class_name, std::string_view message, Handle cause) {
  ThrowConstructed(self, class_name, message.empty() ? std::nullopt : Message(message), cause);
}

Ref NewThrowable(Thread& self, Klass& klass, Handle message, Handle cause) {
  if (!EnsureInitialized(self, klass)) return {};
  const std::string_view descriptor = message ? "(Ljava/lang/String;)V" : "()V";
  const Method* constructor = klass.FindMethod("<init>", descriptor);
  if (constructor == nullptr) {
    Throw(self, "java/lang/NoSuchMethodError", "'void {}.<init>({})'", klass.JavaName(),
          SourceParameterList(descriptor));
    return {};
  }
  HandleScope scope(self);
  const Handle throwable = self.Keep(NewInstance(self, klass));
  if (!throwable) return {};
  message ? Call(self, *constructor, throwable, message) : Call(self, *constructor, throwable);
  if (self.has_exception()) return {};
  if (cause) heap::Store<Ref>(self, *throwable, known_offsets.throwable_cause, *cause);
  return *throwable;
}

void ThrowStackOverflow(Thread& self) { ThrowPlain(self, stack_overflow, std::nullopt); }

void ThrowOutOfMemory(Thread& self, std::string_view message) {
  // A new error is made if there is room. The first allocation that fails comes back here, and ends the attempt.
  if (self.is_making_out_of_memory) return Raise(self, TakeSpareError(self));
  self.is_making_out_of_memory = true;
  ThrowPlain(self, out_of_memory, message);
  self.is_making_out_of_memory = false;
}

void ThrowNullPointer(Thread& self) {
  constexpr int32_t kMessageNotYetComputed = 1;  // As NullPointerException.fillInStackTrace leaves it.
  const uint32_t state = null_pointer_state.Offset(self);
  if (ThrowPlain(self, null_pointer, std::nullopt)) {
    heap::Store<int32_t>(self, self.pending_exception.get(), state, kMessageNotYetComputed);
  }
}

void ThrowDivisionByZero(Thread& self) { ThrowPlain(self, arithmetic, "/ by zero"); }

void ThrowArrayIndex(Thread& self, int32_t index, int32_t length) {
  ThrowPlain(self, array_index, Format("Index {} out of bounds for length {}", index, length));
}

void ThrowArrayStore(Thread& self, const Klass& value_class) { ThrowPlain(self, array_store, value_class.JavaName()); }

void ThrowClassCast(Thread& self, const Klass& from, const Klass& to) {
  const std::string origins = DescribeOrigins(self, from, to);
  ThrowPlain(self, class_cast,
             Format("class {} cannot be cast to class {} ({})", from.JavaName(), to.JavaName(), origins));
}

void ThrowIllegalMonitorState(Thread& self) { ThrowPlain(self, monitor_state, "current thread is not owner"); }

bool InitializeExceptions(Thread& self) {
  HandleScope scope(self);
  for (PlainException* type :
       {&stack_overflow, &null_pointer, &arithmetic, &array_index, &array_store, &class_cast, &monitor_state}) {
    if (!EnsureInitialized(self, type->klass.Get(self))) return false;
  }
  null_pointer_state.Get(self);
  for (Handle& spare : spare_errors) {
    const Handle error = NewPlainThrowable(self, out_of_memory, kHeapSpace);
    if (!error || !ReserveStackTrace(self, error)) return false;
    spare = GlobalRoots().Add(*error);
  }
  shared_error = GlobalRoots().Add(*AllocateThrowable(self, out_of_memory, kHeapSpace));
  if (self.has_exception()) return false;
  is_ready.store(true, std::memory_order_release);
  return true;
}

void PrintPendingException(Thread& self) {
  Ref throwable = self.TakeException();
  for (int printed = 0; throwable && printed <= kMostPrintedCauses; ++printed) {
    PrintThrowable(self, printed == 0 ? "" : "Caused by: ", throwable);
    const Ref cause = heap::Load<Ref>(self, throwable, known_offsets.throwable_cause);
    throwable = cause == throwable ? Ref() : cause;
  }
}

}  // namespace heddle
