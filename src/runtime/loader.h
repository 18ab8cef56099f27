#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "src/base/arena.h"
#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/classfile/symbol.h"
#include "src/object/class_group.h"
#include "src/object/klass.h"
#include "src/object/roots.h"
#include "src/threads/thread.h"

namespace heddle {

struct Module;

// The VM's side of a class loader: its dictionary, and the group that holds its classes' metadata.
// Every function is thread-safe and reaches no safepoint.
class Loader final : public ClassGroup {
 public:
  static Loader& Boot();
  // The loader of a java.lang.ClassLoader; for null, the boot loader.
  static Loader& Of(Thread& self, Ref class_loader);

  bool is_boot() const { return is_boot_; }
  // The boot or the platform loader.
  bool is_privileged() const { return is_privileged_; }
  Handle object() const { return owner(); }
  Module& unnamed_module() const { return *unnamed_module_; }
  // "'app'", as errors name it.
  std::string Describe(Thread& self) const;

  // A class that this loader has defined or is an initiating loader of; null if there is none.
  Klass* Find(const Symbol* name);
  // Records `klass` unless its name is taken, and returns the class that has the name. For RecordClass only.
  Klass* Record(Klass& klass);

  // A package that is not known yet joins `if_new`.
  Package& PackageNamed(const Symbol* name, Module& if_new);
  Package* FindPackage(const Symbol* name);
  void ForEachPackage(FunctionRef<void(Package&)> visitor);

 private:
  Loader(Lifetime lifetime, bool is_boot, bool is_privileged);

  Module* const unnamed_module_;
  const bool is_boot_;
  const bool is_privileged_;
  Mutex mutex_;
  std::unordered_map<const Symbol*, Klass*> classes_ HEDDLE_GUARDED_BY(mutex_);
  std::unordered_map<const Symbol*, Package*> packages_ HEDDLE_GUARDED_BY(mutex_);
};

}  // namespace heddle
