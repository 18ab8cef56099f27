#include <utility>
#include <vector>

#include "src/classfile/data_flow.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/instruction.h"
#include "src/classfile/parsing/sections.h"

namespace heddle::parsing {
namespace {

using enum Opcode;

// What is wrong, or null.
using Fault = const char*;

constexpr Fault kWrongConstant = "Illegal type at constant pool entry";

Fault Unless(bool condition, Fault fault) { return condition ? nullptr : fault; }

class CodeChecker {
 public:
  CodeChecker(const ClassReader& reader, const Code& code)
      : reader_(reader), constants_(reader.constants()), code_(code), is_start_(code.bytecode.size()) {}

  // Where the fault is.
  int bci() const { return bci_; }

  Fault Check() {
    std::vector<Instruction> branches;
    Instruction instruction;
    for (bci_ = 0; std::cmp_less(bci_, code_.bytecode.size()); bci_ = instruction.next()) {
      if (!Instruction::IsDecodable(code_.bytecode, bci_)) return "Bad instruction";
      instruction = Instruction::Decode(code_.bytecode, bci_);
      is_start_[bci_] = true;
      if (const Fault fault = CheckOperands(instruction)) return fault;
      if (instruction.target != Instruction::kNoTarget) branches.push_back(instruction);
    }
    for (const Instruction& branch : branches) {
      bci_ = branch.bci;
      bool lands = true;
      branch.ForEachTarget([&](int target) { lands &= IsStart(target); });
      if (!lands) return "Illegal target of jump or branch";
    }
    for (const ExceptionHandler& handler : code_.handlers) {
      bci_ = handler.start;
      if (!IsStart(handler.start)) return "Illegal exception table start_pc";
      if (!IsStart(handler.end) && handler.end != is_start_.size()) return "Illegal exception table end_pc";
      if (!IsStart(handler.handler)) return "Illegal exception table handler_pc";
    }
    bci_ = instruction.bci;
    return Unless(!RunsOffEnd(instruction), "Control flow falls through code end");
  }

 private:
  bool IsStart(int bci) const { return std::cmp_less(bci, is_start_.size()) && is_start_[bci]; }

  bool RunsOffEnd(const Instruction& last) const {
    if (!last.falls_through() && last.opcode != kJsr) return false;
    // The verifier of old classes ignores dead code.
    return reader_.version() >= kJava7 || DataFlow(constants_, code_, {}, {}).Reaches(last.bci);
  }

  Fault CheckOperands(const Instruction& instruction) const {
    if (instruction.is_load() || instruction.is_store()) {
      return CheckLocal(instruction.index, InfoOf(instruction.LocalKind()).slots);
    }
    if (instruction.is_invoke()) return CheckInvoke(instruction);
    switch (instruction.opcode) {
      case kIinc:
        return CheckLocal(instruction.index, 1);
      case kJsr:
        return Unless(reader_.version() < kJava7, "Bad instruction");
      case kRet:
        return reader_.version() < kJava7 ? CheckLocal(instruction.index, 1) : "Bad instruction";
      case kLdc:
        return CheckLoadable(instruction);
      case kGetstatic:
      case kPutstatic:
      case kGetfield:
      case kPutfield:
        return Unless(reader_.TagAt(instruction.index) == Tag::kFieldref, kWrongConstant);
      case kNewarray:
        return Unless(instruction.ArrayKind() != Kind::kVoid, "Illegal primitive array type");
      case kNew:
      case kAnewarray:
      case kMultianewarray:
      case kCheckcast:
      case kInstanceof:
        return CheckClassOperand(instruction);
      case kLookupswitch:
        for (int i = 1; i < instruction.value; ++i) {
          if (instruction.CaseKey(i - 1) >= instruction.CaseKey(i)) return "Bad lookupswitch instruction";
        }
        return nullptr;
      default:
        return nullptr;
    }
  }

  Fault CheckLocal(int index, int slots) const {
    return Unless(index + slots <= code_.max_locals, "Illegal local variable number");
  }

  Fault CheckLoadable(const Instruction& instruction) const {
    const Tag tag = reader_.TagAt(instruction.index);
    if (!IsLoadable(tag) || (tag == Tag::kClass && reader_.version() < kJava5)) return kWrongConstant;
    const int slots = static_cast<Opcode>(code_.bytecode[instruction.bci]) == kLdc2W ? 2 : 1;
    return Unless(InfoOf(StackEffect::Of(constants_, instruction).pushed).slots == slots,
                  "Invalid constant pool type in ldc");
  }

  Fault CheckClassOperand(const Instruction& instruction) const {
    if (reader_.TagAt(instruction.index) != Tag::kClass) return kWrongConstant;
    const auto dimensions = static_cast<int>(constants_.Text(instruction.index).find_first_not_of('['));
    switch (instruction.opcode) {
      case kNew:
        return Unless(dimensions == 0, "Illegal new instruction");
      case kAnewarray:
        return Unless(dimensions < kMostArrayDimensions, "Array with too many dimensions");
      case kMultianewarray:
        return Unless(instruction.value >= 1 && instruction.value <= dimensions,
                      "Illegal dimension in multianewarray instruction");
      default:
        return nullptr;
    }
  }

  bool MayInvoke(Opcode opcode, Tag tag) const {
    if (opcode == kInvokedynamic) return tag == Tag::kInvokeDynamic;
    if (opcode == kInvokeinterface) return tag == Tag::kInterfaceMethodref;
    return tag == Tag::kMethodref ||
           (tag == Tag::kInterfaceMethodref && opcode != kInvokevirtual && reader_.version() >= kJava8);
  }

  Fault CheckInvoke(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (!MayInvoke(opcode, reader_.TagAt(instruction.index))) return kWrongConstant;
    const auto [name, descriptor] = constants_.Member(instruction.index);
    if (name.starts_with('<') && (opcode != kInvokespecial || name != "<init>")) {
      return "Illegal call to internal method";
    }
    const Bytes bytes = code_.bytecode.subspan(instruction.bci, instruction.length);
    if (opcode == kInvokeinterface) {
      if (bytes[3] != 1 + ParameterSlots(descriptor)) return "Inconsistent args count operand in invokeinterface";
      return Unless(bytes[4] == 0, "Fourth operand byte of invokeinterface must be zero");
    }
    return Unless(opcode != kInvokedynamic || (bytes[3] == 0 && bytes[4] == 0),
                  "Third and fourth operand bytes of invokedynamic must be zero");
  }

  const ClassReader& reader_;
  const ConstantTable& constants_;
  const Code& code_;
  std::vector<bool> is_start_;
  int bci_ = 0;
};

}  // namespace

void CheckCode(ClassReader& reader, const MethodInfo& method) {
  if (method.code.bytecode.empty()) return;
  CodeChecker checker(reader, method.code);
  const Fault fault = checker.Check();
  if (fault == nullptr) return;
  reader.Fail("java/lang/VerifyError",
              Format("{}\nException Details:\n  Location:\n    {}.{}{} @{}", fault, reader.class_name(),
                     reader.Utf8(method.name_index), reader.Utf8(method.descriptor_index), checker.bci()));
}

}  // namespace heddle::parsing
