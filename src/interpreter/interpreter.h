// The interpreter, as the compiler and the VM see it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "src/frames/interpreter_frame.h"
#include "src/object/method.h"
#include "src/object/slot.h"

namespace heddle {

extern "C" {
// A method's entry while it has no compiled code, once it is prepared. It checks the stack and polls, so a compiled
// method whose own check at entry fails just jumps here, with its Method in rax and its arguments untouched.
void heddle_interpreter_entry();
// A method's first entry: prepares it and goes on to the one above.
void heddle_interpreter_first_entry();
}

// Gives the method its cells and its frame size. Idempotent and thread-safe; reaches no safepoint.
void PrepareForInterpreter(Method& method);

// Interpreter frames that are built off the stack to take a compiled frame's place. Copy words() so that it ends just
// below the compiled frame's own return address, and point rsp at its first word. Then `ret`, with the result of the
// call in rax if the youngest frame is in one; or jump to heddle_unwind if an exception is pending, which is then
// thrown at that frame's bci. The collector does not see the image, so no safepoint may come between building it and
// running it.
class FrameImage {
 public:
  enum class Resume : uint8_t {
    kExecute,    // Run the instruction at `bci`. The stack holds its operands.
    kAfterCall,  // Push the callee's result, and go on behind the invoke at `bci`. The stack is without its arguments.
  };

  // Adds a frame, the outermost first. A dead slot is 0. `monitors` are in the order of entry and are held already; a
  // synchronized method's own comes first.
  void Push(Method& method, int bci, Resume resume, std::span<const Slot> locals, std::span<const Slot> stack,
            std::span<const Slot> monitors);

  std::span<const uint64_t> words() const { return words_; }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace heddle
