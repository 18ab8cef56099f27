#pragma once

#include <cstdint>

#include "src/object/method.h"
#include "src/object/slot.h"

namespace heddle {

// From low addresses to high: this header, the locals, the operand stack (which grows upwards), the held monitors,
// and at Method::frame_bytes the return address. The header is 16-byte aligned, and the word below it is always the
// interpreter's return address. A native or built-in method has such a frame too, with its arguments as locals.
struct InterpreterFrame {
  Slot* slots() { return reinterpret_cast<Slot*>(this + 1); }
  Slot* locals() { return slots(); }
  Slot* stack() { return slots() + method->stack_base; }
  // In the order of entry, a synchronized method's own first.
  Slot* monitors() { return slots() + method->monitor_base; }
  int bci() const { return static_cast<int>(pc - method->cells.load(std::memory_order_relaxed)); }
  uintptr_t* anchor() { return reinterpret_cast<uintptr_t*>(this) - 1; }

  Method* method;
  // These four are stale while the frame runs, and are saved before each call.
  uint64_t* pc;
  uint32_t stack_top;  // In slots(). The arguments of a running Java call have been popped.
  // When the call returns: how many slots its result takes, and how far pc moves on.
  uint8_t result_slots;
  uint8_t advance;
  uint16_t monitor_count;
};

// A subroutine lets a local be a reference for one caller and a number for another, which no map for a bci can tell.
// So a method with jsr keeps its references and return addresses in a second bank of locals, behind the first.
inline bool HasReferenceBank(const Method& method) {
  return method.runs_bytecode() && method.stack_base > method.code().max_locals;
}

}  // namespace heddle
