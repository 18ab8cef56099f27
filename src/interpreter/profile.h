// What the interpreter has learned about a method's instructions. The counts are racy: they may lag and may grow while
// they are read. Nothing here touches the heap or reaches a safepoint, and all of it works for a method that has never
// run.
#pragma once

#include <cstdint>

#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/runtime/call_link.h"

namespace heddle::profile {

struct Branch {
  uint32_t taken = 0;
  uint32_t not_taken = 0;
};

// For a conditional branch or a goto.
Branch BranchAt(const Method& method, int bci);
// How often a switch took its case `which`; -1 is the default.
uint32_t SwitchCount(const Method& method, int bci, int which);

struct Types {
  static constexpr int kRows = 4;

  Klass* classes[kRows] = {};  // In the order first seen; null where a row is unused.
  uint32_t counts[kRows] = {};
  uint32_t others = 0;  // Objects whose class found no row.
  bool saw_null = false;
};

// The profile does not keep these classes loaded.
// The receivers of a kVirtual or kInterface call, or the operands of checkcast or instanceof.
Types TypesAt(const Method& method, int bci);
// How often an invoke instruction ran.
uint32_t CallCount(const Method& method, int bci);
// Whether an exception has been thrown by the instruction, or has come out of it.
bool HasThrown(const Method& method, int bci);
// Whether the exception handler that starts at `bci` has been entered.
bool HasCaught(const Method& method, int bci);

// What an instruction was linked to; null if it has never been run. The class may not be initialised yet.
const CallLink* CallAt(const Method& method, int bci);
Field* FieldAt(const Method& method, int bci);
// For new, checkcast and instanceof; for anewarray and multianewarray, the class of the array.
Klass* ClassAt(const Method& method, int bci);
// For an ldc of anything but a number: the root of ResolveObjectConstant. Its slot is null if it has never been run.
Handle ConstantAt(const Method& method, int bci);

}  // namespace heddle::profile
