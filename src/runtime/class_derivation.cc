#include "src/runtime/class_derivation.h"

#include <algorithm>
#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/classfile/parser.h"
#include "src/runtime/access_control.h"
#include "src/runtime/class_builder.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/mirrors.h"
#include "src/runtime/modules.h"
#include "src/runtime/resolution.h"
#include "src/runtime/vm_settings.h"
#include "src/runtime/vtable.h"

namespace heddle {
namespace {

constexpr const char* kIncompatible = "java/lang/IncompatibleClassChangeError";

// Marks a class whose supertypes this Java thread is loading, to catch one that is its own ancestor.
class LoadingSupertypes {
 public:
  LoadingSupertypes(Thread& self, const Loader& loader, const Symbol* name) : key_{&self.java(), &loader, name} {
    Table& table = TheTable();
    MutexLock lock(table.mutex);
    is_circular_ = std::ranges::contains(table.keys, key_);
    table.keys.push_back(key_);
  }
  ~LoadingSupertypes() {
    Table& table = TheTable();
    MutexLock lock(table.mutex);
    table.keys.erase(std::ranges::find(table.keys, key_));
  }
  LoadingSupertypes(const LoadingSupertypes&) = delete;
  LoadingSupertypes& operator=(const LoadingSupertypes&) = delete;

  bool is_circular() const { return is_circular_; }

 private:
  struct Key {
    const JavaThread* thread;
    const Loader* loader;
    const Symbol* name;
    bool operator==(const Key&) const = default;
  };
  struct Table {
    Mutex mutex;
    std::vector<Key> keys HEDDLE_GUARDED_BY(mutex);
  };

  static Table& TheTable() {
    static Immortal<Table> table;
    return *table;
  }

  Key key_;
  bool is_circular_ = false;
};

bool LoadSupertypes(Thread& self, ClassParts& parts) {
  const ClassFile& file = *parts.file;
  const LoadingSupertypes mark(self, *parts.loader, parts.is_hidden ? nullptr : parts.name);
  if (mark.is_circular() && !parts.is_hidden) {
    ThrowMessage(self, "java/lang/ClassCircularityError", parts.name->view());
    return false;
  }
  parts.interfaces = parts.group->arena().NewArray<Klass*>(file.interfaces.size());
  for (size_t i = 0; i < file.interfaces.size(); ++i) {
    parts.interfaces[i] = LoadClass(self, *parts.loader, file.constants.Text(file.interfaces[i]));
    if (parts.interfaces[i] == nullptr) return false;
  }
  if (file.super_index == 0) return true;
  parts.super = LoadClass(self, *parts.loader, file.constants.Text(file.super_index));
  return parts.super != nullptr;
}

bool Permits(const Klass& sealed, const ClassParts& parts) {
  const bool is_public = (parts.file->access_flags & kAccPublic) != 0;
  if (parts.is_hidden || &ModuleOf(sealed) != parts.package->module) return false;
  if (!is_public && sealed.package != parts.package) return false;
  return std::ranges::any_of(sealed.file->permitted_subclasses,
                             [&](uint16_t index) { return sealed.constants().Text(index) == parts.name->view(); });
}

// `role` is "class" or "interface".
bool CheckSupertype(Thread& self, const ClassParts& parts, const Klass& super, std::string_view role) {
  const auto name = [&] { return DottedName(parts.name->view()); };
  if (super.is_interface() != (role == "interface")) {
    super.is_interface()
        ? Throw(self, kIncompatible, "class {} has interface {} as super class", name(), super.JavaName())
        : Throw(self, kIncompatible, "class {} can not implement {}, because it is not an interface ({})", name(),
                super.JavaName(), DescribeOrigin(self, super));
  } else if (super.is_final()) {
    Throw(self, kIncompatible, "class {} cannot inherit from final class {}", name(), super.JavaName());
  } else if (super.file->is_sealed && !Permits(super, parts)) {
    Throw(self, kIncompatible, "class {} cannot {} sealed {} {}", name(),
          super.is_interface() ? "implement" : "inherit from", role, super.JavaName());
  } else if (!CanAccessClass(*parts.package, super)) {
    Throw(self, "java/lang/IllegalAccessError", "class {} cannot access its super{} {} ({})", name(), role,
          super.JavaName(), DescribeOrigin(self, super));
  }
  return !self.has_exception();
}

bool CheckSupertypes(Thread& self, const ClassParts& parts) {
  return (parts.super == nullptr || CheckSupertype(self, parts, *parts.super, "class")) &&
         std::ranges::all_of(parts.interfaces, [&](const Klass* interface) {
           return CheckSupertype(self, parts, *interface, "interface");
         });
}

bool CheckFinalMethods(Thread& self, const Klass& klass) {
  if (klass.super == nullptr) return true;
  for (const Method& method : klass.methods) {
    if (const Method* old = FindOverriddenFinal(*klass.super, *klass.package, method)) {
      Throw(self, kIncompatible, "class {} overrides final method {}", klass.JavaName(), old->QualifiedName());
      return false;
    }
  }
  return true;
}

bool CheckName(Thread& self, const Loader& loader, const ClassDefinition& definition, std::string_view actual) {
  if (!definition.is_hidden && !definition.name.empty() && definition.name != actual) {
    Throw(self, "java/lang/NoClassDefFoundError", "{} (wrong name: {})", definition.name, actual);
  } else if (actual.starts_with("java/") && !loader.is_privileged()) {
    Throw(self, "java/lang/SecurityException", "Prohibited package name: {}", DottedName(PackageOf(actual)));
  }
  return !self.has_exception();
}

}  // namespace

Klass* DeriveClass(Thread& self, Loader& loader, ClassGroup& group, const ClassDefinition& definition, bool trusted) {
  const ParseOptions options{.expected_name = definition.name,
                             .privileged = definition.is_privileged || loader.is_privileged(),
                             .trusted = trusted,
                             .preview_enabled = Settings().preview_enabled};
  const ParseResult parsed = ParseClassFile(definition.bytes, options, group.arena());
  if (parsed.file == nullptr) {
    ThrowMessage(self, parsed.error_class, parsed.message);
    return nullptr;
  }
  const std::string_view name =
      definition.is_hidden && !definition.name.empty() ? definition.name : parsed.file->name();
  if (!CheckName(self, loader, definition, name)) return nullptr;

  ClassParts parts{.file = parsed.file,
                   .loader = &loader,
                   .group = &group,
                   .package = &PackageForClass(loader, name),
                   .name = Symbol::Intern(name),
                   .interfaces = {},
                   .is_hidden = definition.is_hidden};
  if (!LoadSupertypes(self, parts) || (!trusted && !CheckSupertypes(self, parts))) return nullptr;
  Klass* klass = BuildClass(parts);
  if (klass == nullptr) {
    ThrowOutOfMemory(self, "Compressed class space");
    return nullptr;
  }
  if (!trusted && !CheckFinalMethods(self, *klass)) return nullptr;
  if (definition.is_hidden) {
    klass->nest_host = definition.nest_host == nullptr ? klass : NestHostOf(self, *definition.nest_host);
    if (self.has_exception()) return nullptr;
  }
  if (!CreateMirror(self, *klass, definition.protection_domain, definition.class_data)) return nullptr;
  if (&group != &loader) group.Publish(klass->mirror());
  if (definition.is_hidden) group.DependOn(*klass->nest_host.load()->group);
  return klass;
}

}  // namespace heddle
