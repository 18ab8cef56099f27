// The life of java.lang.Thread objects. A function that returns false has thrown.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

enum class ThreadStatus : int32_t;

// Makes the thread groups "system" and "main", and the Thread "main" for the caller.
bool CreateMainThread(Thread& self);

// Gives a thread that has just attached its Thread. An empty name picks "Thread-N", and a null group "main".
bool AdoptAttachedThread(Thread& self, std::string_view name, Handle group, bool daemon);

// Thread.start.
bool StartJavaThread(Thread& self, Handle thread);

// Starts a daemon in the system group. `body` is called in the running state.
bool StartVmThread(Thread& self, std::string_view name, void (*body)(Thread&));

// Reports an uncaught exception, runs Thread.exit, releases the monitors still held and wakes the joiners. It leaves
// no exception. The caller then calls Detach.
void EndJavaThread(Thread& self);

void AwaitOtherNonDaemonThreads(Thread& self);

// From now on every other thread blocks for good at its next poll.
void HaltOtherThreads(Thread& self);

// A Thread[] of the live platform threads.
Ref AllPlatformThreads(Thread& self);

// The rest reach no safepoint.

// The identity of a live Thread, or null. It may be reused as soon as that thread ends.
JavaThread* IdentityOf(Thread& self, Ref thread);
void SetIdentity(Thread& self, Ref thread, JavaThread* identity);

// The room for Java frames of a thread that asks for so much; 0 asks for the default.
size_t StackBytesFor(int64_t requested);
bool IsDaemon(Thread& self, Ref thread);
ThreadStatus StatusOf(Thread& self, Ref thread);
std::string ThreadName(Thread& self, Ref thread);
// What ps and debuggers show for the calling thread.
void NameNativeThread(const std::string& name);

}  // namespace heddle
