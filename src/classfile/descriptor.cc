#include "src/classfile/descriptor.h"

#include <algorithm>

namespace heddle {
namespace {

constexpr bool IsSeparator(char letter) { return letter == '.' || letter == ';' || letter == '[' || letter == '/'; }

std::string Replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

// Unqualified names with slashes between them.
bool IsValidBinaryName(std::string_view name) {
  char previous = '/';
  for (const char letter : name) {
    if (IsSeparator(letter) && (letter != '/' || previous == '/')) return false;
    previous = letter;
  }
  return previous != '/';
}

// Removes one field type from the front of `text`. False if none is there.
bool SkipFieldType(std::string_view& text) {
  const size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMostArrayDimensions) return false;
  const char letter = text[dimensions];
  text.remove_prefix(dimensions + 1);
  if (letter != 'L') return KindOf(letter) < Kind::kReference;
  const size_t end = text.find(';');
  if (end == std::string_view::npos || !IsValidBinaryName(text.substr(0, end))) return false;
  text.remove_prefix(end + 1);
  return true;
}

}  // namespace

std::string_view ReturnType(std::string_view method_descriptor) {
  // A search for ')' would not do: a class name may hold one.
  size_t parameter_bytes = 0;
  for (const std::string_view parameter : Parameters(method_descriptor)) parameter_bytes += parameter.size();
  return method_descriptor.substr(parameter_bytes + 2);
}

int ParameterSlots(std::string_view method_descriptor) {
  int slots = 0;
  for (const std::string_view parameter : Parameters(method_descriptor)) slots += InfoOf(KindOf(parameter[0])).slots;
  return slots;
}

int ParameterCount(std::string_view method_descriptor) {
  int count = 0;
  for (Parameters rest(method_descriptor); rest != Parameters::end(); ++rest) ++count;
  return count;
}

std::string_view ClassNameOf(std::string_view reference_descriptor) {
  if (reference_descriptor.front() != 'L') return reference_descriptor;
  return reference_descriptor.substr(1, reference_descriptor.size() - 2);
}

std::string_view PackageOf(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string DottedName(std::string_view class_name) { return Replaced(class_name, '/', '.'); }

std::string SlashedName(std::string_view dotted_name) { return Replaced(dotted_name, '.', '/'); }

std::string SourceTypeName(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  std::string name = element[0] == 'L' ? DottedName(ClassNameOf(element)) : InfoOf(KindOf(element[0])).name;
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string SourceParameterList(std::string_view method_descriptor) {
  std::string list;
  for (const std::string_view parameter : Parameters(method_descriptor)) {
    if (!list.empty()) list += ", ";
    list += SourceTypeName(parameter);
  }
  return list;
}

bool IsValidClassName(std::string_view name) {
  return name.starts_with('[') ? IsValidFieldDescriptor(name) : IsValidBinaryName(name);
}

bool IsValidFieldName(std::string_view name) { return !name.empty() && std::ranges::none_of(name, IsSeparator); }

bool IsValidMethodName(std::string_view name) {
  if (name.starts_with('<')) return name == "<init>" || name == "<clinit>";
  return IsValidFieldName(name) && !name.contains('<') && !name.contains('>');
}

bool IsValidFieldDescriptor(std::string_view descriptor) { return SkipFieldType(descriptor) && descriptor.empty(); }

bool IsValidMethodDescriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (!descriptor.starts_with(')')) {
    if (!SkipFieldType(descriptor)) return false;
  }
  descriptor.remove_prefix(1);
  return descriptor == "V" || IsValidFieldDescriptor(descriptor);
}

}  // namespace heddle
