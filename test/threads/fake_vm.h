// Just enough of a VM for src/threads: objects of one size, and a collector that moves them all.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/java_thread.h"
#include "src/threads/thread.h"

namespace heddle::fake {

struct Object {
  uint32_t lock_word;
  uint32_t class_word;
  int64_t count;  // Not atomic, so that ThreadSanitizer checks whatever guards it.
  std::atomic<ThreadStatus> status;
  std::atomic<bool> interrupted;
};

inline Object& Fields(Ref object) { return *object.At<Object>(0); }

// Starts the VM on first use. No thread may be attached.
void Configure(std::string_view lock_policy = "biased", bool stress = false);

// A global root, to an object of the one class.
Handle NewObject();
Klass& TheClass();

// Moves every object that has a strong root, and wrecks the rest and the old copies.
void Collect(Thread& self);

// Runs `body(self, number)` on `count` attached threads, each with an object, and waits for them.
void RunThreads(int count, const std::function<void(Thread&, int)>& body);

// Yields in the safe state until `condition` holds.
void Await(Thread& self, const std::function<bool()>& condition);
void AwaitStatus(Thread& self, const std::atomic<JavaThread*>& thread, ThreadStatus status);
void SendInterrupt(Thread& self, JavaThread& target);

}  // namespace heddle::fake
