// Allocation, type tests and monitors. Operand 1 is the Klass, and a type test's operand 2 is its TypeCounters.
#include <algorithm>
#include <vector>

#include "src/gc/heap.h"
#include "src/interpreter/counters.h"
#include "src/interpreter/handler.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/resolution.h"
#include "src/threads/monitors.h"

namespace heddle::interpreter {
namespace {

Klass& ClassOperand(const Cell* pc) { return *Operand<Klass*>(pc, 1); }

[[gnu::noinline]] HEDDLE_HANDLER(NewSlowly) {
  HEDDLE_TRY(*sp = ToSlot(NewInstance(self, ClassOperand(pc))));
  ++sp;
  HEDDLE_NEXT(3);
}

HEDDLE_HANDLER(New) {
  const Klass& klass = ClassOperand(pc);
  const uintptr_t address = heap::TryBump(self, klass.instance_bytes);
  if (address == 0) [[unlikely]]
    HEDDLE_GO(NewSlowly);
  Push(sp, heap::FormatObject(address, klass));
  HEDDLE_NEXT(3);
}

template <int length>
HEDDLE_HANDLER(NewOneArray) {
  HEDDLE_TRY(sp[-1] = ToSlot(NewArray(self, ClassOperand(pc), FromSlot<int32_t>(sp[-1]))));
  HEDDLE_NEXT(length);
}

Ref NewArrays(Thread& self, Klass& klass, std::span<const Slot> operands) {
  std::vector<int32_t> lengths(operands.size());
  std::ranges::transform(operands, lengths.begin(), FromSlot<int32_t>);
  return NewMultiArray(self, klass, lengths);
}

// Operand 2: the dimensions.
HEDDLE_HANDLER(NewNestedArrays) {
  Slot* lengths = sp - Operand<size_t>(pc, 2);
  HEDDLE_TRY(*lengths = ToSlot(NewArrays(self, ClassOperand(pc), {lengths, sp})));
  sp = lengths + 1;
  HEDDLE_NEXT(4);
}

Handler LinkAllocation(Thread& self, const Site& site) {
  const Instruction& instruction = site.instruction;
  Klass* klass = ResolveClass(self, *site.method.holder, instruction.index);
  if (klass != nullptr && instruction.opcode == Opcode::kAnewarray) klass = ArrayClassOf(self, *klass);
  if (klass == nullptr) return nullptr;
  if (instruction.opcode != Opcode::kNew) {
    site.Emit(instruction.opcode == Opcode::kAnewarray ? NewOneArray<3> : NewNestedArrays, klass, instruction.value);
    return HandlerAt(site.pc);
  }
  if (klass->is_abstract()) {
    ThrowMessage(self, "java/lang/InstantiationError", klass->JavaName());
    return nullptr;
  }
  SetOperand(site.pc, 1, klass);
  return PublishOnceInitialized(self, site, klass, klass->has_finalizer ? NewSlowly : New);
}

[[gnu::noinline]] HEDDLE_HANDLER(RaiseClassCast) {
  HEDDLE_RAISE(ThrowClassCast(self, *KlassOf(FromSlot<Ref>(sp[-1])), ClassOperand(pc)));
}

Handler LinkTypeTest(Thread& self, const Site& site) {
  Klass* klass = ResolveClass(self, *site.method.holder, site.instruction.index);
  if (klass == nullptr) return nullptr;
  SetOperand(site.pc, 1, klass);
  return HandlerAt(site.pc);
}

// The class is resolved only when an object is tested against it, as the JVMS asks.
template <bool casts>
HEDDLE_HANDLER(TestType) {
  const Ref object = FromSlot<Ref>(sp[-1]);
  auto& counters = *Operand<TypeCounters*>(pc, 2);
  if (!object) {
    counters.RecordNull();
    HEDDLE_NEXT(3);
  }
  const auto* klass = Operand<Klass*>(pc, 1);
  if (klass == nullptr) [[unlikely]]
    HEDDLE_GO(LinkAndRun<LinkTypeTest>);
  counters.Record(*KlassOf(object));
  const bool passes = KlassOf(object)->IsSubtypeOf(*klass);
  if (casts && !passes) [[unlikely]]
    HEDDLE_GO(RaiseClassCast);
  if (!casts) sp[-1] = ToSlot(passes);
  HEDDLE_NEXT(3);
}

HEDDLE_HANDLER(MonitorEnter) {
  const Handle object(&AsRoot(sp[-1]));
  if (!object) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  if (!TryEnterMonitor(self, *object)) InRuntime(pc, sp, frame, self, [&] { EnterMonitor(self, object); });
  --sp;
  // Only bytecode that locks in a loop without unlocking can hold more, and that excess goes unrecorded.
  if (frame->monitor_count < frame->method->monitor_capacity) frame->monitors()[frame->monitor_count++] = *sp;
  HEDDLE_NEXT(1);
}

void ForgetMonitor(InterpreterFrame& frame, Ref object) {
  Slot* end = frame.monitors() + frame.monitor_count;
  for (Slot* held = end; held-- != frame.monitors();) {
    if (FromSlot<Ref>(*held) != object) continue;
    std::copy(held + 1, end, held);
    --frame.monitor_count;
    return;
  }
}

HEDDLE_HANDLER(MonitorExit) {
  const Ref object = FromSlot<Ref>(sp[-1]);
  if (!object) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  if (!ExitMonitor(self, object)) [[unlikely]] {
    HEDDLE_RAISE(ThrowIllegalMonitorState(self));
  }
  ForgetMonitor(*frame, object);
  --sp;
  HEDDLE_NEXT(1);
}

}  // namespace

bool ReleaseMonitors(Thread& self, InterpreterFrame& frame) {
  bool balanced = frame.monitor_count == (frame.method->is_synchronized() ? 1 : 0);
  while (frame.monitor_count > 0) balanced &= ExitMonitor(self, FromSlot<Ref>(frame.monitors()[--frame.monitor_count]));
  return balanced;
}

bool TranslateObjectOperation(const Site& site) {
  using enum Opcode;
  const Opcode opcode = site.instruction.opcode;
  switch (opcode) {
    case kNew:
    case kAnewarray:
    case kMultianewarray:
      return site.Emit(LinkAndRun<LinkAllocation>);
    case kNewarray:
      return site.Emit(NewOneArray<2>, known_classes.array_of(site.instruction.ArrayKind()));
    case kCheckcast:
    case kInstanceof:
      return site.Emit(opcode == kCheckcast ? TestType<true> : TestType<false>, 0,
                       TypeCounters::New(*site.method.holder->group));
    case kMonitorenter:
      return site.Emit(MonitorEnter);
    case kMonitorexit:
      return site.Emit(MonitorExit);
    default:
      return false;
  }
}

}  // namespace heddle::interpreter

namespace heddle::profile {

Klass* ClassAt(const Method& method, int bci) {
  const interpreter::Cell* pc = interpreter::CellsAt(method, bci);
  return pc == nullptr ? nullptr : interpreter::Operand<Klass*>(pc, 1);
}

// Calls keep their receivers in operand 2 as well.
Types TypesAt(const Method& method, int bci) {
  const interpreter::Cell* pc = interpreter::CellsAt(method, bci);
  const auto* counters = pc == nullptr ? nullptr : interpreter::Operand<interpreter::TypeCounters*>(pc, 2);
  return counters == nullptr ? Types() : counters->Read();
}

}  // namespace heddle::profile
