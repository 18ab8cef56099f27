// What runs between the entry stub and a method's first instruction, and the bodies of methods without bytecode.
#include <algorithm>

#include "src/base/flags.h"
#include "src/frames/frame_walker.h"
#include "src/frames/interpreter_roots.h"
#include "src/interpreter/counters.h"
#include "src/interpreter/handler.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/method_handles.h"
#include "src/runtime/native_calls.h"
#include "src/threads/monitors.h"

namespace heddle::interpreter {
namespace {

// How much of the stack's reserve, and how many frames deep, a @ReservedStackAccess method may call.
constexpr size_t kReservedBytes = 16 * kKiB;
constexpr int kReservedFrames = 24;

// The stubs read the cells where ThreadSanitizer cannot see it. This orders the handlers after the translation.
Method& MethodOf(InterpreterFrame& frame) {
  frame.method->cells.load(std::memory_order_acquire);
  return *frame.method;
}

void ServeEntry(Thread& self, Method& method) {
  self.Poll();
  if (method.calls_left.load(std::memory_order_relaxed) > 0) return;
  if (Compiler* compiler = engine.compiler; compiler != nullptr && method.runs_bytecode()) {
    compiler->OnHotMethod(self, method);
  } else {
    method.calls_left.store(static_cast<int32_t>(flags::CompileThreshold), std::memory_order_relaxed);
  }
}

[[gnu::noinline]] HEDDLE_HANDLER(SlowEntry) {
  InRuntime(pc, sp, frame, self, [&] { ServeEntry(self, *frame->method); });
  HEDDLE_NEXT(0);
}

template <bool counts>
HEDDLE_HANDLER(Prologue) {
  Method& method = MethodOf(*frame);
  if ((counts && CountDown(method.calls_left)) || self.poll_requested()) [[unlikely]]
    HEDDLE_GO(SlowEntry);
  HEDDLE_NEXT(0);
}

void FillReferenceBank(InterpreterFrame& frame) {
  Slot* bank = frame.locals() + frame.method->code().max_locals;
  std::fill(bank, frame.stack(), 0);
  ForEachReferenceArgument(*frame.method, [&](uint32_t slot) { bank[slot] = frame.locals()[slot]; });
}

HEDDLE_HANDLER(FullPrologue) {
  const Method& method = MethodOf(*frame);
  if (method.argument_slots > kRegisterArguments) {
    std::copy_n(self.extra_arguments, method.argument_slots - kRegisterArguments, frame->locals() + kRegisterArguments);
  }
  if (HasReferenceBank(method)) FillReferenceBank(*frame);
  if (method.is_synchronized()) {
    frame->monitors()[0] = method.is_static() ? ToSlot(method.holder->mirror()) : frame->locals()[0];
    frame->monitor_count = 1;
    const Handle object(&AsRoot(frame->monitors()[0]));
    if (!TryEnterMonitor(self, *object)) InRuntime(pc, sp, frame, self, [&] { EnterMonitor(self, object); });
  }
  if (method.runs_bytecode()) HEDDLE_GO(Prologue<true>);
  HEDDLE_GO(Prologue<false>);
}

template <bool is_builtin>
HEDDLE_HANDLER(RunNative) {
  Method& method = *frame->method;
  const Slot result = InRuntime(pc, sp, frame, self, [&] {
    return is_builtin ? method.builtin(self, frame->locals()) : CallNative(self, method, frame->locals());
  });
  if (frame->monitor_count != 0) ReleaseMonitors(self, *frame);
  if (self.has_exception()) [[unlikely]]
    HEDDLE_GO(heddle_interpreter_rethrow);
  HEDDLE_STUB(heddle_interpreter_return, result, sp);
}

HEDDLE_HANDLER(RunLinker) {
  Method* target = InRuntime(pc, sp, frame, self, [&] { return LinkerTarget(self, *frame->method, frame->locals()); });
  if (target == nullptr) HEDDLE_GO(heddle_interpreter_rethrow);
  if (target->argument_slots > kRegisterArguments) {
    std::copy(frame->locals() + kRegisterArguments, frame->locals() + target->argument_slots, self.extra_arguments);
  }
  HEDDLE_STUB(heddle_interpreter_forward, target, frame->locals());
}

HEDDLE_HANDLER(RunAbstract) {
  const Klass& receiver = *KlassOf(FromSlot<Ref>(frame->locals()[0]));
  InRuntime(pc, sp, frame, self, [&] { ThrowNoImplementation(self, receiver, *frame->method); });
  HEDDLE_GO(heddle_interpreter_rethrow);
}

bool IsInReservedSection(const Thread& self, const Method& callee) {
  if (callee.has(kReservedStackAccess)) return true;
  MethodWalker walker(self);
  for (int depth = 0; walker && depth < kReservedFrames; walker.Next(), ++depth) {
    if (walker.method().has(kReservedStackAccess)) return true;
  }
  return false;
}

}  // namespace

// The callee's frame does not fit. The JDK's locks would be left broken by an overflow halfway through, so they may
// finish in the reserve; the error then comes at the next call outside them. Otherwise this throws.
extern "C" bool heddle_interpreter_may_use_reserve(Thread& self, const Method& callee, uintptr_t* return_slot) {
  callee.cells.load(std::memory_order_acquire);
  self.top_frame = return_slot;
  const uintptr_t frame = reinterpret_cast<uintptr_t>(return_slot) - callee.frame_bytes;
  if (frame + kReservedBytes >= self.stack_limit && IsInReservedSection(self, callee)) return true;
  const HandleScope scope(self);
  ThrowStackOverflow(self);
  return false;
}

Handler PrologueFor(const Method& method) {
  if (method.argument_slots > kRegisterArguments || method.is_synchronized() || HasReferenceBank(method)) {
    return FullPrologue;
  }
  return method.runs_bytecode() ? Prologue<true> : Prologue<false>;
}

Handler BodyFor(const Method& method) {
  if (method.builtin != nullptr) return RunNative<true>;
  if (method.linker != Linker::kNone) return RunLinker;
  return method.is_native() ? RunNative<false> : RunAbstract;
}

}  // namespace heddle::interpreter
