#include "src/runtime/loader.h"

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/frames/interpreter_roots.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/modules.h"
#include "src/runtime/strings.h"

namespace heddle {

namespace {

constinit Mutex creation_mutex;

class RootMapSweeper final : public UnloadListener {
 public:
  void OnClassFreed(Klass& klass) override {
    for (Method& method : klass.methods) FreeRootMaps(method);
  }
};

constinit RootMapSweeper root_map_sweeper;

}  // namespace

Loader::Loader(Lifetime lifetime, bool is_boot, bool is_privileged)
    : ClassGroup(lifetime),
      unnamed_module_(arena().New<Module>(*this)),
      is_boot_(is_boot),
      is_privileged_(is_privileged) {}

Loader& Loader::Boot() {
  static Loader& boot = []() -> Loader& {
    AddUnloadListener(root_map_sweeper);
    auto* loader = new Loader(Lifetime::kPermanent, true, true);
    loader->Publish(Ref());
    return *loader;
  }();
  return boot;
}

Loader& Loader::Of(Thread& self, Ref class_loader) {
  if (!class_loader) return Boot();
  const auto known = [&] {
    return static_cast<Loader*>(heap::LoadPointer<ClassGroup>(self, class_loader, known_offsets.loader_data));
  };
  if (Loader* loader = known()) return *loader;
  MutexLock lock(creation_mutex);
  if (Loader* raced = known()) return *raced;

  const Klass& type = *KlassOf(class_loader);
  const std::string_view boot_type = type.loader->is_boot() ? type.name->view() : "";
  const bool is_platform = boot_type == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
  const bool is_permanent =
      is_platform || boot_type == "jdk/internal/loader/ClassLoaders$AppClassLoader" || !flags::ClassUnloading;
  auto* loader = new Loader(is_permanent ? Lifetime::kPermanent : Lifetime::kOfOwner, false, is_platform);
  loader->Publish(class_loader);
  loader->unnamed_module_->object.set(heap::Load<Ref>(self, class_loader, known_offsets.loader_unnamed_module));
  heap::StorePointer(self, class_loader, known_offsets.loader_data, static_cast<ClassGroup*>(loader));
  return *loader;
}

std::string Loader::Describe(Thread& self) const {
  if (is_boot()) return "'bootstrap'";
  const Ref name = heap::Load<Ref>(self, *object(), known_offsets.loader_name_and_id);
  return name ? ToUtf8(self, name) : KlassOf(*object())->JavaName();
}

Klass* Loader::Find(const Symbol* name) {
  MutexLock lock(mutex_);
  const auto found = classes_.find(name);
  return found == classes_.end() ? nullptr : found->second;
}

Klass* Loader::Record(Klass& klass) {
  DependOn(*klass.group);
  MutexLock lock(mutex_);
  return classes_.try_emplace(klass.name, &klass).first->second;
}

Package& Loader::PackageNamed(const Symbol* name, Module& if_new) {
  MutexLock lock(mutex_);
  Package*& package = packages_[name];
  if (package == nullptr) {
    package = arena().New<Package>();
    package->name = name;
    package->module = &if_new;
  }
  return *package;
}

Package* Loader::FindPackage(const Symbol* name) {
  MutexLock lock(mutex_);
  const auto found = packages_.find(name);
  return found == packages_.end() ? nullptr : found->second;
}

void Loader::ForEachPackage(FunctionRef<void(Package&)> visitor) {
  MutexLock lock(mutex_);
  for (const auto& [name, package] : packages_) visitor(*package);
}

}  // namespace heddle
