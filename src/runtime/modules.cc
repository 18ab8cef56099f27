#include "src/runtime/modules.h"

#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader.h"
#include "src/runtime/mirrors.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constinit std::atomic<uint64_t> module_count = 0;

Module& NewModule(Loader& loader, const Symbol* name) { return *loader.arena().New<Module>(loader, name); }

// HotSpot's messages leave out the versions of the JDK's own modules.
bool ShowsVersion(const Module& module) {
  return module.version != nullptr && !(module.location != nullptr && module.location->view().starts_with("jrt:/"));
}

std::string DescribeModule(Thread& self, const Klass& klass) {
  const Module& module = ModuleOf(klass);
  const std::string loader = klass.loader->Describe(self);
  if (!module.is_named()) return Format("unnamed module of loader {}", loader);
  return Format("module {}{}{} of loader {}", module.name->view(), ShowsVersion(module) ? "@" : "",
                ShowsVersion(module) ? module.version->view() : "", loader);
}

}  // namespace

Module::Module(Loader& defining_loader, const Symbol* module_name)
    : id(++module_count), loader(&defining_loader), object(loader->roots().Add(Ref())), name(module_name) {}

bool ModuleSet::Contains(const Module& module) const {
  for (const Node* node = first_.load(std::memory_order_acquire); node != nullptr; node = node->next) {
    if (node->module_id == module.id) return true;
  }
  return false;
}

void ModuleSet::Add(const Module& module, Arena& arena) {
  if (Contains(module)) return;
  Node* node = arena.New<Node>(module.id, first_.load(std::memory_order_relaxed));
  while (!first_.compare_exchange_weak(node->next, node)) {
  }
}

Module& JavaBase() {
  static Module& module = NewModule(Loader::Boot(), Symbol::Intern("java.base"));
  return module;
}

bool IsJavaBaseDefined() { return static_cast<bool>(JavaBase().object); }

Module& ModuleFor(Thread& self, Ref module_object) {
  if (auto* named = heap::LoadPointer<Module>(self, module_object, known_offsets.module_data)) return *named;
  return Loader::Of(self, heap::Load<Ref>(self, module_object, known_offsets.module_loader)).unnamed_module();
}

Package& PackageForClass(Loader& loader, std::string_view class_name) {
  Module& if_new = loader.is_boot() && !IsJavaBaseDefined() ? JavaBase() : loader.unnamed_module();
  return loader.PackageNamed(Symbol::Intern(PackageOf(class_name)), if_new);
}

bool Reads(const Module& from, const Module& to) {
  return &from == &to || !from.is_named() || &to == &JavaBase() || (!to.is_named() && from.reads_all_unnamed) ||
         from.reads.Contains(to);
}

bool IsExportedTo(const Package& package, const Module& to) {
  const Module& owner = *package.module;
  return &owner == &to || !owner.is_named() || owner.is_open || package.exported_to_all ||
         (!to.is_named() && package.exported_to_unnamed) || package.exported_to.Contains(to);
}

void DefineModule(Thread& self, const ModuleDefinition& definition) {
  const Ref object = *definition.object;
  const Symbol* name = Symbol::Intern(ToUtf8(self, heap::Load<Ref>(self, object, known_offsets.module_name)));
  Loader& loader = Loader::Of(self, heap::Load<Ref>(self, object, known_offsets.module_loader));
  const bool is_java_base = loader.is_boot() && name == JavaBase().name && !IsJavaBaseDefined();
  for (const Symbol* package_name : definition.packages) {
    const Package* taken = is_java_base ? nullptr : loader.FindPackage(package_name);
    if (taken == nullptr) continue;
    const Module& owner = *taken->module;
    Throw(self, "java/lang/IllegalStateException",
          "Package {} for module {} is already in {} defined to the class loader", DottedName(package_name->view()),
          name->view(), owner.is_named() ? Format("another module, {},", owner.name->view()) : "the unnamed module");
    return;
  }

  Module& module = is_java_base ? JavaBase() : NewModule(loader, name);
  module.version = definition.version;
  module.location = definition.location;
  if (definition.is_open) module.is_open = true;
  module.object.set(object);
  for (const Symbol* package_name : definition.packages) loader.PackageNamed(package_name, module);
  heap::StorePointer(self, object, known_offsets.module_data, &module);
  if (is_java_base) GiveEarlyMirrorsTheirModule(self);
}

std::string DescribeOrigin(Thread& self, const Klass& klass) {
  return Format("{} is in {}", klass.JavaName(), DescribeModule(self, klass));
}

std::string DescribeOrigins(Thread& self, const Klass& first, const Klass& second) {
  if (&ModuleOf(first) != &ModuleOf(second)) {
    return Format("{}; {}", DescribeOrigin(self, first), DescribeOrigin(self, second));
  }
  return Format("{} and {} are in {}", first.JavaName(), second.JavaName(), DescribeModule(self, first));
}

}  // namespace heddle
