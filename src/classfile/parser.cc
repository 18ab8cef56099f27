#include "src/classfile/parser.h"

#include <algorithm>
#include <vector>

#include "src/classfile/parsing/class_reader.h"
#include "src/classfile/parsing/format_rules.h"
#include "src/classfile/parsing/sections.h"

namespace heddle {
namespace {

using parsing::ClassReader;

constexpr uint32_t kMagic = 0xcafebabe;
constexpr int kPreviewMinor = UINT16_MAX;
constexpr size_t kMagicAndVersionBytes = 8;
constexpr std::string_view kObject = "java/lang/Object";

// Empty if the version is supported.
std::string VersionComplaint(const ClassReader& reader, int major, int minor) {
  const bool has_minor = major >= parsing::kJava12 && minor != 0;
  if (major >= kOldestClassVersion && major <= kNewestClassVersion && !has_minor) return {};
  const std::string_view name = reader.class_name();
  const std::string version = Format("(class file version {}.{})", major, minor);
  if (major < kOldestClassVersion) return Format("{} {} was compiled with an invalid major version", name, version);
  if (major > kNewestClassVersion) {
    return Format(
        "{} has been compiled by a more recent version of the Java Runtime {}, this version of the Java Runtime only "
        "recognizes class file versions up to {}.0",
        name, version, kNewestClassVersion);
  }
  if (minor != kPreviewMinor) return Format("{} {} was compiled with an invalid non-zero minor version", name, version);
  if (major != kNewestClassVersion) {
    return Format(
        "{} {} was compiled with preview features that are unsupported. This version of the Java Runtime only "
        "recognizes preview features for class file version {}.{}",
        name, version, kNewestClassVersion, kPreviewMinor);
  }
  if (reader.options().preview_enabled) return {};
  return Format("Preview features are not enabled for {} {}. Try running with '--enable-preview'", name, version);
}

void ReadVersion(ClassReader& reader) {
  reader.Has(kMagicAndVersionBytes);
  const uint32_t magic = reader.U4();
  reader.Require(magic == kMagic, "Incompatible magic value {}", magic);
  ClassFile& file = reader.file();
  file.minor_version = reader.U2();
  file.major_version = reader.U2();
  const std::string complaint = VersionComplaint(reader, file.major_version, file.minor_version);
  if (!complaint.empty()) reader.Fail("java/lang/UnsupportedClassVersionError", complaint);
}

void ReadThisAndSuper(ClassReader& reader) {
  ClassFile& file = reader.file();
  file.access_flags = parsing::CheckedClassFlags(reader, reader.U2());
  file.this_index = reader.Index(Tag::kClass, "Invalid this class index {} in constant pool");
  if (!reader.Require(!reader.Text(file.this_index).starts_with('['), "Bad class name")) return;
  reader.set_class_name(file.name());
  file.super_index = reader.OptionalIndex(Tag::kClass, "Invalid superclass index {}");
  if (file.super_index == 0) {
    reader.Require(file.name() == kObject, "Invalid superclass index 0");
    return;
  }
  const std::string_view super = reader.Text(file.super_index);
  reader.Require(!super.starts_with('['), "Bad superclass name");
  reader.Require(!reader.is_interface() || super == kObject, "Interfaces must have java.lang.Object as superclass");
}

void ReadInterfaces(ClassReader& reader) {
  ClassFile& file = reader.file();
  file.interfaces = reader.CountedIndices(Tag::kClass, "Interface name has bad constant pool index {}");
  if (!reader.is_checking() || file.interfaces.empty()) return;
  reader.Require(file.super_index != 0, "java.lang.Object cannot implement an interface");
  std::vector<std::string_view> names;
  for (const int index : file.interfaces) {
    names.push_back(reader.Text(index));
    reader.Require(!names.back().starts_with('['), "Bad interface name");
  }
  std::ranges::sort(names);
  const auto twin = std::ranges::adjacent_find(names);
  if (twin != names.end()) reader.Require(false, R"(Duplicate interface name "{}")", *twin);
}

}  // namespace

ParseResult ParseClassFile(Bytes bytes, const ParseOptions& options, Arena& arena) {
  ClassReader reader(bytes, options, arena);
  ReadVersion(reader);
  parsing::ReadConstantPool(reader);
  ReadThisAndSuper(reader);
  ReadInterfaces(reader);
  parsing::ReadFields(reader);
  parsing::ReadMethods(reader);
  parsing::ReadClassAttributes(reader);
  if (!reader.rest().empty()) reader.Reject("Extra bytes at the end of class file {}", reader.class_name());
  for (const MethodInfo& method : reader.file().methods) {
    if (reader.is_checking()) parsing::CheckCode(reader, method);
  }
  return reader.Finish();
}

}  // namespace heddle
