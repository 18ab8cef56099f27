#include "src/object/hierarchy.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/initialization.h"
#include "src/runtime/loader.h"
#include "src/runtime/loader_constraints.h"
#include "src/runtime/member_lookup.h"
#include "src/threads/vm_lock.h"

namespace heddle {
namespace {

// Held until the code that a new class makes wrong is gone, so that no thread can make an instance sooner.
constinit VmLock hierarchy_lock;

// JVMS 5.4.2: a method and the one that is selected for it must agree on their types.
bool ConstrainOverrides(Thread& self, const Klass& klass) {
  if (klass.loader->is_boot() || klass.is_interface()) return true;
  const auto constrain = [&](const Method& declared, const Method& selected) {
    Loader& first = *declared.holder->loader;
    Loader& second = *selected.holder->loader;
    if (self.has_exception()) return;
    if (const Symbol* disputed = ConstrainLoaders(declared.descriptor->view(), first, second)) {
      Throw(
          self, "java/lang/LinkageError",
          "loader constraint violation for class {}: when selecting overriding method '{}' the class loader {} of the "
          "selected method's type and the class loader {} for its super type {} have different Class objects for the "
          "type {} used in the signature",
          klass.JavaName(), selected.SourceSignature(), second.Describe(self), first.Describe(self),
          declared.holder->JavaName(), DottedName(disputed->view()));
    }
  };
  ForEachOverride(klass, constrain);
  for (const Klass* interface : klass.all_interfaces) {
    for (const Method& declared : interface->methods) {
      if (declared.is_static() || declared.is_private()) continue;
      const Method* selected = FindInstanceMethodInClasses(klass, declared.name, declared.descriptor);
      if (selected == nullptr) selected = ChooseDefaultMethod(klass, declared.name, declared.descriptor).method;
      if (selected != nullptr) constrain(declared, *selected);
    }
  }
  return !self.has_exception();
}

}  // namespace

bool EnsureLinked(Thread& self, Klass& klass) {
  InvalidateRefs();
  if (klass.is_linked()) return true;
  if (!klass.loader->is_boot() && !CheckNativeStack(self)) return false;
  if (klass.super != nullptr && !EnsureLinked(self, *klass.super)) return false;
  for (Klass* interface : klass.interfaces) {
    if (!EnsureLinked(self, *interface)) return false;
  }
  if (!ConstrainOverrides(self, klass)) return false;

  const VmLocker lock(self, hierarchy_lock);
  if (klass.is_linked()) return true;
  AddToHierarchy(klass);
  if (Compiler* compiler = engine.compiler) compiler->OnClassLinked(self, klass);
  klass.state.store(ClassState::kLinked, std::memory_order_release);
  return true;
}

}  // namespace heddle
