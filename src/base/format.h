// fmt's string formatting without the compile time of <fmt/format.h>.
#pragma once

#include <fmt/base.h>

#include <string>

namespace heddle {

std::string FormatArguments(fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
std::string Format(fmt::format_string<Args...> format, const Args&... arguments) {
  return FormatArguments(format.get(), fmt::make_format_args(arguments...));
}

}  // namespace heddle
