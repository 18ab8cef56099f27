// Modules and packages, as far as the VM needs them to check access from bytecode.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "src/base/arena.h"
#include "src/classfile/symbol.h"
#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

struct Module;

// A set of modules that only grows. Reading it takes no lock. It may outlive its members.
class ModuleSet {
 public:
  bool Contains(const Module& module) const;
  void Add(const Module& module, Arena& arena);

 private:
  struct Node {
    uint64_t module_id;
    const Node* next;
  };

  std::atomic<const Node*> first_ = nullptr;
};

struct Module {
  explicit Module(Loader& defining_loader, const Symbol* module_name = nullptr);

  bool is_named() const { return name != nullptr; }

  const uint64_t id;  // Never reused.
  Loader* loader;
  Handle object;                    // Holds null until Java has made the Module.
  const Symbol* name;               // Null if it is unnamed.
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
// Until Java defines it, every class is in java.base and no mirror has a module.
bool IsJavaBaseDefined();
// The VM's side of a java.lang.Module. Reaches no safepoint.
Module& ModuleFor(Thread& self, Ref module_object);

// The package of a class that `loader` is about to define.
Package& PackageForClass(Loader& loader, std::string_view class_name);

bool Reads(const Module& from, const Module& to);
bool IsExportedTo(const Package& package, const Module& to);

struct ModuleDefinition {
  Handle object;
  const Symbol* version = nullptr;
  const Symbol* location = nullptr;
  std::span<const Symbol* const> packages;
  bool is_open = false;
};

// Throws IllegalStateException if the loader has one of the packages already.
void DefineModule(Thread& self, const ModuleDefinition& definition);

// "java.lang.String is in module java.base of loader 'bootstrap'", for the messages of errors.
std::string DescribeOrigin(Thread& self, const Klass& klass);
// The same for two classes, joined as HotSpot joins them.
std::string DescribeOrigins(Thread& self, const Klass& first, const Klass& second);

}  // namespace heddle
