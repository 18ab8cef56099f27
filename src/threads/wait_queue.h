#pragma once

namespace heddle {

class JavaThread;

// Blocked Java threads, linked through their identities, so a thread is in one queue at most. The user locks it.
class WaitQueue {
 public:
  constexpr WaitQueue() = default;

  bool empty() const { return front_ == nullptr; }
  const JavaThread* front() const { return front_; }

  void PushBack(JavaThread& thread);
  void PushFront(JavaThread& thread);
  void Remove(JavaThread& thread);
  // Null if the queue is empty.
  JavaThread* PopFront();

 private:
  JavaThread* front_ = nullptr;  // Of a ring.
};

}  // namespace heddle
