// Locals, and the instructions that shuffle the operand stack. They move slots without caring what is in them.
#include <utility>

#include "src/interpreter/handler.h"

namespace heddle::interpreter {
namespace {

constexpr int kIndexInOperand = -1;

template <int slots, int length, int index>
HEDDLE_HANDLER(Load) {
  *sp = frame->locals()[index == kIndexInOperand ? Operand<size_t>(pc, 1) : index];
  sp += slots;
  HEDDLE_NEXT(length);
}

template <int slots, int length, int index>
HEDDLE_HANDLER(Store) {
  sp -= slots;
  frame->locals()[index == kIndexInOperand ? Operand<size_t>(pc, 1) : index] = *sp;
  HEDDLE_NEXT(length);
}

// aload, astore and ret in a method with subroutines. Only old class files have those, so this decodes each time.
HEDDLE_HANDLER(UseReferenceBank) {
  const Instruction instruction = InstructionAt(pc, frame);
  Slot& local = frame->locals()[frame->method->code().max_locals + instruction.index];
  if (instruction.opcode == Opcode::kAload) *sp++ = local;
  if (instruction.opcode == Opcode::kAstore) local = *--sp;
  HEDDLE_NEXT(instruction.opcode == Opcode::kRet ? FromSlot<int32_t>(local) - instruction.bci : instruction.length);
}

template <int length>
HEDDLE_HANDLER(Increment) {
  Slot& local = frame->locals()[Operand<size_t>(pc, 1)];
  local = static_cast<uint32_t>(local + Operand<Slot>(pc, 2));
  HEDDLE_NEXT(length);
}

template <int slots>
HEDDLE_HANDLER(Drop) {
  sp -= slots;
  HEDDLE_NEXT(1);
}

// Copies the top `slots` operands to below the `skipped` ones under them.
template <int slots, int skipped>
HEDDLE_HANDLER(Duplicate) {
  for (int i = 1; i <= slots + skipped; ++i) sp[slots - i] = sp[-i];
  for (int i = 1; skipped > 0 && i <= slots; ++i) sp[-skipped - i] = sp[slots - i];
  sp += slots;
  HEDDLE_NEXT(1);
}

HEDDLE_HANDLER(Swap) {
  std::swap(sp[-1], sp[-2]);
  HEDDLE_NEXT(1);
}

template <bool stores, int slots, int length, int index = kIndexInOperand>
constexpr auto kMove = stores ? Store<slots, length, index> : Load<slots, length, index>;

template <bool stores, int slots>
bool TranslateMove(const Site& site) {
  constexpr Handler kByIndex[] = {kMove<stores, slots, 1, 0>, kMove<stores, slots, 1, 1>, kMove<stores, slots, 1, 2>,
                                  kMove<stores, slots, 1, 3>};
  const Instruction& instruction = site.instruction;
  if (instruction.length == 1) return site.Emit(kByIndex[instruction.index]);
  return site.Emit(instruction.length == 2 ? kMove<stores, slots, 2> : kMove<stores, slots, 4>, instruction.index);
}

}  // namespace

bool TranslateStackOperation(const Site& site) {
  using enum Opcode;
  const Instruction& instruction = site.instruction;
  switch (instruction.opcode) {
    case kAload:
      return HasReferenceBank(site.method) ? site.Emit(UseReferenceBank) : TranslateMove<false, 1>(site);
    case kAstore:
      return HasReferenceBank(site.method) ? site.Emit(UseReferenceBank) : TranslateMove<true, 1>(site);
    case kRet:
      return site.Emit(UseReferenceBank);
    case kIload:
    case kFload:
      return TranslateMove<false, 1>(site);
    case kLload:
    case kDload:
      return TranslateMove<false, 2>(site);
    case kIstore:
    case kFstore:
      return TranslateMove<true, 1>(site);
    case kLstore:
    case kDstore:
      return TranslateMove<true, 2>(site);
    case kIinc:
      return site.Emit(instruction.length == 3 ? Increment<3> : Increment<6>, instruction.index, instruction.value);
    case kNop:
      return site.Emit(Drop<0>);
    default:
      break;
  }
  if (instruction.opcode < kPop || instruction.opcode > kSwap) return false;
  constexpr Handler kFromPop[] = {Drop<1>,         Drop<2>,         Duplicate<1, 0>,
                                  Duplicate<1, 1>, Duplicate<1, 2>, Duplicate<2, 0>,
                                  Duplicate<2, 1>, Duplicate<2, 2>, Swap};
  return site.Emit(kFromPop[std::to_underlying(instruction.opcode) - std::to_underlying(kPop)]);
}

}  // namespace heddle::interpreter
