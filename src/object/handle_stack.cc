#include "src/object/handle_stack.h"

#include <iterator>
#include <utility>

#include "src/base/memory.h"

namespace heddle {

struct HandleStack::Chunk : NativeObject {
  RefSlot* used_end(const Mark& now) { return this == now.chunk ? now.top : std::end(slots); }
  Chunk* next_in_use(const Mark& now) const { return this == now.chunk ? nullptr : next; }

  Chunk* next = nullptr;  // Kept for reuse when the stack shrinks.
  RefSlot slots[254];
};

HandleStack::~HandleStack() {
  while (first_ != nullptr) delete std::exchange(first_, first_->next);
}

void HandleStack::Grow() {
  Chunk*& next = now_.chunk == nullptr ? first_ : now_.chunk->next;
  if (next == nullptr) next = new Chunk;
  now_ = {next, std::begin(next->slots), std::end(next->slots)};
}

bool HandleStack::Contains(Handle handle) const {
  for (Chunk* chunk = now_.chunk == nullptr ? nullptr : first_; chunk != nullptr; chunk = chunk->next_in_use(now_)) {
    if (handle.slot() >= chunk->slots && handle.slot() < chunk->used_end(now_)) return true;
  }
  return false;
}

void HandleStack::Visit(RootVisitor visitor) {
  for (Chunk* chunk = now_.chunk == nullptr ? nullptr : first_; chunk != nullptr; chunk = chunk->next_in_use(now_)) {
    for (RefSlot* slot = chunk->slots; slot != chunk->used_end(now_); ++slot) visitor(*slot);
  }
}

}  // namespace heddle
