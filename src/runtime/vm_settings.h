// What the command line chose, beyond the flag table. Fixed before the first Java code runs.
#pragma once

#include <string>
#include <vector>

namespace heddle {

struct SystemProperty {
  std::string key;
  std::string value;
};

// One -ea or -da with an argument, in the order given.
struct AssertionRule {
  std::string name;  // With dots. A package's has no trailing "...", and is empty for the unnamed package.
  bool is_package = false;
  bool enabled = false;
};

struct VmSettings {
  // Null if it is not set.
  const std::string* FindProperty(std::string_view key) const {
    for (const SystemProperty& property : properties) {
      if (property.key == key) return &property.value;
    }
    return nullptr;
  }

  std::string java_home;
  std::vector<SystemProperty> properties;  // All that the VM supplies, each key once.
  std::vector<std::string> arguments;      // As RuntimeMXBean.getInputArguments gives them.
  std::vector<AssertionRule> assertion_rules;
  bool user_assertions = false;
  bool system_assertions = false;
  bool preview_enabled = false;
  bool finalization_enabled = true;
};

VmSettings& Settings();

}  // namespace heddle
