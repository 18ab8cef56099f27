// The methods of MethodHandle and VarHandle that accept any descriptor (JVMS 2.9.3). Nothing here reaches a safepoint.
#pragma once

#include <string_view>

#include "src/object/klass.h"

namespace heddle {

// True for the methods as they are declared, not for what SpecializeLinker makes.
bool IsSignaturePolymorphic(const Method& method);

// Null if the class has no such method of that name.
Method* FindSignaturePolymorphic(const Klass& klass, const Symbol* name);

// For invokeBasic and linkTo*, the method with a Linker for the erased descriptor. For any other, `declared`.
Method* SpecializeLinker(Method& declared, std::string_view descriptor);

}  // namespace heddle
