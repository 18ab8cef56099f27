#include "src/frames/frame_run.h"

namespace heddle {

extern "C" void heddle_resume_java(ThreadContext* thread, const uintptr_t* words, size_t count, Slot result);

void FrameRun::CopyFrom(Frame youngest) {
  Frame entry = youngest;
  while (entry.kind() != FrameKind::kEntry) entry = entry.Caller();
  words_.assign(youngest.return_slot(), entry.return_slot() + 1);
  words_.push_back(0);  // The entry frame: no frames lie beyond.
}

std::span<uintptr_t> FrameRun::Resize(size_t word_count) {
  words_.resize(word_count);
  return words_;
}

void FrameRun::VisitRoots(RootVisitor visitor) {
  for (Frame frame = youngest(); frame; frame = frame.Caller()) frame.VisitRoots(visitor);
}

void FrameRun::Resume(ThreadContext& thread, Slot result) const {
  heddle_resume_java(&thread, words_.data(), words_.size(), result);
  InvalidateRefs();
}

}  // namespace heddle
