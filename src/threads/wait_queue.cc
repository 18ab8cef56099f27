#include "src/threads/wait_queue.h"

#include "src/threads/java_thread.h"

namespace heddle {

void WaitQueue::PushBack(JavaThread& thread) {
  if (empty()) {
    front_ = thread.previous_in_queue = thread.next_in_queue = &thread;
    return;
  }
  thread.next_in_queue = front_;
  thread.previous_in_queue = front_->previous_in_queue;
  thread.previous_in_queue->next_in_queue = &thread;
  front_->previous_in_queue = &thread;
}

void WaitQueue::PushFront(JavaThread& thread) {
  PushBack(thread);
  front_ = &thread;
}

void WaitQueue::Remove(JavaThread& thread) {
  thread.previous_in_queue->next_in_queue = thread.next_in_queue;
  thread.next_in_queue->previous_in_queue = thread.previous_in_queue;
  if (front_ == &thread) front_ = thread.next_in_queue == &thread ? nullptr : thread.next_in_queue;
}

JavaThread* WaitQueue::PopFront() {
  JavaThread* thread = front_;
  if (thread != nullptr) Remove(*thread);
  return thread;
}

}  // namespace heddle
