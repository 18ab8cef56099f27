// Writes what the runtime needs to know about a frame at a return address: its references, its place in the bytecode,
// and how to deoptimise it.
#pragma once

#include <cstdint>

#include "src/compiler/backend/allocation.h"
#include "src/compiler/code/compiled_code.h"
#include "src/compiler/code/deopt_info.h"
#include "src/threads/thread.h"

namespace heddle::compiler {

class SiteWriter {
 public:
  // The thread is safe.
  SiteWriter(Thread& self, const Allocation& allocation, const CompiledCode& code, uint32_t frame_bytes)
      : self_(self), allocation_(allocation), code_(code), frame_bytes_(frame_bytes) {}

  // For a safepoint, or for a trap, whose references the deoptimiser takes before anything can move. The caller sets
  // the landing.
  ReturnSite& Write(const Node& node, bool is_trap);
  // Where the code finds a constant object.
  RefSlot* RootOf(const Node& constant);

  const Vector<InlinePosition>& positions() const { return positions_; }

 private:
  int32_t PositionOf(FrameState* state);
  void WriteState(const Node& node);
  void WriteValue(const Node* value, int position);

  Thread& self_;
  const Allocation& allocation_;
  const CompiledCode& code_;
  uint32_t frame_bytes_;
  Vector<InlinePosition> positions_;
  Vector<const ObjectSnapshot*> objects_;  // Of the state that is being written.
  NumberWriter out_;
};

}  // namespace heddle::compiler
