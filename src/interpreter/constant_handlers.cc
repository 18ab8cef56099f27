#include <utility>

#include "src/interpreter/handler.h"
#include "src/interpreter/profile.h"
#include "src/runtime/boxing.h"
#include "src/runtime/resolution.h"

namespace heddle::interpreter {
namespace {

template <typename T, int value>
HEDDLE_HANDLER(PushSmall) {
  Push<T>(sp, value);
  HEDDLE_NEXT(1);
}

// Operand 1: the bits.
template <int slots, int length>
HEDDLE_HANDLER(PushBits) {
  *sp = Operand<Slot>(pc, 1);
  sp += slots;
  HEDDLE_NEXT(length);
}

// Operand 1: the root.
template <int length>
HEDDLE_HANDLER(PushObject) {
  Push(sp, Operand<RefSlot*>(pc, 1)->get());
  HEDDLE_NEXT(length);
}

bool EmitBits(const Site& site, int slots, Slot bits) {
  if (slots == 2) return site.Emit(PushBits<2, 3>, bits);
  return site.Emit(site.instruction.length == 2 ? PushBits<1, 2> : PushBits<1, 3>, bits);
}

Handler LinkConstant(Thread& self, const Site& site) {
  const ConstantTable& constants = site.method.holder->constants();
  const int index = site.instruction.index;
  const Handle root = ResolveObjectConstant(self, *site.method.holder, index);
  if (root.slot() == nullptr) return nullptr;
  const Kind kind =
      constants.tag(index) == Tag::kDynamic ? KindOf(constants.Member(index).descriptor.front()) : Kind::kReference;
  if (kind == Kind::kReference) {
    site.Emit(site.instruction.length == 2 ? PushObject<2> : PushObject<3>, root.slot());
  } else {
    EmitBits(site, InfoOf(kind).slots, Unbox(self, *root).value);
  }
  return HandlerAt(site.pc);
}

bool TranslateLdc(const Site& site) {
  const ConstantTable& constants = site.method.holder->constants();
  const int index = site.instruction.index;
  switch (constants.tag(index)) {
    case Tag::kInteger:
    case Tag::kFloat:
      return EmitBits(site, 1, constants.Bits32(index));
    case Tag::kLong:
    case Tag::kDouble:
      return EmitBits(site, 2, constants.Bits64(index));
    default:
      return site.Emit(LinkAndRun<LinkConstant>);
  }
}

}  // namespace

bool TranslateConstant(const Site& site) {
  using enum Opcode;
  constexpr Handler kInts[] = {PushSmall<int32_t, -1>, PushSmall<int32_t, 0>, PushSmall<int32_t, 1>,
                               PushSmall<int32_t, 2>,  PushSmall<int32_t, 3>, PushSmall<int32_t, 4>,
                               PushSmall<int32_t, 5>};
  constexpr Handler kFromLconst0[] = {PushSmall<int64_t, 0>, PushSmall<int64_t, 1>, PushSmall<float, 0>,
                                      PushSmall<float, 1>,   PushSmall<float, 2>,   PushSmall<double, 0>,
                                      PushSmall<double, 1>};
  const Instruction& instruction = site.instruction;
  if (instruction.opcode == kAconstNull) return site.Emit(PushSmall<int32_t, 0>);
  if (instruction.opcode == kLdc) return TranslateLdc(site);
  if (instruction.opcode == kSipush) {
    return instruction.length == 1 ? site.Emit(kInts[instruction.value + 1])
                                   : EmitBits(site, 1, ToSlot(instruction.value));
  }
  if (instruction.opcode < kLconst0 || instruction.opcode > kDconst1) return false;
  return site.Emit(kFromLconst0[std::to_underlying(instruction.opcode) - std::to_underlying(kLconst0)]);
}

}  // namespace heddle::interpreter

heddle::Handle heddle::profile::ConstantAt(const Method& method, int bci) {
  return ResolvedObjectConstant(*method.holder, Instruction::Decode(method.code().bytecode, bci).index);
}
