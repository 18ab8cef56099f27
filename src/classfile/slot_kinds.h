#pragma once

#include <vector>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"

namespace heddle {

// What a frame holds just before one instruction, on every path that reaches it. An entry is kInt, kLong, kFloat,
// kDouble or kReference; kVoid marks a slot that is unset, the second half of a long or a double, a return address,
// or one on which the paths disagree.
struct SlotKinds {
  std::vector<Kind> locals;
  std::vector<Kind> stack;
};

// Finds the kinds by data flow over the bytecode, so it needs no stack maps. A `ret` flows to the instruction after
// every `jsr` that can reach it, with the operand stack intact.
SlotKinds InferSlotKinds(const ConstantTable& constants, const MethodInfo& method, int bci);

}  // namespace heddle
