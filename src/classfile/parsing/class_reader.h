// What the parts of the parser share: the position in the file, the result so far, and the first error.
//
// After an error every read gives 0 or nothing, and every check fails. So the parser runs on to its end without a test
// after each step, and needs one only before it uses an index.
#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "src/base/arena.h"
#include "src/base/format.h"
#include "src/classfile/class_file.h"
#include "src/classfile/parser.h"

namespace heddle::parsing {

inline constexpr const char* kClassFormatError = "java/lang/ClassFormatError";

// The class file versions that changed the format.
inline constexpr int kJava4 = 48;
inline constexpr int kJava5 = 49;
inline constexpr int kJava6 = 50;
inline constexpr int kJava7 = 51;
inline constexpr int kJava8 = 52;
inline constexpr int kJava9 = 53;
inline constexpr int kJava11 = 55;
inline constexpr int kJava12 = 56;
inline constexpr int kJava16 = 60;
inline constexpr int kJava17 = 61;

class ClassReader {
 public:
  ClassReader(Bytes bytes, const ParseOptions& options, Arena& arena)
      : options_(options),
        arena_(arena),
        file_(*arena.New<ClassFile>()),
        rest_(bytes),
        class_name_(options.expected_name.empty() ? "<Unknown>" : options.expected_name) {
    file_.constants.file = bytes.data();
  }

  const ParseOptions& options() const { return options_; }
  Arena& arena() const { return arena_; }
  ClassFile& file() const { return file_; }
  const ConstantTable& constants() const { return file_.constants; }
  int version() const { return file_.major_version; }
  bool is_interface() const { return (file_.access_flags & kAccInterface) != 0; }
  std::string_view class_name() const { return class_name_; }
  void set_class_name(std::string_view name) { class_name_ = name; }
  bool ok() const { return error_.error_class == nullptr; }
  // Whether the checks that a trusted class is spared are to be made.
  bool is_checking() const { return !options_.trusted && ok(); }
  ParseResult Finish() const { return ok() ? ParseResult{.file = &file_, .message = {}} : error_; }

  Bytes rest() const { return rest_; }
  void Seek(Bytes rest) {
    if (ok()) rest_ = rest;
  }
  bool Has(size_t bytes) {
    if (bytes <= rest_.size()) [[likely]]
      return true;
    Fail(kClassFormatError, "Truncated class file");
    return false;
  }
  Bytes Take(size_t bytes) {
    if (!Has(bytes)) return {};
    const Bytes taken = rest_.first(bytes);
    rest_ = rest_.subspan(bytes);
    return taken;
  }
  uint8_t U1() { return Has(1) ? Take(1)[0] : 0; }
  uint16_t U2() { return Has(2) ? ReadU2(Take(2).data()) : 0; }
  uint32_t U4() { return Has(4) ? ReadU4(Take(4).data()) : 0; }

  // Reads a count, and allocates that many items if the file is long enough to hold them.
  template <typename Item>
  std::span<Item> CountedItems(size_t least_item_bytes) {
    const size_t count = U2();
    return count != 0 && Has(count * least_item_bytes) ? arena_.NewArray<Item>(count) : std::span<Item>();
  }

  Tag TagAt(int index) const { return index < constants().size() ? constants().tag(index) : Tag::kUnused; }
  // Empty after an error.
  std::string_view Utf8(int index) const { return ok() ? constants().Utf8(index) : std::string_view(); }
  std::string_view Text(int index) const { return ok() ? constants().Text(index) : std::string_view(); }

  // Reads the index of a constant with this tag. `complaint` may have a place for the index.
  uint16_t Index(Tag tag, fmt::format_string<int> complaint) {
    const int index = U2();
    Require(TagAt(index) == tag, complaint, index);
    return static_cast<uint16_t>(index);
  }
  // The same, but the index may be 0.
  uint16_t OptionalIndex(Tag tag, fmt::format_string<int> complaint) {
    return Has(2) && ReadU2(rest_.data()) == 0 ? U2() : Index(tag, complaint);
  }
  std::span<const uint16_t> CountedIndices(Tag tag, fmt::format_string<int> complaint);

  // Unless `condition` holds, fails with a ClassFormatError that ends " in class file <name>". Returns ok().
  template <typename... Args>
  bool Require(bool condition, fmt::format_string<Args...> complaint, const Args&... arguments) {
    if (!condition) [[unlikely]]
      FailInFile(complaint.get(), fmt::make_format_args(arguments...));
    return ok();
  }
  // Fails with the whole message given.
  template <typename... Args>
  void Reject(fmt::format_string<Args...> message, const Args&... arguments) {
    Fail(kClassFormatError, Format<Args...>(message, arguments...));
  }
  [[gnu::cold]] void Fail(const char* error_class, std::string_view message);

 private:
  [[gnu::cold]] void FailInFile(fmt::string_view complaint, fmt::format_args arguments);

  const ParseOptions& options_;
  Arena& arena_;
  ClassFile& file_;
  Bytes rest_;
  std::string_view class_name_;
  ParseResult error_;
};

}  // namespace heddle::parsing
