#include "src/frames/thread_context.h"

#include "src/frames/frame_walker.h"

namespace heddle {

void ThreadContext::VisitRoots(RootVisitor visitor) {
  for (RefSlot* root : {&pending_exception, &current_thread, &carrier_thread, &scoped_value_cache}) visitor(*root);
  handles.Visit(visitor);
  for (Frame frame(top_frame); frame; frame = frame.Caller()) frame.VisitRoots(visitor);
}

void ThreadContext::VisitClassesInUse(RootVisitor visitor) const {
  heddle::VisitClassesInUse(Frame(top_frame), visitor);
}

}  // namespace heddle
