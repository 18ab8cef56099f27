// Which classes have their assertions enabled by -ea, -da, -esa and -dsa.
#pragma once

#include <string_view>

#include "src/object/ref.h"
#include "src/runtime/vm_settings.h"
#include "src/threads/thread.h"

namespace heddle {

// `class_name` has dots. A rule for the class beats one for a package, and an inner package beats an outer one.
bool AssertionsEnabled(const VmSettings& settings, std::string_view class_name, bool is_system_class);

// The same rules as a java.lang.AssertionStatusDirectives.
Ref NewAssertionDirectives(Thread& self);

}  // namespace heddle
