#include "src/compiler/backend/target.h"

#include <initializer_list>

#include "src/compiler/x64/assembler.h"
#include "src/frames/convention.h"

namespace heddle::compiler::target {
namespace {

using R = Xbyak::Operand;

constexpr RegisterSet SetOf(std::initializer_list<int> registers) {
  RegisterSet set = 0;
  for (const int reg : registers) set |= 1U << reg;
  return set;
}

constexpr RegisterSet kGeneral = 0xffff & ~SetOf({R::RAX, R::RDX, R::RSP, R::R15});
constexpr RegisterSet kFloating = 0x7fffU << x64::kFirstXmm;
constexpr RegisterSet kKeptByC = SetOf({R::RBX, R::RBP, R::R12, R::R13, R::R14});
// C's six are the first six.
constexpr int kArguments[kRegisterArguments] = {R::RDI, R::RSI, R::RDX, R::RCX, R::R8, R::R9, R::R10, R::R11};

bool FitsInt32(const Node& constant) {
  return constant.type == Type::kRef ? constant.is_null() : constant.imm == static_cast<int32_t>(constant.imm);
}

}  // namespace

bool Supports(Op op) {
  const x64::Features& features = x64::CpuFeatures();
  if (op == Op::kFma) return features.fma;
  if (op == Op::kLeadingZeros) return features.lzcnt;
  return op != Op::kTrailingZeros || features.bmi1;
}

RegisterSet RegistersFor(Type type) { return IsFloating(type) ? kFloating : kGeneral; }
RegisterSet ClobberedBy(const Node& call) { return call.Has(kSafepoint) ? ~RegisterSet{0} : ClobberedByLeaf(); }
RegisterSet ClobberedByLeaf() { return ~kKeptByC; }
int ArgumentRegister(int slot) { return slot < kRegisterArguments ? kArguments[slot] : kNoRegister; }

int ArgumentSlot(const Node& call, size_t input) {
  if (!call.Is(Op::kCall)) return static_cast<int>(input);
  int slot = input == 0 ? -1 : 0;
  for (size_t i = 1; i < input; ++i) slot += SlotsOf(call.input(i)->type);
  return slot;
}

bool NeedsRegister(const Node& node, size_t input) {
  if (node.Has(kCalls)) return false;
  if (node.Has(kAccesses)) return input < 3;
  if (node.Has(kTests)) {
    // Either operand of a floating comparison may have to come first.
    return input == 0 || (input == 1 && (IsTypeTest(node.condition) || IsFloating(node.input(1)->type)));
  }
  switch (node.op) {
    case Op::kCopy:
    case Op::kNewArray:
    case Op::kKeepAlive:
    case Op::kReturn:
    case Op::kUnwind:
      return false;
    case Op::kCompare:
    case Op::kFma:
      return true;
    case Op::kMin:
    case Op::kMax:
      return input == 0 || IsFloating(node.type);
    default:
      return input == 0;
  }
}

bool TakesImmediate(const Node& node, size_t input) {
  const Node& constant = *node.input(input);
  if (node.Has(kAccesses))
    return input == 1 ? constant.imm == 0 : input == 2 && node.Is(Op::kStore) && FitsInt32(constant);
  if (node.Has(kTests)) return input == 1;
  return node.Is(Op::kSub) && IsIntegral(node.type);
}

bool SavesLiveRegisters(const Node& node) { return node.Is(Op::kMonitorEnter) || node.Is(Op::kMonitorExit); }

}  // namespace heddle::compiler::target
