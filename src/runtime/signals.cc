#include "src/runtime/signals.h"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "src/runtime/boot_member.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/thread_dump.h"
#include "src/threads/futex.h"
#include "src/threads/safepoint.h"

namespace heddle {
namespace {

using NativeHandler = void (*)(int);

struct NamedSignal {
  std::string_view name;
  int number;
};

constexpr NamedSignal kSignals[] = {
    {"ABRT", SIGABRT}, {"ALRM", SIGALRM},     {"BUS", SIGBUS},     {"CHLD", SIGCHLD}, {"CLD", SIGCLD},
    {"CONT", SIGCONT}, {"FPE", SIGFPE},       {"HUP", SIGHUP},     {"ILL", SIGILL},   {"INT", SIGINT},
    {"IO", SIGIO},     {"IOT", SIGIOT},       {"KILL", SIGKILL},   {"PIPE", SIGPIPE}, {"POLL", SIGPOLL},
    {"PROF", SIGPROF}, {"PWR", SIGPWR},       {"QUIT", SIGQUIT},   {"SEGV", SIGSEGV}, {"STKFLT", SIGSTKFLT},
    {"STOP", SIGSTOP}, {"SYS", SIGSYS},       {"TERM", SIGTERM},   {"TRAP", SIGTRAP}, {"TSTP", SIGTSTP},
    {"TTIN", SIGTTIN}, {"TTOU", SIGTTOU},     {"URG", SIGURG},     {"USR1", SIGUSR1}, {"USR2", SIGUSR2},
    {"XCPU", SIGXCPU}, {"VTALRM", SIGVTALRM}, {"WINCH", SIGWINCH}, {"XFSZ", SIGXFSZ},
};

constinit BootMethod signal_dispatch("jdk/internal/misc/Signal", "dispatch", "(I)V");

constinit std::atomic<uint32_t> pending[NSIG] = {};
constinit EventCount arrivals;

void RecordSignal(int signal) {
  ++pending[signal];
  arrivals.Announce();
}

// Unlike SIG_IGN, child processes do not inherit it.
void DropSignal(int /*signal*/) {}

bool BelongsToVm(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGQUIT;
}

// A shutdown signal that the process ignores, as under nohup, stays ignored.
bool IsIgnoredShutdownSignal(int signal) {
  struct sigaction current{};
  return (signal == SIGHUP || signal == SIGINT || signal == SIGTERM) && sigaction(signal, nullptr, &current) == 0 &&
         current.sa_handler == SIG_IGN;
}

// Returns the previous handler, or SIG_ERR.
NativeHandler Install(int signal, NativeHandler handler) {
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

void Deliver(Thread& self, int signal) {
  const HandleScope scope(self);
  if (signal == SIGQUIT) return PrintThreadDump(self, stdout);
  signal_dispatch.Call(self, int32_t{signal});
  if (self.has_exception()) PrintPendingException(self);
}

void DispatchSignals(Thread& self) {
  // The process may have been started with them blocked.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGQUIT}) sigaddset(&wanted, signal);
  pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
  for (;;) {
    const uint32_t ticket = arrivals.Ticket();
    for (int signal = 1; signal < NSIG; ++signal) {
      for (uint32_t count = pending[signal].exchange(0); count != 0; --count) Deliver(self, signal);
    }
    // A signal handler cannot call the scheduler.
    const ScopedBlocked blocked(self);
    arrivals.Await(ticket);
  }
}

}  // namespace

bool StartSignalDispatcher(Thread& self) {
  Install(SIGPIPE, DropSignal);
  Install(SIGXFSZ, DropSignal);
  Install(SIGQUIT, RecordSignal);
  return StartVmThread(self, "Signal Dispatcher", DispatchSignals);
}

// The default, ignoring and refusal have the same values here as SIG_DFL, SIG_IGN and SIG_ERR.
intptr_t SetSignalHandler(int signal, intptr_t handler) {
  if (BelongsToVm(signal)) return kSignalRefused;
  if (IsIgnoredShutdownSignal(signal)) return kSignalIgnored;
  const NativeHandler previous =
      Install(signal, handler == kSignalToJava ? RecordSignal : reinterpret_cast<NativeHandler>(handler));
  return previous == RecordSignal ? kSignalToJava : reinterpret_cast<intptr_t>(previous);
}

bool RaiseSignal(int signal) { return !IsIgnoredShutdownSignal(signal) && std::raise(signal) == 0; }

int FindSignal(std::string_view name) {
  if (name.starts_with("SIG")) name.remove_prefix(3);
  for (const NamedSignal& signal : kSignals) {
    if (signal.name == name) return signal.number;
  }
  return -1;
}

}  // namespace heddle
