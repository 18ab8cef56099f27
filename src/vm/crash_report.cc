#include "src/vm/crash_report.h"

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "src/base/bits.h"
#include "src/base/memory.h"
#include "src/compiler/compiler.h"
#include "src/frames/return_site.h"
#include "src/runtime/stack_trace.h"
#include "src/threads/thread.h"

namespace heddle {
namespace {

constexpr int kFaults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};
constexpr int kMostNativeFrames = 64;

// A report must be possible when native code has run off the end of its stack.
class SignalStacks final : public ThreadListener {
 public:
  void OnAttach(Thread& self) override {
    stack_t current;
    if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
    owner_ = &self;
    owned_ = TryAllocateNative(kBytes);
    const stack_t stack{.ss_sp = owned_, .ss_flags = 0, .ss_size = kBytes};
    if (owned_ != nullptr) sigaltstack(&stack, nullptr);
  }

  void OnDetach(Thread& self) override {
    if (owned_ == nullptr || owner_ != &self) return;
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    sigaltstack(&none, nullptr);
    FreeNative(std::exchange(owned_, nullptr));
  }

 private:
  static constexpr size_t kBytes = 64 * kKiB;
  static inline thread_local void* owned_ = nullptr;
  static inline thread_local const Thread* owner_ = nullptr;  // Its guests share the stack.
};

constinit SignalStacks signal_stacks;

[[noreturn]] void Die() {
  std::signal(SIGABRT, SIG_DFL);
  std::abort();
}

void PrintNativeFrame(uintptr_t pc) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(pc), &library) == 0) {
    fmt::println(stderr, "\t{:#x} {}", pc, DescribeCompiledCode(pc));
    return;
  }
  const char* slash = std::strrchr(library.dli_fname, '/');
  fmt::println(stderr, "\t{}+{:#x} {}", slash == nullptr ? library.dli_fname : slash + 1,
               pc - reinterpret_cast<uintptr_t>(library.dli_fbase),
               library.dli_sname == nullptr ? "" : library.dli_sname);
}

struct NativeWalk {
  uintptr_t fault_pc = 0;
  int printed = 0;
  uintptr_t* java_return_slot = nullptr;
};

// It starts in the signal handler, and ends at the youngest Java frame.
_Unwind_Reason_Code VisitNativeFrame(_Unwind_Context* context, void* argument) {
  auto& walk = *static_cast<NativeWalk*>(argument);
  const uintptr_t pc = _Unwind_GetIP(context);
  if (pc == 0 || (walk.printed == 0 && pc != walk.fault_pc)) return _URC_NO_REASON;
  PrintNativeFrame(pc);
  auto* return_slot = reinterpret_cast<uintptr_t*>(_Unwind_GetCFA(context)) - 1;
  if (walk.printed > 0 && *return_slot == pc && ReturnSite::IsAt(pc)) walk.java_return_slot = return_slot;
  return ++walk.printed < kMostNativeFrames && walk.java_return_slot == nullptr ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool IsInVmLibrary(uintptr_t address) {
  Dl_info vm{};
  Dl_info other{};
  return dladdr(reinterpret_cast<void*>(&IsInVmLibrary), &vm) != 0 &&
         dladdr(reinterpret_cast<void*>(address), &other) != 0 && vm.dli_fbase == other.dli_fbase;
}

// Compiled code has no unwind tables. The first return address above its frame leads to its callers.
uintptr_t* FindCallerOfCompiledCode(uintptr_t* sp) {
  while ((DescribeCompiledCode(*sp).empty() && !IsInVmLibrary(*sp)) || !ReturnSite::IsAt(*sp)) ++sp;
  return sp;
}

void Report(int signal, const siginfo_t& info, const ucontext_t& context) {
  NativeWalk walk{.fault_pc = static_cast<uintptr_t>(context.uc_mcontext.gregs[REG_RIP])};
  fmt::println(stderr, "\nHeddle has crashed: SIG{} at address {}, in process {}, thread {}.", sigabbrev_np(signal),
               signal == SIGABRT ? nullptr : info.si_addr, getpid(), gettid());
  fmt::println(stderr, "\nNative stack (llvm-addr2line -Cfie FILE OFFSET names a frame):");
  _Unwind_Backtrace(VisitNativeFrame, &walk);

  Thread* thread = Thread::Current();
  if (thread == nullptr) return;
  fmt::println(stderr, "\nJava stack:");
  if (const std::string compiled = DescribeCompiledCode(walk.fault_pc); !compiled.empty()) {
    fmt::println(stderr, "\tin {}", compiled);
    walk.java_return_slot = FindCallerOfCompiledCode(reinterpret_cast<uintptr_t*>(context.uc_mcontext.gregs[REG_RSP]));
  }
  if (walk.java_return_slot != nullptr) thread->top_frame = walk.java_return_slot;
  PrintStackTrace(*thread, stderr);
}

void HandleFault(int signal, siginfo_t* info, void* context) {
  const bool is_access = signal == SIGSEGV || signal == SIGBUS;
  if (is_access && HandleCompiledCodeFault(context, reinterpret_cast<uintptr_t>(info->si_addr))) return;
  static constinit std::atomic<pid_t> reporter = 0;
  if (pid_t first = 0; !reporter.compare_exchange_strong(first, gettid())) {
    // The stacks were too damaged to walk, or another thread is reporting and will end the process.
    if (first == gettid()) Die();
    while (true) pause();
  }
  Report(signal, *info, *static_cast<ucontext_t*>(context));
  Die();
}

}  // namespace

void InstallFaultHandlers() {
  AddThreadListener(signal_stacks);
  struct sigaction action{};
  action.sa_sigaction = HandleFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kFaults) sigaction(signal, &action, nullptr);
}

}  // namespace heddle
