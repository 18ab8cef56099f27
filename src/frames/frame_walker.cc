#include "src/frames/frame_walker.h"

#include "src/frames/interpreter_roots.h"
#include "src/object/class_group.h"
#include "src/object/klass.h"

namespace heddle {

void Frame::VisitRoots(RootVisitor visitor) const {
  const ReturnSite& here = site();
  if (here.kind == FrameKind::kInterpreted) {
    VisitInterpreterRoots(interpreted(), visitor);
    return;
  }
  for (const int32_t offset : here.references()) visitor(*reinterpret_cast<RefSlot*>(sp() + offset));
}

void VisitClassesInUse(Frame youngest, RootVisitor visitor) {
  for (Frame frame = youngest; frame; frame = frame.Caller()) {
    if (frame.kind() != FrameKind::kCompiled) continue;
    for (RefSlot& constant : frame.site().code->constants) visitor(constant);
  }
  for (MethodWalker walker(youngest); walker; walker.Next()) {
    const ClassGroup& group = *walker.method().holder->group;
    if (group.can_unload()) visitor(*group.owner().slot());
  }
}

void MethodWalker::Next() {
  if (inlined_into_ != InlinePosition::kOutermost) {
    EnterPosition(inlined_into_);
    return;
  }
  frame_ = frame_.Caller();
  Settle();
}

void MethodWalker::Settle() {
  while (frame_ && frame_.kind() == FrameKind::kEntry) frame_ = frame_.Caller();
  if (!frame_) return;
  if (frame_.kind() == FrameKind::kCompiled) {
    EnterPosition(frame_.site().position);
    return;
  }
  method_ = frame_.interpreted().method;
  bci_ = frame_.interpreted().bci();
}

void MethodWalker::EnterPosition(int32_t position) {
  const InlinePosition& place = frame_.site().code->positions[position];
  method_ = place.method;
  bci_ = place.bci;
  inlined_into_ = place.caller;
}

}  // namespace heddle
