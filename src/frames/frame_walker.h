// The one frame walker. The thread is stopped or is the caller. Walking allocates nothing in the heap.
#pragma once

#include <cstdint>

#include "src/frames/interpreter_frame.h"
#include "src/frames/return_site.h"
#include "src/frames/thread_context.h"
#include "src/object/roots.h"

namespace heddle {

// A frame as it lies on the stack, named by the place of the return address into it.
class Frame {
 public:
  explicit Frame(uintptr_t* return_slot) : return_slot_(return_slot) {}

  // False past the oldest frame.
  explicit operator bool() const { return return_slot_ != nullptr; }
  const ReturnSite& site() const { return ReturnSite::At(*return_slot_); }
  FrameKind kind() const { return site().kind; }
  uintptr_t* return_slot() const { return return_slot_; }
  uintptr_t sp() const { return reinterpret_cast<uintptr_t>(return_slot_ + 1); }
  InterpreterFrame& interpreted() const { return *reinterpret_cast<InterpreterFrame*>(sp()); }

  // From an entry frame this steps over the C++ frames that called it.
  Frame Caller() const {
    const ReturnSite& here = site();
    if (here.kind == FrameKind::kEntry) return Frame(*reinterpret_cast<uintptr_t**>(sp()));
    const uint32_t bytes = here.kind == FrameKind::kCompiled ? here.frame_bytes : interpreted().method->frame_bytes;
    return Frame(reinterpret_cast<uintptr_t*>(sp() + bytes));
  }

  bool holds_monitors() const {
    return kind() == FrameKind::kInterpreted ? interpreted().monitor_count != 0 : site().holds_monitors;
  }

  void VisitRoots(RootVisitor visitor) const;

 private:
  uintptr_t* return_slot_;
};

// ThreadContext::VisitClassesInUse, for a frame and its callers.
void VisitClassesInUse(Frame youngest, RootVisitor visitor);

// The Java methods that a thread is in, inlined ones included, innermost first:
// `for (MethodWalker walker(thread); walker; walker.Next())`. It stays valid across safepoints and calls.
class MethodWalker {
 public:
  explicit MethodWalker(const ThreadContext& thread) : MethodWalker(Frame(thread.top_frame)) {}
  explicit MethodWalker(Frame youngest) : frame_(youngest) { Settle(); }

  explicit operator bool() const { return static_cast<bool>(frame_); }
  Method& method() const { return *method_; }
  // 0 in a native or built-in method.
  int bci() const { return bci_; }
  const Frame& frame() const { return frame_; }
  void Next();

 private:
  void Settle();
  void EnterPosition(int32_t position);

  Frame frame_;
  Method* method_ = nullptr;
  int bci_ = 0;
  int32_t inlined_into_ = InlinePosition::kOutermost;
};

}  // namespace heddle
