// Branches and switches. A backward one polls for safepoints and counts towards on-stack replacement.
#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "src/base/flags.h"
#include "src/interpreter/counters.h"
#include "src/interpreter/handler.h"
#include "src/object/class_group.h"
#include "src/runtime/execution_engine.h"

namespace heddle::interpreter {
namespace {

// A branch's operand 1 is its target, and operand 2 is this.
struct BranchCounters {
  Counter taken;
  Counter not_taken;
};
static_assert(sizeof(BranchCounters) == sizeof(Cell));

BranchCounters& CountersOf(const Cell* pc) { return *reinterpret_cast<BranchCounters*>(const_cast<Cell*>(pc) + 2); }

// A switch's operand 1 is its cases in ascending order, followed by the default; operand 2 counts them without it.
struct SwitchCase {
  Cell* target = nullptr;
  int32_t key = 0;
  Counter taken;
};

// Null, or the code that takes the frame over.
const void* ServeBackEdge(Thread& self, InterpreterFrame& frame) {
  self.Poll();
  Method& method = *frame.method;
  if (method.back_edges_left.load(std::memory_order_relaxed) > 0) return nullptr;
  if (Compiler* compiler = engine.compiler) return compiler->OnHotLoop(self, frame);
  method.back_edges_left.store(static_cast<int32_t>(flags::BackEdgeThreshold), std::memory_order_relaxed);
  return nullptr;
}

// The compiled frame will overwrite the original. No safepoint, and so no switch of threads, comes before it is read.
Slot* CopyFrame(InterpreterFrame& frame) {
  thread_local std::vector<Slot> copy;
  const auto* words = reinterpret_cast<const Slot*>(&frame);
  copy.assign(words, words + (frame.method->frame_bytes / sizeof(Slot)));
  return copy.data();
}

[[gnu::noinline]] HEDDLE_HANDLER(SlowBackEdge) {
  const void* code = InRuntime(pc, sp, frame, self, [&] { return ServeBackEdge(self, *frame); });
  if (code != nullptr) HEDDLE_STUB(heddle_interpreter_replace, const_cast<void*>(code), CopyFrame(*frame));
  HEDDLE_NEXT(0);
}

// pc is the target.
template <bool backward>
[[gnu::always_inline]] inline HEDDLE_HANDLER(Arrive) {
  if (backward && (CountDown(frame->method->back_edges_left) || self.poll_requested())) [[unlikely]] {
    HEDDLE_GO(SlowBackEdge);
  }
  HEDDLE_NEXT(0);
}

template <bool backward>
[[gnu::always_inline]] inline HEDDLE_HANDLER(Goto) {
  CountersOf(pc).taken.Increment();
  pc = Operand<Cell*>(pc, 1);
  HEDDLE_GO(Arrive<backward>);
}

// References are compared as ints too.
template <typename Compare, int operands, bool backward>
HEDDLE_HANDLER(If) {
  const int32_t right = operands == 2 ? Pop<int32_t>(sp) : 0;
  if (Compare()(Pop<int32_t>(sp), right)) HEDDLE_GO(Goto<backward>);
  CountersOf(pc).not_taken.Increment();
  HEDDLE_NEXT(3);
}

// Operand 2: the return address.
HEDDLE_HANDLER(JumpToSubroutine) {
  Push(sp, Operand<int32_t>(pc, 2));
  HEDDLE_JUMP(Operand<Cell*>(pc, 1));
}

template <bool is_dense>
HEDDLE_HANDLER(Switch) {
  const std::span cases(Operand<SwitchCase*>(pc, 1), Operand<size_t>(pc, 2));
  const int32_t key = Pop<int32_t>(sp);
  size_t which = is_dense ? static_cast<uint32_t>(key) - static_cast<uint32_t>(cases.front().key)
                          : std::ranges::lower_bound(cases, key, {}, &SwitchCase::key) - cases.begin();
  if (which >= cases.size() || cases[which].key != key) which = cases.size();
  SwitchCase& chosen = cases.data()[which];
  chosen.taken.Increment();
  const bool backward = chosen.target <= pc;
  pc = chosen.target;
  if (backward) HEDDLE_GO(Arrive<true>);
  HEDDLE_NEXT(0);
}

bool TranslateSwitch(const Site& site) {
  const Instruction& instruction = site.instruction;
  const std::span cases = site.method.holder->group->arena().NewArray<SwitchCase>(instruction.value + 1);
  for (int which = 0; which < instruction.value; ++which) {
    cases[which].key = instruction.CaseKey(which);
    cases[which].target = site.CellAt(instruction.CaseTarget(which));
  }
  cases.back().target = site.CellAt(instruction.target);
  return site.Emit(instruction.opcode == Opcode::kTableswitch ? Switch<true> : Switch<false>, cases.data(),
                   instruction.value);
}

template <int operands, bool backward>
constexpr Handler kConditions[] = {
    If<std::equal_to<>, operands, backward>, If<std::not_equal_to<>, operands, backward>,
    If<std::less<>, operands, backward>,     If<std::greater_equal<>, operands, backward>,
    If<std::greater<>, operands, backward>,  If<std::less_equal<>, operands, backward>,
};

template <bool backward>
Handler BranchHandler(Opcode opcode) {
  using enum Opcode;
  const auto from = [&](Opcode first) { return std::to_underlying(opcode) - std::to_underlying(first); };
  if (opcode == kGoto) return Goto<backward>;
  if (opcode >= kIfnull) return kConditions<1, backward>[from(kIfnull)];
  if (opcode >= kIfAcmpeq) return kConditions<2, backward>[from(kIfAcmpeq)];
  if (opcode >= kIfIcmpeq) return kConditions<2, backward>[from(kIfIcmpeq)];
  return kConditions<1, backward>[from(kIfeq)];
}

}  // namespace

bool TranslateBranch(const Site& site) {
  const Instruction& instruction = site.instruction;
  const Opcode opcode = instruction.opcode;
  if (instruction.is_switch()) return TranslateSwitch(site);
  if (opcode == Opcode::kJsr) return site.Emit(JumpToSubroutine, site.CellAt(instruction.target), instruction.next());
  if (opcode != Opcode::kGoto && !instruction.is_conditional()) return false;
  return site.Emit(instruction.target <= instruction.bci ? BranchHandler<true>(opcode) : BranchHandler<false>(opcode),
                   site.CellAt(instruction.target));
}

}  // namespace heddle::interpreter

namespace heddle::profile {

Branch BranchAt(const Method& method, int bci) {
  const interpreter::Cell* pc = interpreter::CellsAt(method, bci);
  if (pc == nullptr) return {};
  return {interpreter::CountersOf(pc).taken.get(), interpreter::CountersOf(pc).not_taken.get()};
}

uint32_t SwitchCount(const Method& method, int bci, int which) {
  using interpreter::Operand;
  const interpreter::Cell* pc = interpreter::CellsAt(method, bci);
  if (pc == nullptr) return 0;
  return Operand<interpreter::SwitchCase*>(pc, 1)[which < 0 ? Operand<int>(pc, 2) : which].taken.get();
}

}  // namespace heddle::profile
