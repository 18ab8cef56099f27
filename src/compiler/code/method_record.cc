#include "src/compiler/code/method_record.h"

#include <algorithm>
#include <utility>

#include "src/base/flags.h"

namespace heddle::compiler {
namespace {

static_assert(static_cast<int>(TrapReason::kStress) < 16);

uint16_t BitOf(TrapReason reason) { return 1U << static_cast<int>(reason); }

}  // namespace

MethodRecord::MethodRecord(Method& method) : method_(method), granted_calls_(flags::CompileThreshold) {}

MethodRecord::~MethodRecord() {
  for (EntryPoint* entry = entries_.load(); entry != nullptr;) delete std::exchange(entry, entry->next);
  FreeNative(traps_.load());
}

MethodRecord& MethodRecord::Of(Method& method) {
  void* known = method.compiler_data.load(std::memory_order_acquire);
  if (known == nullptr) {
    auto* fresh = new MethodRecord(method);
    if (method.compiler_data.compare_exchange_strong(known, fresh)) return *fresh;
    delete fresh;
  }
  return *static_cast<MethodRecord*>(known);
}

EntryPoint& MethodRecord::EntryAt(int bci) {
  for (EntryPoint* first = entries_.load(std::memory_order_acquire);;) {
    for (EntryPoint* entry = first; entry != nullptr; entry = entry->next) {
      if (entry->bci == bci) return *entry;
    }
    auto* fresh = new EntryPoint();
    fresh->method = &method_;
    fresh->bci = bci;
    fresh->next = first;
    if (entries_.compare_exchange_strong(first, fresh)) return *fresh;
    delete fresh;
  }
}

bool MethodRecord::HasTrapped(int bci, TrapReason reason) const {
  const std::atomic<uint16_t>* traps = traps_.load(std::memory_order_acquire);
  return traps != nullptr && (traps[bci].load(std::memory_order_relaxed) & BitOf(reason)) != 0;
}

bool MethodRecord::RecordTrap(int bci, TrapReason reason) {
  std::atomic<uint16_t>* traps = traps_.load(std::memory_order_acquire);
  if (traps == nullptr) {
    auto* fresh = static_cast<std::atomic<uint16_t>*>(AllocateNative(method_.code().bytecode.size() * sizeof(*traps)));
    if (traps_.compare_exchange_strong(traps, fresh)) {
      traps = fresh;
    } else {
      FreeNative(fresh);
    }
  }
  return (traps[bci].fetch_or(BitOf(reason)) & BitOf(reason)) == 0;
}

void MethodRecord::GrantCalls(int32_t calls) {
  const int32_t unused = method_.calls_left.exchange(calls, std::memory_order_relaxed);
  granted_calls_.fetch_add(int64_t{calls} - unused, std::memory_order_relaxed);
}

int64_t MethodRecord::interpreted_calls() const {
  const int64_t left = method_.calls_left.load(std::memory_order_relaxed);
  return std::max<int64_t>(granted_calls_.load(std::memory_order_relaxed) - left, 1);
}

}  // namespace heddle::compiler
