#include "src/runtime/loader.h"

#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/modules.h"
#include "src/runtime/strings.h"

namespace heddle {

// Makes loaders, and shows their roots to the collector.
class LoaderRegistry final : public RootProvider {
 public:
  static LoaderRegistry& Get() {
    static Immortal<LoaderRegistry> registry;
    return *registry;
  }

  LoaderRegistry() : boot_(new Loader) { AddRootProvider(*this); }

  Loader& boot() const { return *boot_; }

  Loader& Register(Thread& self, Ref class_loader) {
    MutexLock lock(mutex_);
    if (auto* raced = heap::LoadPointer<Loader>(self, class_loader, known_offsets.loader_data)) return *raced;
    Loader& loader = *others_.emplace_back(new Loader);
    const Klass& type = *KlassOf(class_loader);
    loader.is_privileged_ =
        type.loader->is_boot() && type.name->view() == "jdk/internal/loader/ClassLoaders$PlatformClassLoader";
    loader.object_ = loader.roots_.Add(class_loader);
    loader.unnamed_module_->object.set(heap::Load<Ref>(self, class_loader, known_offsets.loader_unnamed_module));
    heap::StorePointer(self, class_loader, known_offsets.loader_data, &loader);
    return loader;
  }

  void VisitStrongRoots(RootVisitor visitor) override {
    MutexLock lock(mutex_);
    boot_->roots_.Visit(visitor);
    for (Loader* loader : others_) loader->roots_.Visit(visitor);
  }

 private:
  Loader* const boot_;
  Mutex mutex_;
  std::vector<Loader*> others_ HEDDLE_GUARDED_BY(mutex_);
};

Loader::Loader() : unnamed_module_(arena_.New<Module>()) {
  unnamed_module_->loader = this;
  unnamed_module_->object = roots_.Add(Ref());
}

Loader& Loader::Boot() { return LoaderRegistry::Get().boot(); }

Loader& Loader::Of(Thread& self, Ref class_loader) {
  if (!class_loader) return Boot();
  auto* loader = heap::LoadPointer<Loader>(self, class_loader, known_offsets.loader_data);
  return loader != nullptr ? *loader : LoaderRegistry::Get().Register(self, class_loader);
}

std::string Loader::Describe(Thread& self) const {
  if (is_boot()) return "'bootstrap'";
  const Ref name = heap::Load<Ref>(self, *object_, known_offsets.loader_name_and_id);
  return name ? ToUtf8(self, name) : KlassOf(*object_)->JavaName();
}

Klass* Loader::Find(const Symbol* name) {
  MutexLock lock(mutex_);
  const auto found = classes_.find(name);
  return found == classes_.end() ? nullptr : found->second;
}

Klass* Loader::Record(Klass& klass) {
  MutexLock lock(mutex_);
  return classes_.try_emplace(klass.name, &klass).first->second;
}

Package& Loader::PackageNamed(const Symbol* name, Module& if_new) {
  MutexLock lock(mutex_);
  Package*& package = packages_[name];
  if (package == nullptr) {
    package = arena_.New<Package>();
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
