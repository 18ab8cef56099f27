// This uses Boost.Context's bare switch. Its `fiber` class would destroy an unfinished body by throwing through it.
#include "src/threads/continuation.h"

#include <sanitizer/tsan_interface.h>
#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <utility>

#include "src/base/bits.h"
#include "src/base/check.h"
#include "src/base/os.h"
#include "src/threads/asymmetric_fence.h"

namespace heddle {

namespace fcontext = boost::context::detail;

StackPool::StackPool(size_t stack_bytes, size_t most_guarded)
    : stack_bytes_(AlignUp(stack_bytes, os::kPageSize)), guards_left_(most_guarded) {}

StackPool::~StackPool() {
  for (const GuardedStack stack : idle_) {
    munmap(reinterpret_cast<void*>(stack.end - os::kPageSize), os::kPageSize + stack_bytes_);
  }
}

std::optional<GuardedStack> StackPool::Take() {
  MutexLock lock(mutex_);
  if (!idle_.empty()) {
    const GuardedStack stack = idle_.back();
    idle_.pop_back();
    return stack;
  }

  const size_t bytes = os::kPageSize + stack_bytes_;
  constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  void* guard = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kMapping, -1, 0);
  if (guard == MAP_FAILED) return std::nullopt;
  if (guards_left_ > 0 && mprotect(guard, os::kPageSize, PROT_NONE) != 0) {
    munmap(guard, bytes);
    return std::nullopt;
  }
  if (guards_left_ > 0) --guards_left_;
  const auto start = reinterpret_cast<uintptr_t>(guard);
  return GuardedStack{.end = start + os::kPageSize, .base = start + bytes};
}

void StackPool::GiveBack(GuardedStack stack) {
  MutexLock lock(mutex_);
  idle_.push_back(stack);
}

void StackPool::Discard(GuardedStack stack) {
  madvise(reinterpret_cast<void*>(stack.end), stack_bytes_, MADV_DONTNEED);
  GiveBack(stack);
}

struct Continuation::Entry {
  static void Run(fcontext::transfer_t from) {
    auto& continuation = *static_cast<Continuation*>(from.data);
    continuation.other_side_ = from.fctx;
    continuation.body_(continuation, continuation.argument_);
    continuation.is_done_ = true;
    continuation.SwitchSides();
  }
};

Continuation::Continuation(GuardedStack stack, Body body, void* argument)
    : stack_(stack),
      body_(body),
      argument_(argument),
      other_side_(fcontext::make_fcontext(reinterpret_cast<void*>(stack.base), stack.base - stack.end, Entry::Run)) {
  if constexpr (kThreadSanitizer) other_fiber_ = fiber_ = __tsan_create_fiber(0);
}

Continuation::~Continuation() {
  if constexpr (kThreadSanitizer) __tsan_destroy_fiber(fiber_);
}

void Continuation::SwitchSides() {
  void* target = other_side_;
  if constexpr (kThreadSanitizer) __tsan_switch_to_fiber(std::exchange(other_fiber_, __tsan_get_current_fiber()), 0);
  other_side_ = fcontext::jump_fcontext(target, this).fctx;
}

void Continuation::Enter() {
  HEDDLE_CHECK(!is_done_);
  SwitchSides();
}

void Continuation::Yield() { SwitchSides(); }

}  // namespace heddle
