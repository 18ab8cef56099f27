#pragma once

#include <atomic>
#include <cstdint>

#include "src/object/klass.h"
#include "src/object/ref.h"

namespace heddle::compiler {

// Something that compiled code takes for granted without checking it.
struct Dependency {
  enum class On : uint8_t { kNotOverridden, kOneConcreteSubtype, kCallSiteTarget };

  On on;
  Klass* klass = nullptr;  // Linking a subtype of it may break the assumption.
  Method* method = nullptr;
  Handle call_site = {};
  Handle target = {};
};

}  // namespace heddle::compiler
