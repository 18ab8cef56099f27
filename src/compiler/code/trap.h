// Why and how compiled code hands a frame back to the interpreter.
#pragma once

#include <cstdint>

namespace heddle::compiler {

// Each names a speculation. Once it has failed at a bytecode, the compiler does not make it there again.
#define HEDDLE_TRAP_REASONS(X)    \
  X(kNone, "invalidated")         \
  X(kUnreached, "unreached")      \
  X(kUntakenBranch, "branch")     \
  X(kNull, "null")                \
  X(kBounds, "bounds")            \
  X(kDivision, "division")        \
  X(kCast, "cast")                \
  X(kProfiledClass, "class")      \
  X(kProfiledNull, "unseen-null") \
  X(kException, "exception")      \
  X(kIntrinsic, "intrinsic")      \
  X(kHoisted, "hoisted")          \
  X(kPredicate, "predicate")      \
  X(kLongLoop, "long-loop")       \
  X(kUnusual, "unusual")          \
  X(kStress, "stress")

#define HEDDLE_TRAP_REASON(name, text) name,
enum class TrapReason : uint8_t { HEDDLE_TRAP_REASONS(HEDDLE_TRAP_REASON) };
#undef HEDDLE_TRAP_REASON

inline const char* NameOf(TrapReason reason) {
#define HEDDLE_TRAP_TEXT(name, text) text,
  constexpr const char* kNames[] = {HEDDLE_TRAP_REASONS(HEDDLE_TRAP_TEXT)};
#undef HEDDLE_TRAP_TEXT
  return kNames[static_cast<int>(reason)];
}

// The value of the first box in the caches of Integer and Long.
inline constexpr int kLeastCachedBox = -128;

// What the interpreter does first in a rebuilt frame.
enum class Resume : uint8_t {
  kExecute,           // Runs the instruction.
  kAfterCall,         // Takes the result of the invoke.
  kAfterInstruction,  // Takes the reference that the instruction made, if any, and runs the next one.
  kThrow,             // Throws the only operand on its stack.
};

}  // namespace heddle::compiler
