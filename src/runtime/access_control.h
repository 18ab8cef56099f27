// Who may use what (JVMS 5.4.4). Each check throws IllegalAccessError and returns false if access is denied.
#pragma once

#include "src/object/klass.h"
#include "src/threads/thread.h"

namespace heddle {

// Reaches no safepoint.
bool CanAccessClass(const Package& from, const Klass& klass);

bool CheckClassAccess(Thread& self, const Klass& from, const Klass& klass);

// `named` is the class through which the member was found.
bool CheckFieldAccess(Thread& self, Klass& from, const Klass& named, const Field& field);
bool CheckMethodAccess(Thread& self, Klass& from, const Klass& named, const Method& method);

}  // namespace heddle
