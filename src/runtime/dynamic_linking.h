// Constants and call sites that java.lang.invoke links, through the upcalls of MethodHandleNatives.
#pragma once

#include "src/object/klass.h"
#include "src/runtime/call_link.h"
#include "src/runtime/loader.h"
#include "src/threads/thread.h"

namespace heddle {

// The MethodType of a descriptor, as `loader` sees its classes. If `from` is not null it must have access to them.
Ref MethodTypeOf(Thread& self, Loader& loader, const Klass* from, std::string_view descriptor);

// Makes the value of a MethodType, MethodHandle or Dynamic constant. It is not kept: see ResolveObjectConstant.
Ref LinkDynamicConstant(Thread& self, Klass& from, int index);

// Runs the bootstrap method of one invokedynamic instruction.
bool LinkInvokeDynamic(Thread& self, Klass& from, int index, CallLink& link);

// Redirects a link to MethodHandle.invoke, invokeExact or a VarHandle's access mode.
bool LinkPolymorphicCall(Thread& self, Klass& from, int index, CallLink& link);

}  // namespace heddle
