#pragma once

#include <span>
#include <string_view>

#include "src/runtime/vm_settings.h"

namespace heddle {

// Reads JAVA_TOOL_OPTIONS, `options` and _JAVA_OPTIONS, in that order, into the flag table and `settings`, whose
// java_home is set already. It then fills in the VM's own properties and the heap's sizes, so that InitialHeapSize and
// MaxHeapSize are never 0. On a wrong option it prints the cause and returns false.
bool ParseOptions(std::span<const std::string_view> options, bool ignore_unrecognized, VmSettings& settings);

}  // namespace heddle
