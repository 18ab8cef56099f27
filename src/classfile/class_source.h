// Where the boot loader finds class files. All functions are thread-safe. Bytes are copied into `arena`, and an empty
// result means that there is no such class.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "src/base/arena.h"
#include "src/classfile/class_file.h"

namespace heddle {

inline std::string ClassFileName(std::string_view class_name) { return std::string(class_name) + ".class"; }

// The JDK's lib/modules, read through libjimage.
class JdkImage {
 public:
  // Null on failure, with the cause in `error`.
  static JdkImage* Open(const std::string& java_home, std::string& error);

  // The module that holds a package such as "java/lang"; empty if none does.
  std::string_view ModuleOf(std::string_view package) const;
  Bytes Read(std::string_view module, std::string_view class_name, Arena& arena) const;

 private:
  struct Library;
  explicit JdkImage(const Library* library) : library_(library) {}

  const Library* library_;
};

// A folder or a jar of -Xbootclasspath/a or --patch-module.
class ClassSource {
 public:
  // Null if `path` is neither a folder nor a readable jar: `java` skips such entries.
  static std::unique_ptr<ClassSource> Open(const std::string& path);

  virtual ~ClassSource() = default;
  virtual Bytes Read(std::string_view class_name, Arena& arena) const = 0;
};

}  // namespace heddle
