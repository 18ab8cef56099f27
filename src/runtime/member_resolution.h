// Resolving a field or a method by name, for bytecode and for method handles alike (JVMS 5.4.3.2 to 5.4.3.4).
#pragma once

#include "src/classfile/class_file.h"
#include "src/object/klass.h"
#include "src/runtime/call_link.h"
#include "src/threads/thread.h"

namespace heddle {

struct MemberQuery {
  Klass* from = nullptr;  // Null skips the access check and the loader constraints.
  Klass* named = nullptr;
  const Symbol* name = nullptr;
  const Symbol* descriptor = nullptr;
  bool imposes_constraints = true;
};

Field* ResolveField(Thread& self, const MemberQuery& query);

// For a signature-polymorphic method: the one for this descriptor if it has a Linker, else the one that is declared.
Method* ResolveMethod(Thread& self, const MemberQuery& query);

// Decides how a call of `kind` reaches the resolved method. `from` may be null.
bool LinkResolvedMethod(Thread& self, const Klass* from, Klass& named, Method& method, ReferenceKind kind,
                        CallLink& link);

// How an invokevirtual or invokeinterface reaches an instance method.
Dispatch DispatchOf(const Method& method);

}  // namespace heddle
