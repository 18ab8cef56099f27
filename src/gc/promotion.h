// Where one worker of an evacuation puts its copies. It takes whole regions, or all the holes of one, for itself.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/function_ref.h"
#include "src/gc/space.h"

namespace heddle::gc {

// Room that is filled from the bottom.
struct Destination {
  bool Fits(size_t bytes) const { return bytes <= end - top; }

  uintptr_t top = 0;
  uintptr_t end = 0;
  uintptr_t start = 0;
  bool is_hole = false;
};

class PromotionRoom {
 public:
  explicit PromotionRoom(Space& space) : space_(space), has_holes_(space.hole_bytes() != 0) {}

  Destination& current() { return current_; }
  // For an object that does not fit into current(). Null if there is no room. `prepare` is called for a region before
  // its holes are used.
  Destination* MakeRoom(size_t bytes, FunctionRef<void(Region&)> prepare);
  // Gives back what is left. Returns the bytes that were filled.
  size_t Finish();

  bool ran_out() const { return ran_out_; }

 private:
  bool OpenNextHole(FunctionRef<void(Region&)> prepare);
  void Retire(Destination& destination);

  Space& space_;
  Destination current_;
  Destination overflow_;  // While current_ goes through holes: for the objects that fit into none nearby.
  HoleList holes_;
  size_t filled_bytes_ = 0;
  bool has_holes_;
  bool ran_out_ = false;
};

}  // namespace heddle::gc
