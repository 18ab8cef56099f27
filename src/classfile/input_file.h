#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

// A regular file that several threads may read at once. One that cannot be opened looks empty. It is read rather than
// mapped, so that truncating it meanwhile causes no fault.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  uint64_t size() const { return size_; }
  // Empty unless the file has the whole range.
  std::vector<uint8_t> Read(uint64_t offset, uint64_t length) const;

 private:
  int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace heddle
