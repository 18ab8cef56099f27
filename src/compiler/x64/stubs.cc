#include "src/compiler/x64/stubs.h"

#include <ucontext.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "src/base/memory.h"
#include "src/compiler/code/code_cache.h"
#include "src/compiler/code/deopt_info.h"
#include "src/compiler/code/deoptimizer.h"
#include "src/compiler/compiler.h"
#include "src/compiler/x64/assembler.h"
#include "src/interpreter/interpreter.h"

namespace heddle::compiler::x64 {
namespace {

// call [r15 + ThreadContext::deoptimize]
constexpr uint8_t kDeoptimizingCall[] = {0x41, 0xFF, 0x57, offsetof(ThreadContext, deoptimize)};
static_assert(sizeof(kDeoptimizingCall) == kSiteOffsetInNop && offsetof(ThreadContext, deoptimize) <= INT8_MAX);

// Below the return address. It aligns the stack too.
constexpr int kSaveAreaBytes = (kSavedRegisterWords - 1) * sizeof(Slot);
static_assert(kSaveAreaBytes % 16 == 8);

class StubGenerator : Assembler {
 public:
  StubGenerator() : Assembler(code_cache.free_code()) {}

  void Generate() {
    stubs.interpreter_entry = getCurr();
    JumpFar(reinterpret_cast<const void*>(heddle_interpreter_entry));
    stubs.unwind = getCurr();
    Bind(unwind_);
    JumpFar(reinterpret_cast<const void*>(heddle_unwind));
    GenerateDeoptimization();
    GenerateRuntimeCall();
    GenerateSlowPath();
    CheckEncoding();
    code_cache.CommitCode(offset());
  }

 private:
  void TransferRegisters(bool saves) {
    const target::RegisterSet all = target::RegistersFor(Type::kInt) | target::RegistersFor(Type::kDouble);
    for (int reg = 0; reg < target::kRegisterCount; ++reg) {
      if ((all >> reg & 1) == 0) continue;
      const Xbyak::Address place = qword[rsp + (kSaveAreaBytes + int{sizeof(Slot)} + SavedRegisterOffset(reg))];
      if (reg < kFirstXmm) {
        saves ? mov(place, Xbyak::Reg64(reg)) : mov(Xbyak::Reg64(reg), place);
      } else {
        saves ? movsd(place, Xbyak::Xmm(reg - kFirstXmm)) : movsd(Xbyak::Xmm(reg - kFirstXmm), place);
      }
    }
  }

  void ReturnUnlessThrown(Target& thrown) {
    cmp(dword[InThread(offsetof(ThreadContext, pending_exception))], 0);
    Jump(thrown, Cc::kNe);
    ret();
  }

  void GenerateRuntimeCall() {
    stubs.runtime_call = getCurr();
    mov(qword[InThread(offsetof(ThreadContext, top_frame))], rsp);
    push(rax);
    call(rax);
    pop(rcx);
    ReturnUnlessThrown(unwind_);
  }

  void GenerateSlowPath() {
    stubs.slow_path = getCurr();
    mov(qword[InThread(offsetof(ThreadContext, top_frame))], rsp);
    sub(rsp, kSaveAreaBytes);
    TransferRegisters(/*saves=*/true);
    mov(rdi, r15);
    mov(rsi, rdx);
    call(rax);
    TransferRegisters(/*saves=*/false);
    add(rsp, kSaveAreaBytes);
    ReturnUnlessThrown(thrown_);
  }

  void GenerateDeoptimization() {
    Target common;
    const auto enter = [&](DeoptCause cause) {
      mov(edx, static_cast<int>(cause));
      Jump(common);
    };
    stubs.trap = getCurr();
    enter(DeoptCause::kTrap);
    stubs.deoptimize_on_return = getCurr();
    sub(qword[rsp], sizeof(kDeoptimizingCall));
    enter(DeoptCause::kInvalidated);
    stubs.deoptimize_on_exception = getCurr();
    push(rcx);
    Bind(thrown_);
    enter(DeoptCause::kException);

    Bind(common);
    sub(rsp, kSaveAreaBytes);
    TransferRegisters(/*saves=*/true);
    mov(rdi, r15);
    lea(rsi, ptr[rsp + kSaveAreaBytes]);
    mov(rcx, rax);
    CallFar(reinterpret_cast<const void*>(Deoptimize));
    // rsp moves first, so that a signal handler leaves the new frames alone.
    mov(rsp, qword[rax + offsetof(FrameReplacement, new_sp)]);
    mov(rdi, rsp);
    lea(rsi, ptr[rax + sizeof(FrameReplacement)]);
    mov(rcx, qword[rax + offsetof(FrameReplacement, word_count)]);
    rep();
    movsq();
    mov(rdi, rax);
    push(qword[rax + offsetof(FrameReplacement, result)]);
    CallFar(reinterpret_cast<const void*>(FreeNative));
    pop(rax);
    ReturnUnlessThrown(unwind_);
  }

  Target unwind_;
  Target thrown_;
};

}  // namespace

void GenerateStubs() { StubGenerator().Generate(); }

void DeoptimizeOnReturn(uint8_t* return_address) {
  std::memcpy(return_address, kDeoptimizingCall, sizeof(kDeoptimizingCall));
  auto& site = const_cast<ReturnSite&>(ReturnSite::At(reinterpret_cast<uintptr_t>(return_address)));
  site.landing = static_cast<int32_t>(static_cast<const uint8_t*>(stubs.deoptimize_on_exception) -
                                      reinterpret_cast<uint8_t*>(&site));
}

}  // namespace heddle::compiler::x64

namespace heddle {

bool HandleCompiledCodeFault(void* ucontext, uintptr_t fault_address) {
  greg_t& pc = static_cast<ucontext_t*>(ucontext)->uc_mcontext.gregs[REG_RIP];
  const compiler::CompiledCode* code = compiler::code_cache.Find(pc);
  if (code == nullptr || fault_address >= kNullGuardBytes) return false;
  const auto start = reinterpret_cast<greg_t>(code->start);
  const auto check = std::ranges::lower_bound(code->null_checks, pc - start, {}, &compiler::NullCheck::fault);
  if (check == code->null_checks.end() || check->fault != pc - start) return false;
  pc = start + check->handler;
  return true;
}

}  // namespace heddle
