#pragma once

#include <cstddef>

#include "src/object/ref.h"
#include "src/object/roots.h"

namespace heddle {

// One thread's local handles, JNI's local references among them.
class HandleStack {
  struct Chunk;

 public:
  struct Mark {
    Chunk* chunk = nullptr;
    RefSlot* top = nullptr;
    RefSlot* end = nullptr;
  };

  HandleStack() = default;
  ~HandleStack();
  HandleStack(const HandleStack&) = delete;
  HandleStack& operator=(const HandleStack&) = delete;

  Handle Push(Ref value) {
    if (now_.top == now_.end) [[unlikely]]
      Grow();
    now_.top->set(value);
    return Handle(now_.top++);
  }

  const Mark& mark() const { return now_; }
  void PopTo(const Mark& mark) { now_ = mark; }
  bool Contains(Handle handle) const;
  void Visit(RootVisitor visitor);

 private:
  void Grow();

  Mark now_;
  Chunk* first_ = nullptr;
};

}  // namespace heddle
