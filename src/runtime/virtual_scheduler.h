// Lets a virtual thread give up its carrier while it waits for a monitor, in Object.wait or for a class's initialiser.
#pragma once

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// Puts this scheduler in front of the present one. Call before the first thread attaches.
void InstallVirtualScheduler();

// Whether the Thread is one that runs on continuations.
bool IsVirtualThread(Ref thread);

// For a VirtualThread that has just been moved from a monitor's wait set to its entry queue. Reaches no safepoint.
void NoteVirtualThreadNotified(Thread& self, Ref thread);

// For the JDK's unblocker thread. Waits for virtual threads that are to run again, and links them through `next`.
Ref TakeVirtualThreadsToUnblock(Thread& self);

}  // namespace heddle
