// The only code that moves rsp for the interpreter. A handler runs with rsp one word below its frame, on the
// interpreter's return address, and with pc in r12, sp in r13, the frame in r14 and the thread in r15.
#include "src/frames/x64/convention.inc"

// Calls C++ from a method's entry, keeping the Method and the arguments. The result is in rbx.
.macro CALL_AT_ENTRY function
  push rax
  sub rsp, 64
  STORE_ARGUMENTS rsp
  mov rdi, r15
  mov rsi, rax
  lea rdx, [rsp + 72]
  call \function
  mov rbx, rax
  LOAD_ARGUMENTS rsp
  add rsp, 64
  pop rax
.endm

// Points rsp at the frame's own return address.
.macro POP_FRAME
  mov rbx, [r14 + HEDDLE_FRAME_METHOD]
  mov ebx, [rbx + HEDDLE_METHOD_FRAME_BYTES]
  lea rsp, [r14 + rbx]
.endm

FUNCTION heddle_interpreter_first_entry
  CALL_AT_ENTRY heddle_interpreter_prepare
  jmp heddle_interpreter_entry
END heddle_interpreter_first_entry

FUNCTION heddle_interpreter_entry
  mov ebx, [rax + HEDDLE_METHOD_FRAME_BYTES]
  mov r14, rsp
  sub r14, rbx
  cmp r14, [r15 + HEDDLE_THREAD_STACK_LIMIT]
  jb .Loverflow
.Lpush_frame:
  lea rsp, [r14 - 8]
  lea rbx, [rip + heddle_interpreter_return_address]
  mov [rsp], rbx
  mov [r14 + HEDDLE_FRAME_METHOD], rax
  mov qword ptr [r14 + HEDDLE_FRAME_STACK_TOP], 0
  STORE_ARGUMENTS r14+HEDDLE_FRAME_SLOTS
  mov r12, [rax + HEDDLE_METHOD_CELLS]
  mov ebx, [rax + HEDDLE_METHOD_STACK_BASE]
  lea r13, [r14 + rbx * 8 + HEDDLE_FRAME_SLOTS]
  jmp qword ptr [r12 - 8]
.Loverflow:
  CALL_AT_ENTRY heddle_interpreter_may_use_reserve
  test bl, bl
  jnz .Lpush_frame
  jmp heddle_unwind
END heddle_interpreter_entry

FUNCTION heddle_interpreter_call
  mov rax, r12
  LOAD_ARGUMENTS r13
  mov rsp, r14
  call qword ptr [rax + HEDDLE_METHOD_ENTRY]
  .globl heddle_interpreter_return_address
  .hidden heddle_interpreter_return_address
heddle_interpreter_return_address:
  RETURN_SITE HEDDLE_SITE_INTERPRETED, .Lthrown
  mov r14, rsp
  sub rsp, 8
  mov ecx, [r14 + HEDDLE_FRAME_STACK_TOP]
  lea r13, [r14 + rcx * 8 + HEDDLE_FRAME_SLOTS]
  mov [r13], rax
  movzx ecx, byte ptr [r14 + HEDDLE_FRAME_RESULT_SLOTS]
  lea r13, [r13 + rcx * 8]
  movzx ecx, byte ptr [r14 + HEDDLE_FRAME_ADVANCE]
  mov r12, [r14 + HEDDLE_FRAME_PC]
  lea r12, [r12 + rcx * 8]
  jmp qword ptr [r12]
.Lthrown:
  mov r14, rsp
  sub rsp, 8
  jmp heddle_interpreter_catch
END heddle_interpreter_call

FUNCTION heddle_interpreter_forward
  mov rax, r12
  LOAD_ARGUMENTS r13
  POP_FRAME
  jmp qword ptr [rax + HEDDLE_METHOD_ENTRY]
END heddle_interpreter_forward

FUNCTION heddle_interpreter_replace
  mov rax, [r14 + HEDDLE_FRAME_METHOD]
  mov rdi, r13
  POP_FRAME
  jmp r12
END heddle_interpreter_replace

FUNCTION heddle_interpreter_return
  mov rax, r12
  POP_FRAME
  ret
END heddle_interpreter_return

FUNCTION heddle_interpreter_rethrow
  POP_FRAME
  jmp heddle_unwind
END heddle_interpreter_rethrow

.section .note.GNU-stack, "", @progbits
