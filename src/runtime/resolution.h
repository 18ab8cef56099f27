// Resolving a class's constants (JVMS 5.4.3). A result is kept, and so is a LinkageError.
#pragma once

#include "src/base/function_ref.h"
#include "src/classfile/opcodes.h"
#include "src/object/klass.h"
#include "src/object/slot.h"
#include "src/runtime/call_link.h"
#include "src/threads/thread.h"

namespace heddle {

Klass* ResolveClass(Thread& self, Klass& from, int index);
// Null if it is not resolved yet. Reaches no safepoint.
Klass* ResolvedClass(const Klass& from, int index);

// For getfield, putfield, getstatic and putstatic in `from`. Does not initialise the holder.
Field* LinkField(Thread& self, const Method& from, int index, Opcode opcode);
// For the four invoke instructions with a method reference. Does not initialise the holder.
bool LinkCall(Thread& self, Klass& from, int index, Opcode opcode, CallLink& link);

// The root of a String, Class, MethodType, MethodHandle or Dynamic constant; a primitive Dynamic one is boxed. Its
// slot is null on failure.
Handle ResolveObjectConstant(Thread& self, Klass& from, int index);

// Its slot is null if it is not resolved yet. Reaches no safepoint.
Handle ResolvedObjectConstant(const Klass& from, int index);

// Returns what `entry` holds, or else fills it from `resolve`, which returns an even address, or null if it throws.
// The first result of a race wins. A LinkageError is kept as a result too, and is thrown anew each time.
void* ResolveOnce(Thread& self, ClassGroup& group, std::atomic<void*>& entry, FunctionRef<void*()> resolve);

// The class itself if its NestHost attribute does not hold. Fails only with a VirtualMachineError.
Klass* NestHostOf(Thread& self, Klass& klass);

}  // namespace heddle
