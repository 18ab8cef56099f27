// Makes Klass metadata. Nothing here touches the heap or reaches a safepoint. Null means that class space is full.
#pragma once

#include <span>

#include "src/classfile/class_file.h"
#include "src/object/klass.h"
#include "src/runtime/loader.h"

namespace heddle {

struct ClassParts {
  const ClassFile* file = nullptr;
  Loader* loader = nullptr;
  ClassGroup* group = nullptr;
  Package* package = nullptr;
  const Symbol* name = nullptr;
  Klass* super = nullptr;
  std::span<Klass*> interfaces;  // In the group's arena.
  bool is_hidden = false;
};

Klass* BuildClass(const ClassParts& parts);

// The array classes of the component's supertypes exist already.
Klass* BuildArrayClass(Klass& component);

Klass* BuildPrimitiveClass(Kind kind);

// Sets all of a method but its holder.
void FillMethod(Method& method, const MethodInfo& info, const Symbol* name, const Symbol* descriptor);

// The supertype whose array class is the supertype of `component`'s in the display; null if that is Object.
Klass* DisplayParentOf(const Klass& component);

}  // namespace heddle
