#include "src/runtime/boot_class_path.h"

#include <memory>
#include <ranges>
#include <vector>

#include "src/base/format.h"
#include "src/base/memory.h"
#include "src/classfile/class_source.h"
#include "src/classfile/descriptor.h"
#include "src/runtime/loader.h"
#include "src/runtime/modules.h"
#include "src/runtime/vm_settings.h"

namespace heddle {
namespace {

struct Entry {
  const Symbol* module;  // The module that it patches; null on the appended path.
  const Symbol* path;
  std::unique_ptr<ClassSource> source;
};

struct BootClassPath {
  JdkImage* image = nullptr;
  std::vector<Entry> entries;
};

BootClassPath& ThePath() {
  static Immortal<BootClassPath> path;
  return *path;
}

void AddEntries(const Symbol* module, std::string_view paths) {
  for (const auto piece : std::views::split(paths, ':')) {
    const std::string path(piece.begin(), piece.end());
    if (auto source = ClassSource::Open(path)) {
      ThePath().entries.push_back({module, Symbol::Intern(path), std::move(source)});
    }
  }
}

// Null for a package outside the boot loader's named modules.
const Symbol* BootModuleOf(std::string_view class_name) {
  if (!IsJavaBaseDefined()) return JavaBase().name;
  const Package* package = Loader::Boot().FindPackage(Symbol::Intern(PackageOf(class_name)));
  return package == nullptr ? nullptr : package->module->name;
}

}  // namespace

bool OpenBootClassPath(std::string& error) {
  ThePath().image = JdkImage::Open(Settings().java_home, error);
  for (const SystemProperty& property : Settings().properties) {
    const std::string_view value = property.value;
    if (property.key == "jdk.boot.class.path.append") AddEntries(nullptr, value);
    if (const size_t equals = value.find('='); property.key.starts_with("jdk.module.patch.") && equals != value.npos) {
      AddEntries(Symbol::Intern(value.substr(0, equals)), value.substr(equals + 1));
    }
  }
  return ThePath().image != nullptr;
}

BootClassBytes FindBootClassBytes(std::string_view class_name) {
  Arena& arena = Loader::Boot().arena();
  const Symbol* module = BootModuleOf(class_name);
  for (const Entry& entry : ThePath().entries) {
    if (entry.module != module) continue;
    if (const Bytes bytes = entry.source->Read(class_name, arena); !bytes.empty()) return {bytes, entry.path};
  }
  if (module == nullptr) return {};
  return {ThePath().image->Read(module->view(), class_name, arena), Symbol::Intern(Format("jrt:/{}", module->view())),
          true};
}

}  // namespace heddle
