#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "src/classfile/input_file.h"

namespace heddle {

// A zip or zip64 file, perhaps behind a prefix such as a launch script. Thread-safe.
class ZipArchive {
 public:
  explicit ZipArchive(const std::string& path) : file_(path), is_valid_(ReadDirectory()) {}

  bool is_valid() const { return is_valid_; }
  // Empty if the entry is missing, corrupt or larger than `most_bytes`, which must be below 4 GiB.
  std::vector<uint8_t> Extract(std::string_view name, uint64_t most_bytes) const;

 private:
  struct Entry {
    uint64_t size;
    uint64_t stored_size;
    uint64_t offset;
    uint16_t method;
  };

  bool ReadDirectory();
  bool IndexEntries(uint64_t prefix_bytes);

  InputFile file_;
  std::vector<uint8_t> directory_;
  std::unordered_map<std::string_view, Entry> entries_;  // The names point into directory_.
  bool is_valid_;
};

}  // namespace heddle
