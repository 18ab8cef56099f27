#include "src/classfile/parsing/class_reader.h"

namespace heddle::parsing {

std::span<const uint16_t> ClassReader::CountedIndices(Tag tag, fmt::format_string<int> complaint) {
  const std::span<uint16_t> indices = CountedItems<uint16_t>(2);
  for (uint16_t& index : indices) index = Index(tag, complaint);
  return indices;
}

void ClassReader::Fail(const char* error_class, std::string_view message) {
  if (!ok()) return;
  error_.error_class = error_class;
  error_.message = message;
  rest_ = {};
}

void ClassReader::FailInFile(fmt::string_view complaint, fmt::format_args arguments) {
  if (ok()) Reject("{} in class file {}", FormatArguments(complaint, arguments), class_name_);
}

}  // namespace heddle::parsing
