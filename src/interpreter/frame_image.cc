#include <algorithm>

#include "src/interpreter/handler.h"
#include "src/interpreter/interpreter.h"

namespace heddle {

void FrameImage::Push(Method& method, int bci, Resume resume, std::span<const Slot> locals, std::span<const Slot> stack,
                      std::span<const Slot> monitors) {
  PrepareForInterpreter(method);
  HEDDLE_CHECK(locals.size() <= method.stack_base && method.stack_base + stack.size() < method.monitor_base &&
               monitors.size() <= method.monitor_capacity);
  // The frame goes below its caller, and the return address into it below that.
  words_.insert(words_.begin(), 1 + (method.frame_bytes / sizeof(uint64_t)), 0);
  words_.front() = reinterpret_cast<uint64_t>(interpreter::heddle_interpreter_return_address);
  auto& frame = *reinterpret_cast<InterpreterFrame*>(words_.data() + 1);
  frame.method = &method;
  frame.pc = method.cells.load(std::memory_order_acquire) + bci;
  frame.stack_top = static_cast<uint32_t>(method.stack_base + stack.size());
  frame.monitor_count = static_cast<uint16_t>(monitors.size());
  std::ranges::copy(locals, frame.locals());
  std::ranges::copy(stack, frame.stack());
  std::ranges::copy(monitors, frame.monitors());
  if (resume == Resume::kExecute) return;
  const Instruction invoke = Instruction::Decode(method.code().bytecode, bci);
  frame.result_slots = interpreter::ResultSlotsOf(method, invoke);
  frame.advance = static_cast<uint8_t>(invoke.length);
}

}  // namespace heddle
