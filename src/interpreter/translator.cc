// Turns a method's bytecode into cells, and lays out its frame.
#include <algorithm>
#include <vector>

#include "src/base/mutex.h"
#include "src/interpreter/handler.h"
#include "src/interpreter/interpreter.h"
#include "src/object/class_group.h"

namespace heddle {
namespace interpreter {
namespace {

constexpr bool (*kFamilies[])(const Site&) = {
    TranslateStackOperation, TranslateInvoke,     TranslateFieldAccess, TranslateBranch,          TranslateConstant,
    TranslateExit,           TranslateArithmetic, TranslateArrayAccess, TranslateObjectOperation,
};

constinit Mutex translation_mutex;

std::vector<Instruction> DecodeAll(const Method& method) {
  std::vector<Instruction> instructions;
  const Bytes bytecode = method.runs_bytecode() ? method.code().bytecode : Bytes();
  instructions.reserve(bytecode.size());
  for (size_t bci = 0; bci < bytecode.size(); bci = instructions.back().next()) {
    instructions.push_back(Instruction::Decode(bytecode, static_cast<int>(bci)));
  }
  return instructions;
}

void LayOutFrame(Method& method, const std::vector<Instruction>& instructions) {
  const auto count = [&](Opcode opcode) {
    return static_cast<uint32_t>(std::ranges::count(instructions, opcode, &Instruction::opcode));
  };
  const uint32_t banks = count(Opcode::kJsr) > 0 ? 2 : 1;
  method.stack_base = method.runs_bytecode() ? banks * method.code().max_locals : method.argument_slots;
  // One spare operand takes an appendix, or what a void call leaves in rax.
  method.monitor_base = method.stack_base + (method.runs_bytecode() ? method.code().max_stack : 0) + 1;
  method.monitor_capacity = count(Opcode::kMonitorenter) + (method.is_synchronized() ? 1 : 0);
  // The entry stub stores all argument registers, whatever the descriptor.
  const uint32_t slots = std::max<uint32_t>(method.monitor_base + method.monitor_capacity, kRegisterArguments);
  constexpr size_t kReturnAddress = sizeof(uintptr_t);
  method.frame_bytes = AlignUp(sizeof(InterpreterFrame) + (slots * sizeof(Slot)) + kReturnAddress, 16) - kReturnAddress;
}

Cell* Translate(Method& method) {
  const std::vector<Instruction> instructions = DecodeAll(method);
  LayOutFrame(method, instructions);
  const size_t count = method.runs_bytecode() ? method.code().bytecode.size() : 1;
  Cell* cells = method.holder->group->arena().NewArray<Cell>(count - kExceptionMarksCell).data() - kExceptionMarksCell;
  SetHandler(cells + kPrologueCell, PrologueFor(method));
  if (!method.runs_bytecode()) SetHandler(cells, BodyFor(method));
  for (const Instruction& instruction : instructions) {
    const Site site{method, instruction, cells + instruction.bci};
    if (!std::ranges::any_of(kFamilies, [&](auto translate) { return translate(site); })) {
      Fatal("no handler for {} in {}", InfoOf(instruction.opcode).mnemonic, method.QualifiedName());
    }
  }
  return cells;
}

}  // namespace
}  // namespace interpreter

void PrepareForInterpreter(Method& method) {
  if (method.cells.load(std::memory_order_acquire) != nullptr) return;
  MutexLock lock(interpreter::translation_mutex);
  if (method.cells.load(std::memory_order_relaxed) != nullptr) return;
  method.cells.store(interpreter::Translate(method), std::memory_order_release);
  const void* first_entry = reinterpret_cast<const void*>(heddle_interpreter_first_entry);
  method.entry.compare_exchange_strong(first_entry, reinterpret_cast<const void*>(heddle_interpreter_entry));
}

extern "C" void heddle_interpreter_prepare(Thread& /*self*/, Method& method) { PrepareForInterpreter(method); }

}  // namespace heddle
