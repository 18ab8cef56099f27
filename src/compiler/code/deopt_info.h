// How ReturnSite::state describes the interpreter frames that a compiled frame stands for. It is a sequence of
// variable-length numbers:
//
//   state  = reason, resume, result kind, object count, object..., frame... (the innermost first)
//   object = class id, value (an array's length, or a box's cache), field count, (offset, kind, value)...
//   frame  = stack size, monitor count, value... (the locals, the stack and the monitors)
//   value  = ValueTag, operand (except after kZero)
//
// The frames' methods and bcis are those of ReturnSite::position.
#pragma once

#include <cstdint>

#include "src/compiler/ir/zone.h"

namespace heddle::compiler {

enum class ValueTag : uint8_t {
  kZero,
  kBits,            // The operand itself.
  kFrameBits,       // The word of the frame at (operand - kSavedRegisterWords) words from rsp.
  kFrameReference,  // The same for a reference.
  kRoot,            // An index in the code cache's roots.
  kObject,          // An index in this state's objects.
};

// A stub keeps register i in the word at this offset from the compiled frame's rsp, below the return address.
constexpr int32_t SavedRegisterOffset(int reg) { return -8 * (2 + reg); }
inline constexpr int kSavedRegisterWords = 34;

class NumberWriter {
 public:
  template <typename T>
  void Write(T value) {
    auto rest = static_cast<uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7) bytes.push_back(static_cast<uint8_t>(rest | 0x80));
    bytes.push_back(static_cast<uint8_t>(rest));
  }

  Vector<uint8_t> bytes;
};

class NumberReader {
 public:
  explicit NumberReader(const void* bytes) : next_(static_cast<const uint8_t*>(bytes)) {}

  template <typename T = uint64_t>
  T Read() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint8_t byte = *next_++;
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<T>(value);
    }
  }

 private:
  const uint8_t* next_;
};

}  // namespace heddle::compiler
