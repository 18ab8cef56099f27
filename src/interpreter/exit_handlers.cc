// Returns and exceptions.
#include <atomic>

#include "src/classfile/slot_kinds.h"
#include "src/interpreter/handler.h"
#include "src/interpreter/profile.h"
#include "src/object/class_group.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/resolution.h"
#include "src/threads/sync_events.h"

namespace heddle::interpreter {
namespace {

constexpr int kNoHandler = -1;

// One byte for each bci, made when an exception first passes through the method.
using Marks = std::atomic<uint8_t>;
enum Mark : uint8_t { kThrown = 1, kCaught = 2 };

void SetMark(const Method& method, int bci, Mark mark) {
  Cell* cells = method.cells.load(std::memory_order_relaxed);
  auto* marks = Operand<Marks*>(cells, kExceptionMarksCell);
  if (marks == nullptr) {
    marks = method.holder->group->arena().NewArray<Marks>(method.code().bytecode.size()).data();
    SetOperand(cells, kExceptionMarksCell, marks);
  }
  if ((marks[bci].load(std::memory_order_relaxed) & mark) == 0) marks[bci].fetch_or(mark, std::memory_order_relaxed);
}

bool HasMark(const Method& method, int bci, Mark mark) {
  const Cell* cells = CellsAt(method, 0);
  const auto* marks = cells == nullptr ? nullptr : Operand<Marks*>(cells, kExceptionMarksCell);
  return marks != nullptr && (marks[bci].load(std::memory_order_relaxed) & mark) != 0;
}

// An ireturn narrows to the method's result type T.
template <typename T>
HEDDLE_HANDLER(Return) {
  HEDDLE_STUB(heddle_interpreter_return, ToSlot(Pop<T>(sp)), sp);
}

HEDDLE_HANDLER(ReturnNothing) { HEDDLE_GO(heddle_interpreter_return); }

// In the order of Kind.
constexpr Handler kReturns[] = {Return<bool>,    Return<int8_t>,  Return<uint16_t>, Return<int16_t>, Return<int32_t>,
                                Return<int64_t>, Return<int32_t>, Return<int64_t>,  Return<Ref>,     ReturnNothing};

HEDDLE_HANDLER(UnlockAndReturn) {
  if (ReleaseMonitors(self, *frame)) [[likely]]
    HEDDLE_GO(kReturns[static_cast<int>(frame->method->result)]);
  InRuntime(pc, sp, frame, self, [&] { ThrowIllegalMonitorState(self); });
  HEDDLE_GO(heddle_interpreter_rethrow);
}

// References are stored with release, which is all the freeze that a final field needs. This only tells the observer.
HEDDLE_HANDLER(FreezeAndReturn) {
  InRuntime(pc, sp, frame, self, [&] { EmitSyncEvent(self, SyncEvent::kFreeze, FromSlot<Ref>(frame->locals()[0])); });
  HEDDLE_GO(UnlockAndReturn);
}

bool ReportsFreeze(const Site& site) {
  const Method& method = site.method;
  return sync_observer != nullptr && method.is_constructor() && !HasReferenceBank(method) &&
         InferSlotKinds(method.holder->constants(), *method.info, site.instruction.bci).locals[0] == Kind::kReference;
}

HEDDLE_HANDLER(Throw) {
  const Ref exception = FromSlot<Ref>(sp[-1]);
  if (!exception) HEDDLE_GO(RaiseNullPointer);
  self.pending_exception.set(exception);
  frame->pc = pc;
  HEDDLE_GO(heddle_interpreter_catch);
}

// If a catch type cannot be resolved, that error takes the exception's place, and the search goes on with it.
int FindHandler(Thread& self, const Method& method, int bci) {
  SetMark(method, bci, kThrown);
  for (const ExceptionHandler& handler : method.code().handlers) {
    if (bci < handler.start || bci >= handler.end) continue;
    if (handler.catch_type != 0) {
      const Handle exception = self.Keep(self.TakeException());
      const Klass* type = ResolveClass(self, *method.holder, handler.catch_type);
      if (type == nullptr) continue;
      self.pending_exception.set(*exception);
      if (!IsInstance(*exception, *type)) continue;
    }
    SetMark(method, handler.handler, kCaught);
    return handler.handler;
  }
  return kNoHandler;
}

int CatchOrUnlock(Thread& self, InterpreterFrame& frame) {
  const int handler = FindHandler(self, *frame.method, frame.bci());
  if (handler == kNoHandler && !ReleaseMonitors(self, frame)) {
    self.TakeException();
    ThrowIllegalMonitorState(self);
  }
  return handler;
}

}  // namespace

HEDDLE_HANDLER(heddle_interpreter_catch) {
  sp = frame->stack();
  const int handler = InRuntime(frame->pc, sp, frame, self, [&] { return CatchOrUnlock(self, *frame); });
  if (handler == kNoHandler) HEDDLE_GO(heddle_interpreter_rethrow);
  Push(sp, self.TakeException());
  pc = frame->method->cells.load(std::memory_order_relaxed) + handler;
  // A handler that covers itself is a loop without a branch.
  if (self.poll_requested()) InRuntime(pc, sp, frame, self, [&] { self.Poll(); });
  HEDDLE_NEXT(0);
}

HEDDLE_HANDLER(RaiseNullPointer) { HEDDLE_RAISE(ThrowNullPointer(self)); }

bool TranslateExit(const Site& site) {
  if (site.instruction.opcode == Opcode::kAthrow) return site.Emit(Throw);
  if (!site.instruction.is_return()) return false;
  if (ReportsFreeze(site)) return site.Emit(FreezeAndReturn);
  return site.Emit(site.method.monitor_capacity > 0 ? UnlockAndReturn : kReturns[static_cast<int>(site.method.result)]);
}

}  // namespace heddle::interpreter

namespace heddle::profile {

bool HasThrown(const Method& method, int bci) { return interpreter::HasMark(method, bci, interpreter::kThrown); }
bool HasCaught(const Method& method, int bci) { return interpreter::HasMark(method, bci, interpreter::kCaught); }

}  // namespace heddle::profile
