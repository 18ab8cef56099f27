#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "src/base/arena.h"
#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/classfile/symbol.h"
#include "src/object/klass.h"
#include "src/object/roots.h"
#include "src/threads/thread.h"

namespace heddle {

struct Module;

// The VM's side of a class loader: its dictionary, and the arena and roots that hold all of its classes' metadata.
// Every function is thread-safe and reaches no safepoint.
class Loader : public NativeObject {
 public:
  static Loader& Boot();
  // The loader of a java.lang.ClassLoader; for null, the boot loader.
  static Loader& Of(Thread& self, Ref class_loader);

  bool is_boot() const { return object_.slot() == nullptr; }
  // The boot or the platform loader.
  bool is_privileged() const { return is_privileged_; }
  Handle object() const { return object_; }
  Arena& arena() { return arena_; }
  RootTable& roots() { return roots_; }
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
  Loader();
  friend class LoaderRegistry;

  Arena arena_{Arena::Sharing::kThreadSafe};
  RootTable roots_;
  Handle object_;
  Module* unnamed_module_ = nullptr;
  bool is_privileged_ = true;
  Mutex mutex_;
  std::unordered_map<const Symbol*, Klass*> classes_ HEDDLE_GUARDED_BY(mutex_);
  std::unordered_map<const Symbol*, Package*> packages_ HEDDLE_GUARDED_BY(mutex_);
};

}  // namespace heddle
