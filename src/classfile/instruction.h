#pragma once

#include <cstdint>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/opcodes.h"

namespace heddle {

// One decoded instruction, with the short and wide forms folded away: iload_2 and `wide iload 2` are both kIload
// with index 2; iconst_1, bipush and sipush are kSipush with a value; ldc_w and ldc2_w are kLdc; goto_w and jsr_w are
// kGoto and kJsr.
struct Instruction {
  static constexpr int kNoTarget = -1;

  static Instruction Decode(Bytes bytecode, int bci);
  // Whether a whole, well-formed instruction starts at `bci`. Decode expects one.
  static bool IsDecodable(Bytes bytecode, int bci);

  int next() const { return bci + length; }
  bool is_switch() const { return opcode == Opcode::kTableswitch || opcode == Opcode::kLookupswitch; }
  bool is_conditional() const {
    return (opcode >= Opcode::kIfeq && opcode <= Opcode::kIfAcmpne) || opcode == Opcode::kIfnull ||
           opcode == Opcode::kIfnonnull;
  }
  bool is_return() const { return opcode >= Opcode::kIreturn && opcode <= Opcode::kReturn; }
  bool is_invoke() const { return opcode >= Opcode::kInvokevirtual && opcode <= Opcode::kInvokedynamic; }
  // Whether control can reach next() directly. False for jsr.
  bool falls_through() const;
  bool is_load() const { return opcode >= Opcode::kIload && opcode <= Opcode::kAload; }
  bool is_store() const { return opcode >= Opcode::kIstore && opcode <= Opcode::kAstore; }
  // What a load or a store moves.
  Kind LocalKind() const;

  // Calls `visit` with the bci of each branch target.
  template <typename Visitor>
  void ForEachTarget(Visitor visit) const {
    if (target != kNoTarget) visit(target);
    for (int i = 0; is_switch() && i < value; ++i) visit(CaseTarget(i));
  }

  // A switch's cases, in ascending order of key.
  int32_t CaseKey(int which) const;
  int CaseTarget(int which) const;
  // What newarray allocates; kVoid for an illegal type code.
  Kind ArrayKind() const;

  Opcode opcode = Opcode::kNop;
  int bci = 0;
  int length = 0;
  int index = 0;           // Of a local or a constant; newarray's type code.
  int32_t value = 0;       // The constant pushed, iinc's step, multianewarray's dimensions or a switch's case count.
  int target = kNoTarget;  // Of a branch, or a switch's default.
  const uint8_t* cases = nullptr;
};

}  // namespace heddle
