#include "src/frames/x64/convention.inc"

.macro ENTER_FROM_CXX
  .irp register, rbp, rbx, r12, r13, r14, r15
  push \register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \register, 0
  .endr
  mov r15, rdi
.endm

// (thread, words, count, result). The words end with an entry frame of heddle_call_java, which is how they return.
FUNCTION heddle_resume_java
  .cfi_startproc
  ENTER_FROM_CXX
  mov rax, rcx
1:
  push qword ptr [rsi + rdx * 8 - 8]
  dec rdx
  jnz 1b
  ret
  .cfi_endproc
END heddle_resume_java

// The entry frame is one word: the top_frame of the Java frames further up, if there are any.
FUNCTION heddle_call_java
  .cfi_startproc
  ENTER_FROM_CXX
  push qword ptr [r15 + HEDDLE_THREAD_TOP_FRAME]
  .cfi_adjust_cfa_offset 8
  mov rax, rsi
  mov rbx, rdx
  LOAD_ARGUMENTS rbx
  call qword ptr [rax + HEDDLE_METHOD_ENTRY]
  RETURN_SITE HEDDLE_SITE_ENTRY, .Lthrown
.Lleave:
  .cfi_remember_state
  pop qword ptr [r15 + HEDDLE_THREAD_TOP_FRAME]
  .cfi_adjust_cfa_offset -8
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop \register
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_restore_state
.Lthrown:
  xor eax, eax
  jmp .Lleave
  .cfi_endproc
END heddle_call_java

FUNCTION heddle_unwind
  pop rcx
  movsxd rdx, dword ptr [rcx + 4]
  add rdx, rcx
  movsxd rax, dword ptr [rdx]
  add rax, rdx
  jmp rax
END heddle_unwind

.section .note.GNU-stack, "", @progbits
