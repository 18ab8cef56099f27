// Modules and packages, as far as the VM needs them to check access from bytecode.
#pragma once

#include <atomic>
#include <string>

#include "src/classfile/symbol.h"
#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// A set of modules that only grows. Reading it takes no lock.
struct ModuleSet {
  struct Node {
    const struct Module* module;
    const Node* next;
  };
  std::atomic<const Node*> first = nullptr;
};

struct Module {
  bool is_named() const { return name != nullptr; }

  Loader* loader = nullptr;
  Handle object;                    // Holds null until Java has made the Module.
  const Symbol* name = nullptr;     // Null if it is unnamed.
  const Symbol* version = nullptr;  // May be null, as may the location.
  const Symbol* location = nullptr;
  bool is_open = false;
  std::atomic<bool> reads_all_unnamed = false;
  ModuleSet reads;
};

// A run-time package: a name and a defining loader.
struct Package {
  const Symbol* name = nullptr;
  Module* module = nullptr;
  std::atomic<bool> exported_to_all = false;
  std::atomic<bool> exported_to_unnamed = false;
  ModuleSet exported_to;
  std::atomic<const Symbol*> boot_location = nullptr;  // Set when the boot loader defines its first class.
};

inline Module& ModuleOf(const Klass& klass) { return *klass.package->module; }

Module& JavaBase();
// The VM's side of a java.lang.Module. Reaches no safepoint.
Module& ModuleFor(Thread& self, Ref module_object);

// "java.lang.String is in module java.base of loader 'bootstrap'", for the messages of errors.
std::string DescribeOrigin(Thread& self, const Klass& klass);
// The same for two classes, joined as HotSpot joins them.
std::string DescribeOrigins(Thread& self, const Klass& first, const Klass& second);

}  // namespace heddle
