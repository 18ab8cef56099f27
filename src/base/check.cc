#include "src/base/check.h"

#include <cstdio>
#include <cstdlib>

#include "src/base/format.h"

namespace heddle {

void FatalFormatted(fmt::string_view format, fmt::format_args arguments) {
  fmt::println(stderr, "Heddle: fatal error: {}", FormatArguments(format, arguments));
  std::abort();
}

void CheckFailed(const char* file, int line, const char* condition) {
  Fatal("{}:{}: check failed: {}", file, line, condition);
}

}  // namespace heddle
