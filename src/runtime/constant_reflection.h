// A class's constants, for callers that may name any index.
#pragma once

#include <initializer_list>

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// Throws IllegalArgumentException unless there is such a constant and it has one of the tags, if any are given.
bool CheckConstant(Thread& self, const Klass& klass, int index, std::initializer_list<Tag> tags);

// The Field, Method or Constructor that a member reference names. Without `load`, null if its class is not loaded.
Ref ReflectMemberConstant(Thread& self, Klass& klass, int index, bool load);

// What a Class constant names, or null if that is not loaded. Reaches no safepoint.
Klass* LoadedClassConstant(const Klass& klass, int index);

}  // namespace heddle
