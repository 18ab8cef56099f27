#include "src/runtime/assertions.h"

#include <optional>
#include <string>
#include <vector>

#include "src/gc/access.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/reflection.h"

namespace heddle {
namespace {

constexpr const char* kDirectives = "java/lang/AssertionStatusDirectives";
constinit BootClass directives_class(kDirectives);
constinit BootField class_names(kDirectives, "classes");
constinit BootField class_switches(kDirectives, "classEnabled");
constinit BootField package_names(kDirectives, "packages");
constinit BootField package_switches(kDirectives, "packageEnabled");
constinit BootField default_switch(kDirectives, "deflt");

std::optional<bool> LastRuleFor(const VmSettings& settings, std::string_view name, bool is_package) {
  std::optional<bool> enabled;
  for (const AssertionRule& rule : settings.assertion_rules) {
    if (rule.is_package == is_package && rule.name == name) enabled = rule.enabled;
  }
  return enabled;
}

std::string_view Parent(std::string_view name) {
  const size_t dot = name.rfind('.');
  return name.substr(0, dot == std::string_view::npos ? 0 : dot);
}

bool CopyRules(Thread& self, Handle directives, bool is_package, BootField& names_field, BootField& switches_field) {
  std::vector<std::string> names;
  std::vector<uint8_t> switches;
  for (const AssertionRule& rule : Settings().assertion_rules) {
    if (rule.is_package != is_package) continue;
    names.push_back(rule.name);
    switches.push_back(rule.enabled ? 1 : 0);
  }
  const Handle name_array = self.Keep(MakePlatformStringArray(self, names));
  if (!name_array) return false;
  const Handle switch_array = self.Keep(NewArray(self, Kind::kBoolean, static_cast<int32_t>(switches.size())));
  if (!switch_array) return false;
  heap::WriteElements(self, Kind::kBoolean, *switch_array, 0, switches.size(), switches.data());
  WriteField(self, directives, names_field, name_array);
  WriteField(self, directives, switches_field, switch_array);
  return true;
}

}  // namespace

bool AssertionsEnabled(const VmSettings& settings, std::string_view class_name, bool is_system_class) {
  if (const auto enabled = LastRuleFor(settings, class_name, false)) return *enabled;
  // The unnamed package is not the parent of the others.
  std::string_view package = Parent(class_name);
  do {
    if (const auto enabled = LastRuleFor(settings, package, true)) return *enabled;
    package = Parent(package);
  } while (!package.empty());
  return is_system_class ? settings.system_assertions : settings.user_assertions;
}

Ref NewAssertionDirectives(Thread& self) {
  const HandleScope scope(self);
  const Handle directives = self.Keep(directives_class.Allocate(self));
  if (!directives || !CopyRules(self, directives, false, class_names, class_switches) ||
      !CopyRules(self, directives, true, package_names, package_switches)) {
    return {};
  }
  WriteField(self, directives, default_switch, Settings().user_assertions);
  return *directives;
}

}  // namespace heddle
