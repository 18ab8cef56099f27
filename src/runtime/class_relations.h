// How classes nest in and permit each other, as java.lang.Class reports it. Any class, array or primitive may be asked.
#pragma once

#include <vector>

#include "src/classfile/class_file.h"
#include "src/object/klass.h"
#include "src/threads/thread.h"

namespace heddle {

// The class's own entry in its InnerClasses attribute, or null. Reaches no safepoint.
const InnerClass* OwnInnerClassEntry(const Klass& klass);

// Null unless `klass` is a member class.
Klass* DeclaringClassOf(Thread& self, Klass& klass);
std::vector<Klass*> MemberClassesOf(Thread& self, Klass& klass);

// These two leave out what cannot be resolved, and fail only with a VirtualMachineError. The host comes first.
std::vector<Klass*> NestMembersOf(Thread& self, Klass& klass);
std::vector<Klass*> PermittedSubclassesOf(Thread& self, Klass& klass);

}  // namespace heddle
