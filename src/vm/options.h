#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/runtime/vm_settings.h"
#include "src/vm/option_error.h"

namespace heddle {

// Reads JAVA_TOOL_OPTIONS, `options` and _JAVA_OPTIONS, in that order, into the flag table and `settings`, whose
// java_home is set already. It then fills in the VM's own properties and the heap's sizes, so that InitialHeapSize and
// MaxHeapSize are never 0. On a wrong option it prints the cause and returns false. If the options conflict it ends
// the process with status 1, as the stock VM does.
bool ParseOptions(std::span<const std::string_view> options, bool ignore_unrecognized, VmSettings& settings);

// The same without the environment's options, and with the error left to the caller.
MaybeOptionError ApplyOptions(std::span<const std::string_view> options, bool ignore_unrecognized,
                              VmSettings& settings);

// Splits an environment variable at white space outside quotes, and drops the quotes. Empty if one is unmatched.
std::optional<std::vector<std::string>> SplitOptions(std::string_view text);

}  // namespace heddle
