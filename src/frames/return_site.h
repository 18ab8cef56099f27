// What is known about a frame while it waits at one return address. See convention.h.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "src/frames/convention.h"
#include "src/object/method.h"

namespace heddle {

enum class FrameKind : uint8_t { kEntry, kInterpreted, kCompiled };

// A bytecode of a compiled method, or of a method that was inlined into it.
struct InlinePosition {
  static constexpr int32_t kOutermost = -1;

  Method* method;
  int32_t bci;
  int32_t caller;  // An index in the same table.
};

// The part of a compiled method that stack walks need. The compiler derives its own record from it.
struct CodeInfo {
  std::span<const InlinePosition> positions;
  std::span<RefSlot> constants;  // The objects that it relies on. Its frames keep them alive.
};

// Followed by `reference_count` int32_t: the byte offsets of the frame's live references, from rsp as it will be after
// the return. An offset is negative for a register that a stub has saved below the return address.
struct ReturnSite {
  // Whether the code at this address is a site's no-op.
  static bool IsAt(uintptr_t address) {
    return std::memcmp(reinterpret_cast<const void*>(address), "\x0f\x1f\x84\x00", kSiteOffsetInNop) == 0;
  }

  static const ReturnSite& At(uintptr_t return_address) {
    int32_t distance = 0;
    std::memcpy(&distance, reinterpret_cast<const void*>(return_address + kSiteOffsetInNop), sizeof(distance));
    return *reinterpret_cast<const ReturnSite*>(return_address + distance);
  }

  std::span<const int32_t> references() const { return {reinterpret_cast<const int32_t*>(this + 1), reference_count}; }

  int32_t landing;  // Where an exception goes, from the address of this record.
  FrameKind kind;
  // The rest is for compiled frames only.
  bool holds_monitors;
  uint16_t reference_count;
  uint32_t frame_bytes;  // From rsp after the return up to the frame's own return address.
  int32_t position;      // An index in code->positions.
  const CodeInfo* code;
  const void* state;  // The compiler's own: how to deoptimise here.
};

}  // namespace heddle
