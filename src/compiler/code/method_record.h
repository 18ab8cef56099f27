// What the compiler remembers about a method from one compilation to the next.
#pragma once

#include <atomic>
#include <cstdint>

#include "src/base/memory.h"
#include "src/compiler/code/trap.h"
#include "src/object/method.h"

namespace heddle::compiler {

class BytecodeAnalysis;
struct CompiledCode;

inline constexpr int kNormalEntry = -1;  // In place of the bci at which a running frame is replaced.

// One way into a method: by a call, or at the start of a loop.
struct EntryPoint : NativeObject {
  enum class State : uint8_t { kIdle, kQueued, kCompiled, kRefused };

  Method* method = nullptr;
  int bci = kNormalEntry;
  std::atomic<int> monitor_count = -1;  // Held at the loop by the first frame that asked.
  std::atomic<State> state = State::kIdle;
  std::atomic<CompiledCode*> code = nullptr;
  std::atomic<uint32_t> recompilations = 0;
  EntryPoint* next = nullptr;
};

// Thread-safe. It lives as long as its method.
class MethodRecord : public NativeObject {
 public:
  static MethodRecord& Of(Method& method);
  ~MethodRecord();

  EntryPoint& EntryAt(int bci);

  bool HasTrapped(int bci, TrapReason reason) const;
  // False if it was known already.
  bool RecordTrap(int bci, TrapReason reason);

  // Sets Method::calls_left, and keeps count of the calls that the interpreter has run.
  void GrantCalls(int32_t calls);
  int64_t interpreted_calls() const;

  const BytecodeAnalysis* analysis = nullptr;  // For the compiler's thread only.

 private:
  explicit MethodRecord(Method& method);

  Method& method_;
  std::atomic<EntryPoint*> entries_ = nullptr;
  std::atomic<std::atomic<uint16_t>*> traps_ = nullptr;  // For each bci, a set of reasons.
  std::atomic<int64_t> granted_calls_;
};

}  // namespace heddle::compiler
