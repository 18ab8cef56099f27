#pragma once

#include <fmt/base.h>

namespace heddle {

#ifdef HEDDLE_CHECKED
inline constexpr bool kChecked = true;
#else
inline constexpr bool kChecked = false;
#endif

[[noreturn]] void FatalFormatted(fmt::string_view format, fmt::format_args arguments);
[[noreturn]] void CheckFailed(const char* file, int line, const char* condition);

// Reports a fault of the VM itself and aborts. The crash handler adds the stacks.
template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<Args...> format, const Args&... arguments) {
  FatalFormatted(format.get(), fmt::make_format_args(arguments...));
}

}  // namespace heddle

#define HEDDLE_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::heddle::CheckFailed(__FILE__, __LINE__, #condition))

// Evaluated in checked builds only.
#define HEDDLE_DCHECK(condition) (::heddle::kChecked ? HEDDLE_CHECK(condition) : void())
