#include "src/runtime/stack_chunk.h"

#include "src/gc/access.h"
#include "src/object/class_group.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

// "vm:fiber" is this, 0 if the frames are frozen, or else their fiber.
constexpr int64_t kClaimed = 1;

bool TryReplace(Thread& self, Ref chunk, int64_t expected) {
  return heap::CompareExchange<int64_t>(self, chunk, known_offsets.chunk_fiber, expected, kClaimed) == expected;
}

// The references in the frames, and then the owners of their methods' classes.
void VisitKeptObjects(Frame youngest, RootVisitor visitor) {
  for (Frame frame = youngest; frame; frame = frame.Caller()) frame.VisitRoots(visitor);
  VisitClassesInUse(youngest, visitor);
}

// A thread that parks again and again reuses its arrays.
bool EnsureArray(Thread& self, Handle chunk, uint32_t offset, Kind kind, size_t length) {
  const Ref old = heap::Load<Ref>(self, *chunk, offset);
  if (old && static_cast<size_t>(LengthOf(old)) - length <= length) return true;
  const Ref array = TryNewArray(self, kind, length);
  heap::Store<Ref>(self, *chunk, offset, array);
  return static_cast<bool>(array);
}

}  // namespace

Fiber* ClaimChunk(Thread& self, Handle chunk) {
  while (true) {
    const auto place = heap::Load<int64_t>(self, *chunk, known_offsets.chunk_fiber, AccessMode::kOpaque);
    if (place != kClaimed && TryReplace(self, *chunk, place)) return reinterpret_cast<Fiber*>(place);
    scheduler->Yield(self);
  }
}

bool TryClaimChunk(Thread& self, Ref chunk, const Fiber& fiber) {
  return TryReplace(self, chunk, reinterpret_cast<int64_t>(&fiber));
}

void ReleaseChunk(Thread& self, Ref chunk, const Fiber* fiber) {
  heap::StorePointer(self, chunk, known_offsets.chunk_fiber, fiber);
}

bool Freeze(Thread& self, Handle chunk, Frame frames) {
  Frame entry = frames;
  while (entry.kind() != FrameKind::kEntry) entry = entry.Caller();
  const size_t word_count = entry.return_slot() + 2 - frames.return_slot();
  size_t reference_count = 0;
  VisitKeptObjects(frames, [&](RefSlot& /*root*/) { ++reference_count; });
  if (!EnsureArray(self, chunk, known_offsets.chunk_words, Kind::kLong, word_count) ||
      !EnsureArray(self, chunk, known_offsets.chunk_references, Kind::kReference, reference_count)) {
    return false;
  }
  const Ref words = heap::Load<Ref>(self, *chunk, known_offsets.chunk_words);
  const Ref references = heap::Load<Ref>(self, *chunk, known_offsets.chunk_references);
  heap::WriteElements(self, Kind::kLong, words, 0, word_count, frames.return_slot());
  heap::Store<int32_t>(self, *chunk, known_offsets.chunk_size, static_cast<int32_t>(word_count));
  size_t index = 0;
  VisitKeptObjects(frames, [&](RefSlot& root) { heap::StoreElement<Ref>(self, references, index++, root.get()); });
  return true;
}

void ReadFrozen(Thread& self, Ref chunk, FrameRun& frames) {
  const std::span<uintptr_t> words = frames.Resize(heap::Load<int32_t>(self, chunk, known_offsets.chunk_size));
  heap::ReadElements(self, Kind::kLong, heap::Load<Ref>(self, chunk, known_offsets.chunk_words), 0, words.size(),
                     words.data());
}

void Thaw(Thread& self, Ref chunk, FrameRun& frames) {
  ReadFrozen(self, chunk, frames);
  const Ref references = heap::Load<Ref>(self, chunk, known_offsets.chunk_references);
  int32_t index = 0;
  frames.VisitRoots([&](RefSlot& root) { root.set(heap::LoadElement<Ref>(self, references, index++)); });
  for (index = 0; index < LengthOf(references); ++index) heap::StoreElement<Ref>(self, references, index, Ref());
}

}  // namespace heddle
