// A class's java.lang.Class, which also holds its statics.
#pragma once

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// Until CreateEarlyMirrors has run this only notes the class.
bool CreateMirror(Thread& self, Klass& klass, Handle protection_domain = {}, Handle class_data = {});

// Call once java.lang.Class is loaded and its fields are known.
bool CreateEarlyMirrors(Thread& self);

// Call when java.base has its Module.
void GiveEarlyMirrorsTheirModule(Thread& self);

}  // namespace heddle
