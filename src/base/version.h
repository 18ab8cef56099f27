#pragma once

#include <string_view>

namespace heddle {

inline constexpr std::string_view kHeddleVersion = "0.1.0";

// JMH passes its compiler hints only to a VM with "OpenJDK" in its name.
inline constexpr std::string_view kVmName = "Heddle 64-Bit VM for OpenJDK";

}  // namespace heddle
