// A class that is being linked is counted in the hierarchy before its dependents are looked up, and code is checked
// and listed under one lock. So either the check sees the class, or the look-up sees the code. Broken code stays listed
// until its frames are patched, so a second thread that breaks it too cannot run ahead of the first.
//
// Installed code keeps its constants alive through roots in its method's ClassGroup, so it dies with its class. Retired
// code has only its frames for that. Once a marking has cleared one of its constants it can never run again.
#include "src/compiler/code/installation.h"

#include <algorithm>
#include <cstdio>
#include <unordered_map>
#include <vector>

#include "src/base/flags.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/compiler/code/code_cache.h"
#include "src/compiler/x64/stubs.h"
#include "src/gc/access.h"
#include "src/interpreter/interpreter.h"
#include "src/object/class_group.h"
#include "src/object/well_known.h"
#include "src/threads/safepoint.h"

namespace heddle::compiler {
namespace {

// How often code may trap for reasons that were known already before it is compiled anew. It doubles each time.
constexpr uint32_t kToleratedTraps = 8;
constexpr uint32_t kMostDoublings = 16;
// Under -XX:+StressDeopt, one trap in so many invalidates its code.
constexpr uint32_t kStressTrapsPerInvalidation = 64;

struct Dependents {
  Mutex mutex;
  // The key is null for call sites.
  std::unordered_map<const Klass*, std::vector<CompiledCode*>> by_class HEDDLE_GUARDED_BY(mutex);
};

Dependents& AllDependents() {
  static Immortal<Dependents> dependents;
  return *dependents;
}

bool IsSound(Thread& self, const CompiledCode& code) {
  return std::ranges::all_of(code.dependencies, [&self](const Dependency& dependency) {
    switch (dependency.on) {
      case Dependency::On::kNotOverridden:
        return !dependency.method->is_overridden.load();
      case Dependency::On::kOneConcreteSubtype:
        return dependency.klass->concrete_subtypes.load() == 1;
      default:
        return heap::Load<Ref>(self, *dependency.call_site, known_offsets.call_site_target) == *dependency.target;
    }
  });
}

void Log(const char* event, const CompiledCode& code, const Method& method, int bci, TrapReason reason) {
  if (!flags::PrintCompilation) return;
  fmt::print("{} {}: {} at {}@{}\n", event, code.entry->method->QualifiedName(), NameOf(reason), method.name->view(),
             bci);
  std::fflush(stdout);
}

// The interpreter runs the method again for a while, so that the profile catches up.
void Retire(Thread& self, CompiledCode& code) {
  EntryPoint& entry = *code.entry;
  const MutexLock lock(AllDependents().mutex);
  if (entry.code.load() != &code) return;
  entry.code = nullptr;
  for (const Handle anchor : std::exchange(code.anchors, {})) {
    heap::KeepAlive(self, *anchor);
    entry.method->holder->group->roots().Remove(anchor);
  }
  const uint32_t recompilations = entry.recompilations++;
  if (entry.bci == kNormalEntry) {
    const int64_t calls = std::max<int64_t>(flags::CompileThreshold / 8, 1)
                          << std::min(recompilations / 2, kMostDoublings);
    MethodRecord::Of(*entry.method).GrantCalls(static_cast<int32_t>(std::min<int64_t>(calls, INT32_MAX)));
    entry.method->entry.store(reinterpret_cast<const void*>(heddle_interpreter_entry), std::memory_order_release);
  }
  entry.method->back_edges_left.store(static_cast<int32_t>(std::max<int64_t>(flags::BackEdgeThreshold / 4, 1)),
                                      std::memory_order_relaxed);
  entry.state = EntryPoint::State::kIdle;
}

void Invalidate(Thread& self, std::span<CompiledCode* const> broken) {
  const StopTheWorld stop(self);
  stop.ForEachThread([](Thread& thread) { thread.deoptimize = x64::stubs.deoptimize_on_return; });
  for (CompiledCode* code : broken) {
    if (code->is_invalid) continue;  // Its class may have been unloaded before this stop.
    Retire(self, *code);
    const MutexLock lock(AllDependents().mutex);
    if (std::exchange(code->is_invalid, true)) continue;
    Log("invalidate", *code, *code->entry->method, code->entry->bci, TrapReason::kNone);
    for (const uint32_t offset : code->return_addresses) x64::DeoptimizeOnReturn(code->start + offset);
  }
}

void CheckDependents(Thread& self, std::span<const Klass* const> keys) {
  std::vector<CompiledCode*> broken;
  {
    Dependents& dependents = AllDependents();
    const MutexLock lock(dependents.mutex);
    for (const Klass* key : keys) {
      const auto found = dependents.by_class.find(key);
      if (found == dependents.by_class.end()) continue;
      std::erase_if(found->second, [](const CompiledCode* code) { return code->is_invalid; });
      for (CompiledCode* code : found->second) {
        if (!IsSound(self, *code)) broken.push_back(code);
      }
    }
  }
  if (!broken.empty()) Invalidate(self, broken);
}

}  // namespace

bool Install(Thread& self, CompiledCode& code) {
  Dependents& dependents = AllDependents();
  const MutexLock lock(dependents.mutex);
  if (!IsSound(self, code)) return false;
  for (const Dependency& dependency : code.dependencies) {
    std::vector<CompiledCode*>& list = dependents.by_class[dependency.klass];
    if (list.empty() || list.back() != &code) list.push_back(&code);
  }
  EntryPoint& entry = *code.entry;
  code.anchors = {static_cast<Handle*>(code_cache.AllocateData(code.constants.size() * sizeof(Handle))),
                  code.constants.size()};
  for (size_t i = 0; i < code.constants.size(); ++i) {
    code.anchors[i] = entry.method->holder->group->roots().Add(code.constants[i].get());
  }
  entry.code = &code;
  entry.state = EntryPoint::State::kCompiled;
  if (entry.bci == kNormalEntry) entry.method->entry.store(code.start, std::memory_order_release);
  return true;
}

void OnTrap(Thread& self, CompiledCode& code, Method& method, int bci, TrapReason reason) {
  const uint32_t traps = ++code.traps;
  CompiledCode* const only[] = {&code};
  if (reason == TrapReason::kStress) {
    if (traps % kStressTrapsPerInvalidation == 0 && code.entry->recompilations.load() < 2) Invalidate(self, only);
    return;
  }
  const bool is_news = MethodRecord::Of(method).RecordTrap(bci, reason);
  const bool retires = is_news || traps > kToleratedTraps
                                              << std::min(code.entry->recompilations.load(), kMostDoublings);
  if (retires && code.entry->code.load() == &code) Log("retire", code, method, bci, reason);
  if (retires) Retire(self, code);
}

void CheckDependentsOfSupertypes(Thread& self, const Klass& linked) {
  std::vector<const Klass*> supertypes;
  for (const Klass* klass = &linked; klass != nullptr; klass = klass->super) supertypes.push_back(klass);
  CheckDependents(self, supertypes);
}

void RetireCodeWithForeignClasses(Thread& self) {
  std::vector<CompiledCode*> found;
  {
    const MutexLock lock(AllDependents().mutex);
    for (CompiledCode* code : code_cache.all()) {
      if (!code->anchors.empty() && !code->is_invalid && code->keeps_foreign_classes) found.push_back(code);
    }
  }
  for (CompiledCode* code : found) Retire(self, *code);
}

void ForgetDeadCode() {
  Dependents& dependents = AllDependents();
  const MutexLock lock(dependents.mutex);
  const auto is_cleared = [](const RefSlot& constant) { return !constant.get(); };
  bool any_died = false;
  for (CompiledCode* code : code_cache.all()) {
    if (!code->is_dead && std::ranges::any_of(code->constants, is_cleared))
      any_died = code->is_dead = code->is_invalid = true;
  }
  if (!any_died) return;
  code_cache.ReleaseDeadCode();
  std::erase_if(dependents.by_class, [](auto& entry) {
    std::erase_if(entry.second, [](const CompiledCode* code) { return code->is_invalid; });
    return entry.second.empty();
  });
}

void CheckDependentsOfCallSites(Thread& self) {
  const Klass* const key[] = {nullptr};
  CheckDependents(self, key);
}

}  // namespace heddle::compiler
