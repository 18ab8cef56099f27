#include "src/runtime/class_loading.h"

#include <cstdio>
#include <memory>
#include <optional>
#include <tuple>

#include "src/base/flags.h"
#include "src/gc/access.h"
#include "src/object/class_space.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_class_path.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_builder.h"
#include "src/runtime/class_derivation.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader_constraints.h"
#include "src/runtime/metadata_limit.h"
#include "src/runtime/mirrors.h"
#include "src/runtime/modules.h"
#include "src/runtime/strings.h"
#include "src/threads/monitors.h"

namespace heddle {
namespace {

constinit BootMethod load_class("java/lang/ClassLoader", "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
constinit BootMethod add_class("java/lang/ClassLoader", "addClass", "(Ljava/lang/Class;)V");
constinit BootClass class_not_found("java/lang/ClassNotFoundException");

void LogLoad(const Klass& klass, std::string_view source) {
  if (!flags::TraceClassLoading) return;
  fmt::println("[class,load] {} source: {}", klass.JavaName(), source.empty() ? "__JVM_DefineClass__" : source);
  std::fflush(stdout);
}

Klass* RecordOrThrow(Thread& self, Loader& loader, Klass& klass) {
  if (Klass* recorded = RecordClass(loader, klass)) return recorded;
  Throw(self, "java/lang/LinkageError",
        "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was previously "
        "loaded by a loader that it shares a method or a field with.",
        loader.Describe(self), klass.Category(), klass.JavaName(), klass.Category());
  return nullptr;
}

// It takes no lock. If two threads race, each derives a class and the first to record its own wins.
Klass* LoadBootClass(Thread& self, const Symbol* name) {
  const BootClassBytes found = FindBootClassBytes(name->view());
  if (found.bytes.empty()) return nullptr;
  ClassDefinition definition;
  definition.bytes = found.bytes;
  definition.name = name->view();
  Klass* klass = DeriveClass(self, Loader::Boot(), Loader::Boot(), definition, found.from_image);
  if (klass == nullptr) return nullptr;
  klass->package->boot_location = found.location;
  Klass* recorded = RecordOrThrow(self, Loader::Boot(), *klass);
  if (recorded == klass) LogLoad(*klass, found.location->view());
  return recorded;
}

Klass* AskLoader(Thread& self, Loader& loader, const Symbol* name) {
  HandleScope scope(self);
  Method& method = load_class.Get(self);
  const Handle dotted_name = self.Keep(NewString(self, DottedName(name->view())));
  if (!dotted_name) return nullptr;
  std::optional<MonitorLocker> lock;
  if (!heap::Load<Ref>(self, *loader.object(), known_offsets.loader_lock_map)) {
    lock.emplace(self, loader.object());
    if (Klass* raced = loader.Find(name)) return raced;
  }
  const Ref mirror = CallVirtual<Ref>(self, method, loader.object(), dotted_name);
  if (!mirror || KlassOfMirror(mirror)->name != name) return nullptr;
  return RecordOrThrow(self, loader, *KlassOfMirror(mirror));
}

// Calls `find_element` with the name of the array's innermost class, unless that is a primitive.
template <typename FindElement, typename ArrayOf>
Klass* FindArrayClass(std::string_view name, FindElement find_element, ArrayOf array_of) {
  if (!IsValidFieldDescriptor(name)) return nullptr;
  const size_t dimensions = name.find_first_not_of('[');
  const Kind kind = KindOf(name[dimensions]);
  Klass* klass = kind == Kind::kReference ? find_element(Symbol::Intern(ClassNameOf(name.substr(dimensions))))
                                          : known_classes.primitive(kind);
  for (size_t i = 0; i < dimensions && klass != nullptr; ++i) klass = array_of(*klass);
  return klass;
}

}  // namespace

Klass* LoadClassOrNull(Thread& self, Loader& loader, const Symbol* name) {
  InvalidateRefs();
  if (name->view().starts_with('[')) {
    return FindArrayClass(
        name->view(), [&](const Symbol* element) { return LoadClassOrNull(self, loader, element); },
        [&](Klass& component) { return ArrayClassOf(self, component); });
  }
  if (Klass* loaded = loader.Find(name)) return loaded;
  return loader.is_boot() ? LoadBootClass(self, name) : AskLoader(self, loader, name);
}

Klass* LoadClass(Thread& self, Loader& loader, const Symbol* name) {
  if (Klass* klass = LoadClassOrNull(self, loader, name)) return klass;
  if (self.has_exception()) {
    const Klass& not_found = class_not_found.Get(self);
    if (!IsInstance(self.pending_exception.get(), not_found)) return nullptr;
    HandleScope scope(self);
    ThrowWithCause(self, "java/lang/NoClassDefFoundError", name->view(), self.Keep(self.TakeException()));
  } else {
    ThrowMessage(self, "java/lang/NoClassDefFoundError", name->view());
  }
  return nullptr;
}

Klass* LoadClass(Thread& self, Loader& loader, std::string_view name) {
  return LoadClass(self, loader, Symbol::Intern(name));
}

Klass* LoadType(Thread& self, Loader& loader, std::string_view descriptor) {
  const Kind kind = KindOf(descriptor.front());
  return kind == Kind::kReference ? LoadClass(self, loader, ClassNameOf(descriptor)) : known_classes.primitive(kind);
}

Klass* FindLoadedClass(Loader& loader, const Symbol* name) {
  if (!name->view().starts_with('[')) return loader.Find(name);
  return FindArrayClass(
      name->view(), [&](const Symbol* element) { return loader.Find(element); },
      [](Klass& component) { return component.array_class.load(); });
}

Klass* ArrayClassOf(Thread& self, Klass& component) {
  InvalidateRefs();
  if (Klass* existing = component.array_class.load(std::memory_order_acquire)) return existing;
  if (Klass* parent = DisplayParentOf(component); parent != nullptr && ArrayClassOf(self, *parent) == nullptr) {
    return nullptr;
  }
  for (const uint32_t* id = component.secondary_ids; *id != 0; ++id) {
    if (*id != component.id() && ArrayClassOf(self, KlassWithId(*id)) == nullptr) return nullptr;
  }
  Klass* array = BuildArrayClass(component);
  if (array == nullptr) ThrowOutOfMemory(self, "Compressed class space");
  if (array == nullptr || !CreateMirror(self, *array)) return nullptr;
  Klass* raced = nullptr;
  return component.array_class.compare_exchange_strong(raced, array) ? array : raced;
}

Klass* DefineClass(Thread& self, Loader& loader, const ClassDefinition& definition) {
  if (!MakeRoomForClass(self, definition.bytes.size())) return nullptr;
  std::unique_ptr<ClassGroup> own_group;
  if (definition.is_weak && flags::ClassUnloading)
    own_group = std::make_unique<ClassGroup>(ClassGroup::Lifetime::kOfOwner);
  ClassGroup& group = own_group != nullptr ? *own_group : loader;
  ClassDefinition owned = definition;
  owned.bytes = group.arena().Copy(definition.bytes);
  Klass* klass = DeriveClass(self, loader, group, owned, false);
  if (klass == nullptr) return nullptr;
  std::ignore = own_group.release();  // It is the collector's now.
  self.Keep(klass->mirror());
  if (!klass->is_hidden) {
    const Klass* recorded = RecordOrThrow(self, loader, *klass);
    if (recorded == nullptr) return nullptr;
    if (recorded != klass) {
      Throw(self, "java/lang/LinkageError", "loader {} attempted duplicate {} definition for {}. ({})",
            loader.Describe(self), klass->Category(), klass->JavaName(), DescribeOrigin(self, *recorded));
      return nullptr;
    }
    if (!loader.is_boot()) add_class.Call(self, loader.object(), klass->mirror_root);
  }
  LogLoad(*klass, definition.source);
  return self.has_exception() ? nullptr : klass;
}

}  // namespace heddle
