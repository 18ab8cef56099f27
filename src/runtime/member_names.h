// java.lang.invoke.MemberName. Once resolved, its "vm:target" holds the Method or the Field.
#pragma once

#include <cstdint>

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// The bits of MemberName.flags above the modifiers.
inline constexpr int32_t kMemberIsMethod = 0x10000;
inline constexpr int32_t kMemberIsConstructor = 0x20000;
inline constexpr int32_t kMemberIsField = 0x40000;
inline constexpr int32_t kMemberIsCallerSensitive = 0x100000;
inline constexpr int32_t kMemberIsTrustedFinal = 0x200000;
inline constexpr int32_t kMemberIsHidden = 0x400000;

Ref NewResolvedMethodName(Thread& self, Method& method);

// From a Method, a Constructor or a Field of java.lang.reflect.
void InitializeMemberName(Thread& self, Handle member, Handle reflected);

// Finds what the member's class, name, type and flags describe. `caller` may be null.
bool ResolveMemberName(Thread& self, Handle member, Klass* caller, bool imposes_constraints);

// Fills in the name and the type where they are null.
void ExpandMemberName(Thread& self, Handle member);

// Null unless the member is a resolved field. Reaches no safepoint.
const Field* FieldOfMemberName(Thread& self, Ref member);

// Whether a resolved member is a method that is selected by the receiver. Reaches no safepoint.
bool NeedsDispatch(Thread& self, Ref member);

}  // namespace heddle
