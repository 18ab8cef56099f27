// Field and method descriptors (JVMS 4.3). All but the IsValid functions expect well-formed text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle {

enum class Kind : uint8_t { kBoolean, kByte, kChar, kShort, kInt, kLong, kFloat, kDouble, kReference, kVoid };
inline constexpr int kKindCount = 10;

struct KindInfo {
  char letter;
  uint8_t bytes;  // In a field or an array.
  uint8_t slots;  // In locals, on the operand stack and as an argument.
  const char* name;
};

inline constexpr KindInfo kKindInfo[kKindCount] = {
    {'Z', 1, 1, "boolean"}, {'B', 1, 1, "byte"},  {'C', 2, 1, "char"},   {'S', 2, 1, "short"},  {'I', 4, 1, "int"},
    {'J', 8, 2, "long"},    {'F', 4, 1, "float"}, {'D', 8, 2, "double"}, {'L', 4, 1, "object"}, {'V', 0, 0, "void"}};

constexpr const KindInfo& InfoOf(Kind kind) { return kKindInfo[static_cast<int>(kind)]; }

// The kind of the type whose descriptor starts with `letter`.
constexpr Kind KindOf(char letter) {
  for (int i = 0; i < kKindCount; ++i) {
    if (kKindInfo[i].letter == letter) return static_cast<Kind>(i);
  }
  return Kind::kReference;
}

// What a value of `kind` is in a local or on the operand stack.
constexpr Kind StackKindOf(Kind kind) { return kind < Kind::kInt ? Kind::kInt : kind; }

inline constexpr int kMostArrayDimensions = 255;

// The parameters of a method descriptor, each as a field descriptor: `for (std::string_view p : Parameters(d))`.
class Parameters {
 public:
  struct End {};

  constexpr explicit Parameters(std::string_view method_descriptor) : rest_(method_descriptor.substr(1)) {}

  constexpr Parameters begin() const { return *this; }
  static constexpr End end() { return {}; }
  constexpr bool operator==(End /*end*/) const { return rest_.front() == ')'; }
  constexpr std::string_view operator*() const {
    const size_t element = rest_.find_first_not_of('[');
    return rest_.substr(0, (rest_[element] == 'L' ? rest_.find(';', element) : element) + 1);
  }
  constexpr Parameters& operator++() {
    rest_.remove_prefix((**this).size());
    return *this;
  }

 private:
  std::string_view rest_;
};

std::string_view ReturnType(std::string_view method_descriptor);
// Without a receiver.
int ParameterSlots(std::string_view method_descriptor);
int ParameterCount(std::string_view method_descriptor);

// "Ljava/lang/String;" gives "java/lang/String"; an array's descriptor is its name already.
std::string_view ClassNameOf(std::string_view reference_descriptor);
// "java/lang/String" gives "java/lang"; empty for the unnamed package.
std::string_view PackageOf(std::string_view class_name);
// Slashes to dots, as in Class.getName.
std::string DottedName(std::string_view class_name);
// Dots to slashes.
std::string SlashedName(std::string_view dotted_name);
// A field descriptor as Java source writes it: "int[]", "java.lang.String".
std::string SourceTypeName(std::string_view descriptor);
// The parameters as Java source writes them: "int, java.lang.String".
std::string SourceParameterList(std::string_view method_descriptor);

// A binary name in internal form, or an array descriptor.
bool IsValidClassName(std::string_view name);
bool IsValidFieldName(std::string_view name);
bool IsValidMethodName(std::string_view name);
bool IsValidFieldDescriptor(std::string_view descriptor);
bool IsValidMethodDescriptor(std::string_view descriptor);

}  // namespace heddle
