#include "src/classfile/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace heddle {

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
InputFile::InputFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (descriptor_ >= 0 && fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::vector<uint8_t> InputFile::Read(uint64_t offset, uint64_t length) const {
  if (offset > size_ || length > size_ - offset) return {};
  std::vector<uint8_t> bytes(length);
  for (uint64_t done = 0; done < length;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, &bytes[done], length - done, offset + done));
    if (count <= 0) return {};
    done += count;
  }
  return bytes;
}

}  // namespace heddle
