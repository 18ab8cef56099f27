#pragma once

#include <span>
#include <vector>

#include "src/object/klass.h"

namespace heddle {

// The vtable of a class with these methods, by the overriding rules of JVMS 5.4.5. Sets their vtable indices.
// Interfaces' methods take no slots: they are selected through Klass::interface_calls.
std::vector<Method*> BuildVtable(const Klass* super, const Package& package, bool is_final, std::span<Method> methods);

// A final method of a superclass that `method` would override, or null.
const Method* FindOverriddenFinal(const Klass& super, const Package& package, const Method& method);

}  // namespace heddle
