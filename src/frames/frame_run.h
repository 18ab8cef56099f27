#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/frames/frame_walker.h"

namespace heddle {

// A copy of the Java frames that one call from C++ has pushed, from the return address into the youngest up to and
// including the entry frame. It can be walked where it lies, and resumed on any stack. The collector does not see it.
class FrameRun {
 public:
  // `youngest` may be the entry frame itself.
  void CopyFrom(Frame youngest);
  // For filling in the words of an earlier copy.
  std::span<uintptr_t> Resize(size_t word_count);

  std::span<const uintptr_t> words() const { return words_; }
  Frame youngest() { return Frame(words_.empty() ? nullptr : words_.data()); }
  void VisitRoots(RootVisitor visitor);

  // Pushes the frames, and returns `result` to the youngest. Like heddle_call_java, it returns when the oldest does.
  // The thread has no other Java frames, and this object is not used once Java code runs.
  void Resume(ThreadContext& thread, Slot result) const;

 private:
  std::vector<uintptr_t> words_;
};

}  // namespace heddle
