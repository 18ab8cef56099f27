// Where the boot loader looks: patches and the JDK's image for its modules' packages, -Xbootclasspath/a for the rest.
#pragma once

#include <string>

#include "src/classfile/class_file.h"
#include "src/classfile/symbol.h"

namespace heddle {

// Opens what Settings() names. False on failure, with the cause in `error`.
bool OpenBootClassPath(std::string& error);

struct BootClassBytes {
  Bytes bytes;  // In the boot loader's arena; empty if there is no such class.
  const Symbol* location = nullptr;
  bool from_image = false;
};

// Thread-safe; reaches no safepoint.
BootClassBytes FindBootClassBytes(std::string_view class_name);

}  // namespace heddle
