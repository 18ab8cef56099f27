// The References that collections have settled, for java.lang.ref's Reference Handler.
#pragma once

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle::heap {

// These two reach no safepoint. The list is linked through `discovered`.
bool HasPendingReferences();
Ref TakePendingReferences();

void AwaitPendingReferences(Thread& self);

}  // namespace heddle::heap
