// The one calling convention of interpreted and compiled code. It does not depend on the callee's descriptor, so the
// tiers call each other without adapters, and no C++ frame ever lies between two Java frames.
//
// A call. r15 holds the Thread throughout. rax holds the callee's Method. Argument slot i (see Slot; the receiver is
// slot 0) is in kArgumentRegisters[i]: rdi, rsi, rdx, rcx, r8, r9, r10, r11. Slot 8 and later ones are in
// ThreadContext::extra_arguments, which the callee reads before its first safepoint. rsp is 16-byte aligned at
// `call [rax + Method::entry]`. The result is a Slot in rax, and one narrower than an int is extended to 32 bits.
// Only r15 and rsp survive. The caller has checked the receiver for null and has initialised the callee's class; the
// callee takes its own monitor.
//
// A return site. Every call that may reach a safepoint or throw is followed by the 8-byte no-op 0F 1F 84 00 <rel32>,
// where the return address plus rel32 is the address of a ReturnSite. So a frame is found from its return address
// alone. To invalidate compiled code, overwrite the first four bytes of each no-op with
// `call [r15 + ThreadContext::deoptimize]` while the world is stopped, and redirect the sites' landings.
//
// An exception. The thrower sets ThreadContext::pending_exception, pops its frame and jumps to heddle_unwind instead of
// returning. That pops the return address into rcx and jumps to the site's landing, with rsp as after a return.
//
// A call into C++ that may reach a safepoint. ThreadContext::top_frame must point at a return address with a site.
//
// Frames hold no absolute stack addresses, so a run of Java frames can be copied elsewhere and resumed.
#pragma once

#include <cstdint>

#include "src/object/method.h"
#include "src/object/slot.h"

namespace heddle {

struct ThreadContext;

inline constexpr int kRegisterArguments = 8;
inline constexpr int kMostArgumentSlots = 256;  // The JVMS's 255, and an appendix.
inline constexpr int kSiteOffsetInNop = 4;

extern "C" {
// Calls `method` from C++. `registers` holds kRegisterArguments slots. Prefer src/runtime/calls.h.
Slot heddle_call_java(ThreadContext* thread, const Method* method, const Slot* registers);
// Jumped to, never called.
void heddle_unwind();
}

}  // namespace heddle
