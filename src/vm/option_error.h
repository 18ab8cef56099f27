#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/base/format.h"

namespace heddle {

// Why the command line cannot be obeyed. Where the stock VM has a text for the case, the message starts with it.
struct OptionError {
  enum Kind {
    kInvalid,
    kUnrecognized,  // Skipped if the caller asks for that.
    kConflict,      // Each option is well formed, but no VM can start with them.
  };

  Kind kind = kInvalid;
  std::string message;
};

using MaybeOptionError = std::optional<OptionError>;

template <typename... Args>
OptionError InvalidOption(fmt::format_string<Args...> format, const Args&... arguments) {
  return {OptionError::kInvalid, FormatArguments(format.get(), fmt::make_format_args(arguments...))};
}

inline OptionError NotBuiltYet(std::string_view option, std::string_view feature) {
  return InvalidOption("{} needs {}, which Heddle does not have yet.", option, feature);
}

}  // namespace heddle
