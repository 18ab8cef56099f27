// What the rest of the compiler knows about the machine. x64/ defines it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/compiler/ir/node.h"

namespace heddle::compiler::target {

using RegisterSet = uint32_t;

inline constexpr int kRegisterCount = 32;
inline constexpr int kNoRegister = -1;

// Whether there is code for the operation on this processor. The optional ones are kFma and the counts of zeros.
bool Supports(Op op);

// The registers that the allocator may give to a value.
RegisterSet RegistersFor(Type type);
// The registers that a node with the trait kCalls destroys.
RegisterSet ClobberedBy(const Node& call);
RegisterSet ClobberedByLeaf();
// Where argument slot `slot` is passed; kNoRegister if it is in memory.
int ArgumentRegister(int slot);
// The argument slot of a call's input; negative for the callee itself.
int ArgumentSlot(const Node& call, size_t input);

// Whether the input must be in a register. Otherwise it may also be on the stack, or be a constant.
bool NeedsRegister(const Node& node, size_t input);
// Whether the node can take this constant input as it is, though it would need a register for any other value.
bool TakesImmediate(const Node& node, size_t input);
// Whether the node's code saves only the registers that are live across it.
bool SavesLiveRegisters(const Node& node);

}  // namespace heddle::compiler::target
