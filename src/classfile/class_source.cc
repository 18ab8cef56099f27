#include "src/classfile/class_source.h"

#include <sys/stat.h>

#include "src/classfile/input_file.h"
#include "src/classfile/zip_archive.h"

namespace heddle {
namespace {

constexpr uint64_t kLargestClassFile = INT32_MAX;  // What ClassLoader.defineClass can take.

class FolderSource final : public ClassSource {
 public:
  explicit FolderSource(const std::string& path) : prefix_(path + "/") {}

  Bytes Read(std::string_view class_name, Arena& arena) const override {
    const InputFile file(prefix_ + ClassFileName(class_name));
    return file.size() > kLargestClassFile ? Bytes() : arena.Copy(file.Read(0, file.size()));
  }

 private:
  std::string prefix_;
};

class JarSource final : public ClassSource {
 public:
  explicit JarSource(const std::string& path) : archive_(path) {}

  bool is_valid() const { return archive_.is_valid(); }
  Bytes Read(std::string_view class_name, Arena& arena) const override {
    return arena.Copy(archive_.Extract(ClassFileName(class_name), kLargestClassFile));
  }

 private:
  ZipArchive archive_;
};

}  // namespace

std::unique_ptr<ClassSource> ClassSource::Open(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  if (S_ISDIR(status.st_mode)) return std::make_unique<FolderSource>(path);
  auto jar = std::make_unique<JarSource>(path);
  if (!jar->is_valid()) return nullptr;
  return jar;
}

}  // namespace heddle
