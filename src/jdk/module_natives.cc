// java.lang.Module and jdk.internal.loader.BootLoader. Java has checked the arguments.
#include <vector>

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader.h"
#include "src/runtime/modules.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

const Symbol* SymbolOrNull(Thread& self, Ref string) { return string ? Symbol::Intern(ToUtf8(self, string)) : nullptr; }

const Symbol* PackageName(Thread& self, Ref dotted) { return Symbol::Intern(SlashedName(ToUtf8(self, dotted))); }

void DefineModuleNative(Thread& self, Handle module, bool is_open, Ref version, Ref location, Ref package_names) {
  std::vector<const Symbol*> packages(package_names ? LengthOf(package_names) : 0);
  for (size_t i = 0; i < packages.size(); ++i)
    packages[i] = PackageName(self, heap::LoadElement<Ref>(self, package_names, i));
  DefineModule(self, {module, SymbolOrNull(self, version), SymbolOrNull(self, location), packages, is_open});
}

// A null `to` stands for all unnamed modules.
void AddReads(Thread& self, Ref from, Ref to) {
  Module& reader = ModuleFor(self, from);
  if (to) {
    reader.reads.Add(ModuleFor(self, to), reader.loader->arena());
  } else {
    reader.reads_all_unnamed = true;
  }
}

// Null if there is nothing to export, or if it throws.
Package* PackageToExport(Thread& self, Ref from, Ref name) {
  const Module& module = ModuleFor(self, from);
  if (!module.is_named()) return nullptr;
  Package* package = module.loader->FindPackage(PackageName(self, name));
  if (package != nullptr && package->module == &module) return package;
  Throw(self, "java/lang/IllegalArgumentException", "Package {} not found in from_module {}", ToUtf8(self, name),
        module.name->view());
  return nullptr;
}

void AddExports(Thread& self, Ref from, Ref name, Ref to) {
  if (Package* package = PackageToExport(self, from, name)) {
    package->exported_to.Add(ModuleFor(self, to), package->module->loader->arena());
  }
}

template <std::atomic<bool> Package::* audience>
void AddWideExports(Thread& self, Ref from, Ref name) {
  if (Package* package = PackageToExport(self, from, name)) package->*audience = true;
}

void SetBootUnnamedModule(Thread& /*self*/, Ref module) { Loader::Boot().unnamed_module().object.set(module); }

Ref SystemPackageLocation(Thread& self, Ref name) {
  const Package* package = Loader::Boot().FindPackage(PackageName(self, name));
  const Symbol* location = package == nullptr ? nullptr : package->boot_location.load();
  return location == nullptr ? Ref() : NewString(self, location->view());
}

Ref SystemPackageNames(Thread& self) {
  std::vector<const Symbol*> names;
  Loader::Boot().ForEachPackage([&](const Package& package) {
    if (package.boot_location != nullptr) names.push_back(package.name);
  });
  Klass* string_array = ArrayClassOf(self, *known_classes.string);
  if (string_array == nullptr) return {};
  const Handle array = self.Keep(NewArray(self, *string_array, static_cast<int32_t>(names.size())));
  for (size_t i = 0; i < names.size() && !self.has_exception(); ++i) {
    const Ref name = NewString(self, names[i]->view());
    heap::StoreElement<Ref>(self, *array, i, name);
  }
  return *array;
}

const BuiltinTable kModule("java/lang/Module",
                           {
                               Bind<DefineModuleNative>("defineModule0"),
                               Bind<AddReads>("addReads0"),
                               Bind<AddExports>("addExports0"),
                               Bind<AddWideExports<&Package::exported_to_all>>("addExportsToAll0"),
                               Bind<AddWideExports<&Package::exported_to_unnamed>>("addExportsToAllUnnamed0"),
                           });

const BuiltinTable kBootLoader("jdk/internal/loader/BootLoader",
                               {
                                   Bind<SetBootUnnamedModule>("setBootLoaderUnnamedModule0"),
                                   Bind<SystemPackageLocation>("getSystemPackageLocation"),
                                   Bind<SystemPackageNames>("getSystemPackageNames"),
                               });

}  // namespace
}  // namespace heddle
