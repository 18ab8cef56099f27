#pragma once

#include <string>
#include <string_view>

#include "src/base/arena.h"
#include "src/classfile/class_file.h"

namespace heddle {

inline constexpr int kOldestClassVersion = 45;
inline constexpr int kNewestClassVersion = 69;

struct ParseOptions {
  std::string_view expected_name;  // For messages only. May be empty.
  bool privileged = false;         // Honour the JDK's VM annotations.
  bool trusted = false;            // From the JDK's image: skip the checks of names, descriptors and code.
  bool preview_enabled = false;
};

struct ParseResult {
  const ClassFile* file = nullptr;
  // If `file` is null: the error to throw, such as "java/lang/ClassFormatError".
  const char* error_class = nullptr;
  std::string message;
};

// The result lives in `arena` and points into `bytes`.
ParseResult ParseClassFile(Bytes bytes, const ParseOptions& options, Arena& arena);

}  // namespace heddle
