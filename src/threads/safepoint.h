#pragma once

#include "src/base/function_ref.h"
#include "src/threads/thread.h"

namespace heddle {

// While this lives, every other thread is safe and stays so, and none attaches or detaches. Constructing it is a
// safepoint: another thread's stop may come first. It does not nest.
class StopTheWorld {
 public:
  explicit StopTheWorld(Thread& self);
  ~StopTheWorld();
  StopTheWorld(const StopTheWorld&) = delete;
  StopTheWorld& operator=(const StopTheWorld&) = delete;

  // The caller included.
  void ForEachThread(FunctionRef<void(Thread&)> visitor) const;

 private:
  Thread& self_;
};

}  // namespace heddle
