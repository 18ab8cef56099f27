// Assembler macros for src/frames/convention.h.
#include "src/frames/x64/offsets.h"

.intel_syntax noprefix

.macro FUNCTION name
  .text
  .p2align 4
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

.macro END name
  .size \name, . - \name
.endm

// Fills the argument registers from eight slots.
.macro LOAD_ARGUMENTS from
  mov rdi, [\from]
  mov rsi, [\from + 8]
  mov rdx, [\from + 16]
  mov rcx, [\from + 24]
  mov r8, [\from + 32]
  mov r9, [\from + 40]
  mov r10, [\from + 48]
  mov r11, [\from + 56]
.endm

.macro STORE_ARGUMENTS to
  mov [\to], rdi
  mov [\to + 8], rsi
  mov [\to + 16], rdx
  mov [\to + 24], rcx
  mov [\to + 32], r8
  mov [\to + 40], r9
  mov [\to + 48], r10
  mov [\to + 56], r11
.endm

// The no-op that follows a call, and its ReturnSite.
.macro RETURN_SITE kind, landing
.Lreturn\@:
  .byte 0x0f, 0x1f, 0x84, 0x00
  .long .Lsite\@ - .Lreturn\@
  .pushsection .rodata
  .p2align 3
.Lsite\@:
  .long \landing - .Lsite\@
  .byte \kind
  .zero HEDDLE_SITE_BYTES - 5
  .popsection
.endm
