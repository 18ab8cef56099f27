#include "src/base/format.h"

#include <fmt/format.h>

namespace heddle {

std::string FormatArguments(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace heddle
