#include "src/classfile/slot_kinds.h"

#include "src/classfile/data_flow.h"

namespace heddle {
namespace {

using Fact = DataFlow::Fact;

Fact FactOf(Kind kind) { return static_cast<Fact>(kind); }
Kind KindIn(Fact fact) { return fact == DataFlow::kUnknown ? Kind::kVoid : static_cast<Kind>(fact); }

Fact PushedKind(const Instruction& instruction, Kind kind, const DataFlow::State& /*before*/) {
  return instruction.opcode == Opcode::kJsr ? DataFlow::kUnknown : FactOf(kind);
}

void StoreKind(const Instruction& instruction, DataFlow::State& state) {
  const int local = instruction.index;
  const int slots = InfoOf(instruction.LocalKind()).slots;
  if (local > 0 && InfoOf(KindIn(state.locals[local - 1])).slots == 2) state.locals[local - 1] = DataFlow::kUnknown;
  // The operand decides, since astore also takes a return address.
  state.locals[local] = state.Operand(slots - 1);
  if (slots == 2) state.locals[local + 1] = DataFlow::kUnknown;
}

std::vector<Fact> ArgumentKinds(const ConstantTable& constants, const MethodInfo& method) {
  std::vector<Fact> locals;
  if ((method.access_flags & kAccStatic) == 0) locals.push_back(FactOf(Kind::kReference));
  for (const std::string_view parameter : Parameters(constants.Utf8(method.descriptor_index))) {
    const Kind kind = StackKindOf(KindOf(parameter.front()));
    locals.push_back(FactOf(kind));
    if (InfoOf(kind).slots == 2) locals.push_back(DataFlow::kUnknown);
  }
  return locals;
}

std::vector<Kind> KindsIn(const std::vector<Fact>& facts) {
  std::vector<Kind> kinds;
  kinds.reserve(facts.size());
  for (const Fact fact : facts) kinds.push_back(KindIn(fact));
  return kinds;
}

}  // namespace

SlotKinds InferSlotKinds(const ConstantTable& constants, const MethodInfo& method, int bci) {
  const std::vector<Fact> arguments = ArgumentKinds(constants, method);
  if (method.code.bytecode.empty()) return {KindsIn(arguments), {}};
  const DataFlow::Rules rules{.pushed = PushedKind, .store = StoreKind, .caught = FactOf(Kind::kReference)};
  const DataFlow::State state = DataFlow(constants, method.code, rules, arguments).StateAt(bci);
  return {KindsIn(state.locals), KindsIn(state.stack)};
}

}  // namespace heddle
