// Decides what to compile, and runs the compiler's thread.
#include "src/compiler/compiler.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/base/mutex.h"
#include "src/base/os.h"
#include "src/compiler/builder/graph_builder.h"
#include "src/compiler/code/code_cache.h"
#include "src/compiler/code/installation.h"
#include "src/compiler/passes/passes.h"
#include "src/compiler/x64/generate.h"
#include "src/compiler/x64/stubs.h"
#include "src/gc/barriers.h"
#include "src/object/class_group.h"
#include "src/threads/safepoint.h"

namespace heddle::compiler {
namespace {

using State = EntryPoint::State;

// Inlining and the search for blocks recurse.
constexpr size_t kCompilerStackBytes = 32 * kMiB;
// While a loop waits for its code it asks again after this many turns.
constexpr int32_t kTurnsBetweenAsking = 1000;
// A method that waits for its code reports again after this many calls, which moves it up the queue.
constexpr int32_t kCallsBetweenReports = 256;

std::string EntryName(const EntryPoint& entry) {
  const std::string name = entry.method->QualifiedName();
  return entry.bci == kNormalEntry ? name : Format("{}@{}", name, entry.bci);
}

void WritePerfMap(const CompiledCode& code) {
  static std::FILE* const map = std::fopen(Format("/tmp/perf-{}.map", getpid()).c_str(), "we");
  if (map == nullptr) return;
  fmt::print(map, "{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.start), code.bytes, EntryName(*code.entry));
  std::fflush(map);
}

// The handles of a compilation end with it, so the code gets roots of its own. The thread is running.
void KeepDependencies(CompiledCode& code, const Vector<Dependency>& dependencies) {
  const std::span<Dependency> kept = code_cache.CopyData(dependencies);
  for (Dependency& dependency : kept) {
    if (dependency.on != Dependency::On::kCallSiteTarget) continue;
    dependency.call_site = Handle(code_cache.AddRoot(*dependency.call_site));
    dependency.target = Handle(code_cache.AddRoot(*dependency.target));
  }
  code.dependencies = kept;
}

// Gives the code a constant for each class that it must not outlive.
void KeepClasses(CompiledCode& code, const Vector<Handle>& profiled) {
  const ClassGroup& own = *code.entry->method->holder->group;
  if (own.can_unload()) code_cache.AddRoot(*own.owner());
  for (const Handle owner : profiled) {
    if (*owner == *own.owner()) continue;
    code_cache.AddRoot(*owner);
    code.keeps_foreign_classes = true;
  }
}

class Broker final : public Compiler, public UnloadListener {
 public:
  void OnHotMethod(Thread& self, Method& method) override {
    MethodRecord& record = MethodRecord::Of(method);
    EntryPoint& entry = record.EntryAt(kNormalEntry);
    record.GrantCalls(entry.state.load() == State::kRefused ? INT32_MAX : kCallsBetweenReports);
    Request(self, entry);
  }

  const void* OnHotLoop(Thread& self, InterpreterFrame& frame) override {
    Method& method = *frame.method;
    MethodRecord& record = MethodRecord::Of(method);
    EntryPoint& entry = record.EntryAt(frame.bci());
    EntryPoint& by_call = record.EntryAt(kNormalEntry);
    method.back_edges_left.store(kTurnsBetweenAsking, std::memory_order_relaxed);
    // A method that is called again and again needs no second copy, unless this frame outlasts the wait for the first.
    if (record.interpreted_calls() > 2) {
      const bool was_compiled = by_call.state.load() >= State::kCompiled;
      Request(self, by_call);
      if (!was_compiled) return nullptr;
    }
    int unknown = -1;
    entry.monitor_count.compare_exchange_strong(unknown, frame.monitor_count);
    Request(self, entry);
    const CompiledCode* code = entry.code.load();
    return code != nullptr && entry.monitor_count.load() == frame.monitor_count ? code->start : nullptr;
  }

  void OnClassLinked(Thread& self, Klass& klass) override { CheckDependentsOfSupertypes(self, klass); }
  void OnCallSiteChanged(Thread& self, Handle /*call_site*/) override { CheckDependentsOfCallSites(self); }

  void ReleaseProfiledClasses(Thread& self) override { RetireCodeWithForeignClasses(self); }

  void OnGroupsDied() override {
    ForgetDeadCode();
    const MutexLock lock(mutex_);
    std::erase_if(queue_, [](const Task& task) { return task.entry->method->holder->group->is_dead(); });
  }

  void OnClassFreed(Klass& klass) override {
    for (const Method& method : klass.methods) {
      const auto* record = static_cast<MethodRecord*>(method.compiler_data.load());
      if (record != nullptr) delete record->analysis;
      delete record;
    }
  }

  [[noreturn]] void Serve() {
    Thread& self = Thread::Attach();
    for (;;) {
      const HandleScope handles(self);
      EntryPoint& entry = TakeHottest(self);
      if (const char* refusal = Compile(self, entry)) {
        if (flags::PrintCompilation) fmt::print("refuse {}: {}\n", EntryName(entry), refusal);
        entry.state = State::kRefused;
      }
      const MutexLock lock(mutex_);
      finished_.NotifyAll();
    }
  }

 private:
  struct Task {
    EntryPoint* entry;
    uint32_t reports;
  };

  void Request(Thread& self, EntryPoint& entry) {
    if (entry.state.load() >= State::kCompiled) return;
    {
      const MutexLock lock(mutex_);
      if (State idle = State::kIdle; entry.state.compare_exchange_strong(idle, State::kQueued)) {
        queue_.push_back({&entry, 0});
        requested_.NotifyOne();
      } else if (const auto task = std::ranges::find(queue_, &entry, &Task::entry); task != queue_.end()) {
        ++task->reports;
      }
    }
    if (flags::BackgroundCompilation) return;
    const ScopedBlocked blocked(self);
    const MutexLock lock(mutex_);
    while (entry.state.load() == State::kQueued) finished_.Wait(mutex_);
  }

  // The queue keeps no class loaded, so a task is taken while running, and its class gets a handle.
  EntryPoint& TakeHottest(Thread& self) {
    for (;; AwaitRequest(self)) {
      const MutexLock lock(mutex_);
      if (queue_.empty()) continue;
      const auto hottest = std::ranges::max_element(queue_, {}, &Task::reports);
      EntryPoint& entry = *hottest->entry;
      queue_.erase(hottest);
      heap::KeepAlive(self, *self.Keep(*entry.method->holder->group->owner()));
      return entry;
    }
  }

  void AwaitRequest(Thread& self) {
    const ScopedBlocked blocked(self);
    const MutexLock lock(mutex_);
    while (queue_.empty()) requested_.Wait(mutex_);
  }

  // Returns why it cannot be compiled, or null.
  const char* Compile(Thread& self, EntryPoint& entry) {
    const std::string name = EntryName(entry);
    if (!name.contains(flags::CompileOnly)) return "excluded by -XX:CompileOnly";
    if (flags::CompilationLimit > 0 && compilations_ >= flags::CompilationLimit) return "beyond -XX:CompilationLimit";
    if (!code_cache.HasRoom()) return "the code cache is full";
    const int64_t started = os::MonotonicNanos();
    RefSlot* const first_constant = code_cache.roots_end();
    uint8_t* const first_datum = code_cache.data_top();
    const Zone zone;
    Graph graph;
    HeapView heap(self, graph);
    CompiledCode* code = nullptr;
    {
      const ScopedSafe safe(self);
      if (flags::PrintInlining) fmt::print("{}\n", name);
      if (const char* refusal = GraphBuilder(graph, heap, entry).Build()) return refusal;
      Optimize(graph, &heap, name);
      code = &x64::GenerateCode(self, graph, entry);
    }
    KeepDependencies(*code, heap.dependencies());
    KeepClasses(*code, heap.kept_classes());
    code->data = {first_datum, code_cache.data_top()};
    code->constants = {first_constant, code_cache.roots_end()};
    ++compilations_;
    if (flags::WritePerfMap) WritePerfMap(*code);
    if (flags::PrintCompilation) {
      fmt::print("compile {} {}: {} nodes, {} bytes at {}, {} us\n", compilations_, name, graph.node_count(),
                 code->bytes, static_cast<void*>(code->start), (os::MonotonicNanos() - started) / 1000);
      std::fflush(stdout);
    }
    if (!Install(self, *code)) entry.state = State::kIdle;
    return nullptr;
  }

  Mutex mutex_;
  heddle::Condition requested_;
  heddle::Condition finished_;
  std::vector<Task> queue_ HEDDLE_GUARDED_BY(mutex_);
  int64_t compilations_ = 0;
};

}  // namespace
}  // namespace heddle::compiler

namespace heddle {

Compiler& StartCompiler(Thread& /*self*/) {
  static Immortal<compiler::Broker> broker;
  compiler::code_cache.Map();
  compiler::x64::GenerateStubs();
  engine.deoptimize = compiler::x64::stubs.deoptimize_on_return;
  AddUnloadListener(*broker);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, compiler::kCompilerStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  const auto serve = [](void* /*unused*/) -> void* {
    pthread_setname_np(pthread_self(), "Heddle compiler");
    broker->Serve();
  };
  if (pthread_create(&thread, &attributes, serve, nullptr) != 0)
    Fatal("cannot start the compiler's thread; -Xint runs without it");
  pthread_attr_destroy(&attributes);
  return *broker;
}

std::string DescribeCompiledCode(uintptr_t pc) {
  const compiler::CompiledCode* code = compiler::code_cache.Find(pc);
  if (code == nullptr) return {};
  return Format("{}+{:#x}", compiler::EntryName(*code->entry), pc - reinterpret_cast<uintptr_t>(code->start));
}

}  // namespace heddle
