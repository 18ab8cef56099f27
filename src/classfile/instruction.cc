#include "src/classfile/instruction.h"

#include <algorithm>

#include "src/base/bits.h"

namespace heddle {
namespace {

using enum Opcode;

constexpr int kShortFormsOfEachKind = 4;
constexpr int kFirstArrayType = 4;
constexpr Kind kArrayKinds[] = {Kind::kBoolean, Kind::kChar,  Kind::kFloat, Kind::kDouble,
                                Kind::kByte,    Kind::kShort, Kind::kInt,   Kind::kLong};
constexpr Kind kLocalKinds[] = {Kind::kInt, Kind::kLong, Kind::kFloat, Kind::kDouble, Kind::kReference};

int32_t ReadS4(const uint8_t* at) { return static_cast<int32_t>(ReadU4(at)); }
int16_t ReadS2(const uint8_t* at) { return static_cast<int16_t>(ReadU2(at)); }
int Distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }
bool IsBetween(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }

// A jump to before the code gets a target that is beyond any code, so that it cannot pass for kNoTarget.
int TargetOf(int bci, int32_t offset) {
  return static_cast<int>(std::min<uint64_t>(static_cast<uint64_t>(int64_t{bci} + offset), INT32_MAX));
}

bool NamesLocal(Opcode opcode) {
  return IsBetween(opcode, kIload, kAload) || IsBetween(opcode, kIstore, kAstore) || opcode == kIinc || opcode == kRet;
}

// Behind the padding come the default, then the lowest and highest keys or the number of pairs, then the cases.
struct SwitchLayout {
  SwitchLayout(Opcode opcode, int bci) : is_table(opcode == kTableswitch), header(AlignUp(bci + 1, 4)) {}

  int first_case() const { return header + (is_table ? 12 : 8); }
  int64_t CaseCount(Bytes bytecode) const {
    const int64_t first = ReadS4(&bytecode[header + 4]);
    return is_table ? ReadS4(&bytecode[header + 8]) - first + 1 : first;
  }
  int64_t End(Bytes bytecode) const { return first_case() + (CaseCount(bytecode) * (is_table ? 4 : 8)); }

  bool is_table;
  int header;
};

void DecodeSwitch(Bytes bytecode, Instruction& result) {
  const SwitchLayout layout(result.opcode, result.bci);
  result.target = TargetOf(result.bci, ReadS4(&bytecode[layout.header]));
  result.value = static_cast<int32_t>(layout.CaseCount(bytecode));
  result.cases = bytecode.data() + layout.first_case();
  result.length = static_cast<int>(layout.End(bytecode)) - result.bci;
}

void FoldShortForm(Opcode first_short, Opcode first_general, Instruction& result) {
  const int position = Distance(first_short, result.opcode);
  result.opcode = static_cast<Opcode>(static_cast<int>(first_general) + (position / kShortFormsOfEachKind));
  result.index = position % kShortFormsOfEachKind;
}

void DecodeWithoutOperands(Instruction& result) {
  if (IsBetween(result.opcode, kIload0, kAload3)) {
    FoldShortForm(kIload0, kIload, result);
  } else if (IsBetween(result.opcode, kIstore0, kAstore3)) {
    FoldShortForm(kIstore0, kIstore, result);
  } else if (IsBetween(result.opcode, kIconstM1, kIconst5)) {
    result.value = Distance(kIconst0, result.opcode);
    result.opcode = kSipush;
  }
}

}  // namespace

bool Instruction::IsDecodable(Bytes bytecode, int bci) {
  const auto size = static_cast<int>(bytecode.size());
  if (bytecode[bci] >= kOpcodeCount) return false;
  const auto opcode = static_cast<Opcode>(bytecode[bci]);
  if (opcode == kWide) {
    if (bci + 1 == size) return false;
    const auto widened = static_cast<Opcode>(bytecode[bci + 1]);
    return NamesLocal(widened) && bci + (2 * InfoOf(widened).length) <= size;
  }
  if (InfoOf(opcode).length != 0) return bci + InfoOf(opcode).length <= size;
  const SwitchLayout layout(opcode, bci);
  return layout.first_case() <= size && layout.CaseCount(bytecode) >= (layout.is_table ? 1 : 0) &&
         layout.End(bytecode) <= size;
}

Instruction Instruction::Decode(Bytes bytecode, int bci) {
  const auto opcode = static_cast<Opcode>(bytecode[bci]);
  const uint8_t* operands = bytecode.data() + bci + 1;
  Instruction result{.opcode = opcode, .bci = bci, .length = InfoOf(opcode).length};
  if (result.length == 1) {
    DecodeWithoutOperands(result);
    return result;
  }
  switch (opcode) {
    case kBipush:
    case kSipush:
      result.opcode = kSipush;
      result.value = opcode == kBipush ? static_cast<int8_t>(operands[0]) : ReadS2(operands);
      break;
    case kLdcW:
    case kLdc2W:
      result.opcode = kLdc;
      result.index = ReadU2(operands);
      break;
    case kIinc:
      result.index = operands[0];
      result.value = static_cast<int8_t>(operands[1]);
      break;
    case kTableswitch:
    case kLookupswitch:
      DecodeSwitch(bytecode, result);
      break;
    case kWide:
      result.opcode = static_cast<Opcode>(operands[0]);
      result.length = 2 * InfoOf(result.opcode).length;
      result.index = ReadU2(operands + 1);
      if (result.opcode == kIinc) result.value = ReadS2(operands + 3);
      break;
    case kMultianewarray:
      result.index = ReadU2(operands);
      result.value = operands[2];
      break;
    case kGotoW:
    case kJsrW:
      result.opcode = opcode == kGotoW ? kGoto : kJsr;
      result.target = TargetOf(bci, ReadS4(operands));
      break;
    default:
      if (result.is_conditional() || opcode == kGoto || opcode == kJsr) {
        result.target = TargetOf(bci, ReadS2(operands));
      } else {
        result.index = result.length == 2 ? operands[0] : ReadU2(operands);
      }
  }
  return result;
}

bool Instruction::falls_through() const { return !IsBetween(opcode, kGoto, kReturn) && opcode != kAthrow; }

Kind Instruction::LocalKind() const { return kLocalKinds[Distance(is_load() ? kIload : kIstore, opcode)]; }

int32_t Instruction::CaseKey(int which) const {
  // A table's lowest and highest keys lie just before its cases.
  return opcode == kTableswitch ? ReadS4(cases - 8) + which : ReadS4(cases + (8 * which));
}

int Instruction::CaseTarget(int which) const {
  return TargetOf(bci, ReadS4(opcode == kTableswitch ? cases + (4 * which) : cases + (8 * which) + 4));
}

Kind Instruction::ArrayKind() const {
  const auto position = static_cast<size_t>(index - kFirstArrayType);
  return position < std::size(kArrayKinds) ? kArrayKinds[position] : Kind::kVoid;
}

}  // namespace heddle
