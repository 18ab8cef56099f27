// What the collector does so that classes can be unloaded.
//
// The roots of a ClassGroup that can unload are reached through its owner, and the owner through any instance or mirror
// of its classes and any frame of their methods. Such a root is only ever added, with an object that a mutator holds,
// so concurrent marking needs no barrier on it.
#pragma once

#include "src/object/ref.h"
#include "src/object/roots.h"

namespace heddle {

// For a marking, when it scans an object whose class has has_class_roots: the further references that the object keeps
// alive. Mutators may be running. The visitor must not change the roots, which other workers may be reading.
// A marking also calls ThreadContext::VisitClassesInUse when it takes a thread's roots.
void VisitClassRootsOf(Ref object, RootVisitor visitor);

// All roots of the groups that can unload, each once. They are weak for a marking, and strong for any other collection.
// The roots of permanent groups are among VisitStrongVmRoots instead.
void VisitClassRoots(RootVisitor visitor);

// Adds roots to those above. Whatever else keeps their objects alive, a marking clears them when it is gone.
void AddClassRoots(void (*visit)(RootVisitor));

// With the world stopped, after a marking has cleared the weak roots: retires the groups whose owners have died.
void UnloadDeadClasses();

// With the world stopped, once no dead instance of those classes will be looked at again.
void FreeUnloadedClasses();

}  // namespace heddle
