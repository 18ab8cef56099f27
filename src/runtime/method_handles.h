// Following method handles and member names to the methods that they call. Nothing here reaches a safepoint.
#pragma once

#include "src/gc/access.h"
#include "src/object/method.h"
#include "src/object/well_known.h"
#include "src/threads/thread.h"

namespace heddle {

// The method of a resolved MemberName, before any dispatch on the receiver.
inline Method* MethodOfMemberName(Thread& self, Ref member) {
  return heap::LoadPointer<Method>(self, member, known_offsets.member_target);
}

// What invokeBasic runs, with the same arguments.
inline Method* EntryOfMethodHandle(Thread& self, Ref handle) {
  const Ref form = heap::Load<Ref>(self, handle, known_offsets.handle_form);
  return MethodOfMemberName(self, heap::Load<Ref>(self, form, known_offsets.form_entry));
}

// Where a call of a method with a Linker goes. The linkTo methods drop their last argument, a MemberName, and call its
// method; all but linkToStatic check the receiver for null, and linkToVirtual and linkToInterface apply SelectMethod.
// If the call fails this throws, which is a safepoint, and returns null.
Method* LinkerTarget(Thread& self, const Method& linker, const Slot* arguments);

}  // namespace heddle
