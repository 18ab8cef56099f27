#include <dlfcn.h>

#include <cstdint>

#include "src/base/format.h"
#include "src/classfile/class_source.h"

namespace heddle {
namespace {

// libjimage asks for a release, as for a multi-release jar, and ignores it.
constexpr const char* kRelease = "25";

template <typename Function>
bool Import(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace

struct JdkImage::Library {
  void* (*open)(const char* path, int32_t* error) = nullptr;
  const char* (*package_to_module)(void* image, const char* package) = nullptr;
  int64_t (*find)(void* image, const char* module, const char* release, const char* name, int64_t* size) = nullptr;
  int64_t (*get)(void* image, int64_t location, void* buffer, int64_t size) = nullptr;
  void* image = nullptr;
};

JdkImage* JdkImage::Open(const std::string& java_home, std::string& error) {
  Library library;
  void* code = dlopen((java_home + "/lib/libjimage.so").c_str(), RTLD_LAZY);
  if (code == nullptr || !Import(code, "JIMAGE_Open", library.open) ||
      !Import(code, "JIMAGE_PackageToModule", library.package_to_module) ||
      !Import(code, "JIMAGE_FindResource", library.find) || !Import(code, "JIMAGE_GetResource", library.get)) {
    error = Format("Unable to load jimage library: {}", dlerror());
    return nullptr;
  }
  const std::string path = java_home + "/lib/modules";
  int32_t status = 0;
  library.image = library.open(path.c_str(), &status);
  if (library.image == nullptr) {
    error = Format("{} is missing or is not a JDK image", path);
    return nullptr;
  }
  return new JdkImage(new Library(library));
}

std::string_view JdkImage::ModuleOf(std::string_view package) const {
  if (package.empty()) return {};
  const char* module = library_->package_to_module(library_->image, std::string(package).c_str());
  return module == nullptr ? std::string_view() : module;
}

Bytes JdkImage::Read(std::string_view module, std::string_view class_name, Arena& arena) const {
  if (module.empty()) return {};
  int64_t size = 0;
  const int64_t location =
      library_->find(library_->image, std::string(module).c_str(), kRelease, ClassFileName(class_name).c_str(), &size);
  if (location == 0) return {};
  const std::span<uint8_t> bytes = arena.NewArray<uint8_t>(size);
  library_->get(library_->image, location, bytes.data(), size);
  return bytes;
}

}  // namespace heddle
