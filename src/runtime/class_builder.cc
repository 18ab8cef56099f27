#include "src/runtime/class_builder.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/object/class_space.h"
#include "src/object/well_known.h"
#include "src/runtime/builtins.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/field_layout.h"
#include "src/runtime/vm_settings.h"
#include "src/runtime/vtable.h"

namespace heddle {
namespace {

struct AddedField {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor = "J";
};

constexpr AddedField kAddedFields[] = {
    {"java/lang/Class", "vm:klass"},
    {"java/lang/ClassLoader", "vm:loader"},
    {"java/lang/Module", "vm:module"},
    {"java/lang/invoke/MemberName", "vm:target"},
    {"java/lang/invoke/ResolvedMethodName", "vm:target"},
    {"jdk/internal/vm/StackChunk", "vm:fiber"},
    {"jdk/internal/vm/StackChunk", "vm:words", "[J"},
    {"jdk/internal/vm/StackChunk", "vm:references", "[Ljava/lang/Object;"},
};

// The boot classes that the collector treats in a way of their own.
struct SpecialClass {
  std::string_view name;
  Shape shape = Shape::kInstance;
  ReferenceStrength strength = ReferenceStrength::kStrong;
  bool owns_classes = false;
};

constexpr SpecialClass kSpecialClasses[] = {
    {"java/lang/Class", Shape::kMirror, ReferenceStrength::kStrong, true},
    {"java/lang/ClassLoader", Shape::kInstance, ReferenceStrength::kStrong, true},
    {"java/lang/ref/Reference", Shape::kReference},
    {"java/lang/ref/SoftReference", Shape::kReference, ReferenceStrength::kSoft},
    {"java/lang/ref/WeakReference", Shape::kReference, ReferenceStrength::kWeak},
    {"java/lang/ref/FinalReference", Shape::kReference, ReferenceStrength::kFinal},
    {"java/lang/ref/PhantomReference", Shape::kReference, ReferenceStrength::kPhantom},
};

constexpr FieldInfo kAddedFieldInfo{
    {.access_flags = kAccPrivate | kAccTransient | kAccSynthetic, .annotations = {}, .type_annotations = {}}};

SpecialClass TraitsOf(const ClassParts& parts) {
  if (parts.loader->is_boot()) {
    const auto* special = std::ranges::find(kSpecialClasses, parts.name->view(), &SpecialClass::name);
    if (special != std::end(kSpecialClasses)) return *special;
  }
  if (parts.super == nullptr) return {};
  return {{}, parts.super->shape, parts.super->strength, parts.super->has_class_roots};
}

void FillField(Field& field, Klass& holder, const FieldInfo& info, std::string_view name, std::string_view descriptor) {
  field.holder = &holder;
  field.info = &info;
  field.name = Symbol::Intern(name);
  field.descriptor = Symbol::Intern(descriptor);
  field.access_flags = info.access_flags;
  field.kind = KindOf(descriptor.front());
}

void AddFields(Klass& klass) {
  const std::string_view boot_name = klass.loader->is_boot() ? klass.name->view() : "";
  const size_t added_count = std::ranges::count(kAddedFields, boot_name, &AddedField::holder);
  const ClassFile& file = *klass.file;
  klass.fields = klass.group->arena().NewArray<Field>(file.fields.size() + added_count);
  for (size_t i = 0; i < file.fields.size(); ++i) {
    const FieldInfo& info = file.fields[i];
    FillField(klass.fields[i], klass, info, file.constants.Utf8(info.name_index),
              file.constants.Utf8(info.descriptor_index));
  }
  size_t next = file.fields.size();
  for (const AddedField& added : kAddedFields) {
    if (added.holder == boot_name)
      FillField(klass.fields[next++], klass, kAddedFieldInfo, added.name, added.descriptor);
  }
}

std::span<Method> MakeMethods(const ClassFile& file, Arena& arena) {
  const std::span<Method> methods = arena.NewArray<Method>(file.methods.size());
  for (size_t i = 0; i < methods.size(); ++i) {
    const MethodInfo& info = file.methods[i];
    FillMethod(methods[i], info, Symbol::Intern(file.constants.Utf8(info.name_index)),
               Symbol::Intern(file.constants.Utf8(info.descriptor_index)));
  }
  return methods;
}

void AdoptMethods(Klass& klass, std::span<Method> methods) {
  static const Symbol* const finalize = Symbol::Intern("finalize");
  klass.methods = methods;
  klass.has_finalizer = klass.super != nullptr && klass.super->has_finalizer;
  // Neighbours get different buckets, and each interface starts at a place of its own.
  uint32_t bucket = klass.name->hash();
  for (Method& method : methods) {
    method.holder = &klass;
    if (method.is_static()) continue;
    if (klass.is_interface()) {
      method.interface_bucket = static_cast<uint8_t>(bucket++ % Klass::kInterfaceBuckets);
      klass.declares_default_methods |= !method.is_abstract();
    } else if (method.name == finalize && method.descriptor->view() == "()V") {
      klass.has_finalizer = Settings().finalization_enabled && method.code().bytecode.size() != 1;
    }
  }
}

void SetInterfaces(Klass& klass, std::span<Klass*> direct) {
  std::vector<Klass*> all;
  const auto add = [&](std::span<Klass* const> interfaces) {
    for (Klass* interface : interfaces) {
      if (!std::ranges::contains(all, interface)) all.push_back(interface);
    }
  };
  add(direct);
  for (const Klass* interface : direct) add(interface->all_interfaces);
  if (klass.super != nullptr) add(klass.super->all_interfaces);
  klass.interfaces = direct;
  klass.all_interfaces = klass.group->arena().Copy(all);
  klass.is_cloneable = std::ranges::contains(all, known_classes.cloneable);
}

std::vector<uint32_t> InterfaceIds(const Klass& klass) {
  std::vector<uint32_t> ids(klass.all_interfaces.size());
  std::ranges::transform(klass.all_interfaces, ids.begin(), &Klass::id);
  return ids;
}

// What array classes and primitive types share: no class file, and nothing to link or initialise.
Klass* NewSyntheticClass(std::string_view name, Klass* super, const Klass& origin) {
  Klass* klass = origin.group->NewKlass(super == nullptr ? 0 : super->vtable_size);
  if (klass == nullptr) return nullptr;
  if (super != nullptr) std::ranges::copy(super->vtable(), klass->vtable().begin());
  klass->name = Symbol::Intern(name);
  klass->super = super;
  klass->loader = origin.loader;
  klass->package = origin.package;
  klass->access_flags = (origin.access_flags & kAccPublic) | kAccAbstract | kAccFinal;
  klass->state = ClassState::kInitialized;
  return klass;
}

}  // namespace

void FillMethod(Method& method, const MethodInfo& info, const Symbol* name, const Symbol* descriptor) {
  method.entry.store(engine.first_entry, std::memory_order_relaxed);
  method.calls_left.store(static_cast<int32_t>(flags::CompileThreshold), std::memory_order_relaxed);
  method.back_edges_left.store(static_cast<int32_t>(flags::BackEdgeThreshold), std::memory_order_relaxed);
  method.info = &info;
  method.name = name;
  method.descriptor = descriptor;
  method.access_flags = info.access_flags;
  method.argument_slots = static_cast<uint16_t>(ParameterSlots(descriptor->view()) + (method.is_static() ? 0 : 1));
  method.result = KindOf(ReturnType(descriptor->view()).front());
}

Klass* BuildClass(const ClassParts& parts) {
  const ClassFile& file = *parts.file;
  Arena& arena = parts.group->arena();
  const bool is_interface = (file.access_flags & kAccInterface) != 0;
  const std::span<Method> methods = MakeMethods(file, arena);
  const std::vector<Method*> vtable = BuildVtable(parts.super, *parts.package, (file.access_flags & kAccFinal) != 0,
                                                  is_interface ? std::span<Method>() : methods);
  Klass* klass = parts.group->NewKlass(vtable.size());
  if (klass == nullptr) return nullptr;
  std::ranges::copy(vtable, klass->vtable().begin());

  const SpecialClass traits = TraitsOf(parts);
  klass->shape = traits.shape;
  klass->strength = traits.strength;
  klass->has_class_roots |= traits.owns_classes;
  klass->file = &file;
  klass->loader = parts.loader;
  klass->package = parts.package;
  klass->super = parts.super;
  klass->access_flags = file.access_flags;
  klass->is_contended = (file.vm_annotations & kContended) != 0;
  klass->is_hidden = parts.is_hidden;
  klass->name = parts.is_hidden ? Symbol::Intern(Format("{}+{:#018x}", parts.name->view(), klass->id())) : parts.name;
  klass->resolved = arena.NewArray<std::atomic<void*>>(file.constants.size());
  klass->resolved[file.this_index].store(klass, std::memory_order_relaxed);

  SetInterfaces(*klass, parts.interfaces);
  SetSupertypes(*klass, parts.super, is_interface, InterfaceIds(*klass), arena);
  AdoptMethods(*klass, methods);
  AddFields(*klass);
  LayOutInstanceFields(*klass, arena);
  if (parts.loader->is_boot()) BindBuiltins(*klass);
  return klass;
}

Klass* DisplayParentOf(const Klass& component) {
  if (!component.is_array()) return component.super;
  const Klass* parent = DisplayParentOf(*component.component);
  return parent == nullptr ? known_classes.object : parent->array_class.load();
}

Klass* BuildArrayClass(Klass& component) {
  Klass* klass = NewSyntheticClass("[" + component.Descriptor(), known_classes.object, component);
  if (klass == nullptr) return nullptr;
  Arena& arena = klass->group->arena();
  klass->shape = component.is_primitive() ? Shape::kPrimitiveArray : Shape::kObjectArray;
  klass->component = &component;
  klass->element_kind = component.kind;
  klass->element_shift = static_cast<uint8_t>(std::countr_zero(InfoOf(component.kind).bytes));
  // Arrays are not linked, so nothing may be assumed about their subtypes.
  klass->has_subtypes = !component.is_primitive();
  klass->concrete_subtypes = 2;
  SetInterfaces(*klass, arena.Copy(std::array{known_classes.cloneable, known_classes.serializable}));

  std::vector<uint32_t> secondary_ids = InterfaceIds(*klass);
  for (const uint32_t* id = component.secondary_ids; *id != 0; ++id) {
    if (*id != component.id()) secondary_ids.push_back(KlassWithId(*id).array_class.load()->id());
  }
  const Klass* parent = DisplayParentOf(component);
  SetSupertypes(*klass, parent == nullptr ? known_classes.object : parent->array_class.load(),
                component.display_index == Klass::kNotInDisplay, secondary_ids, arena);
  return klass;
}

Klass* BuildPrimitiveClass(Kind kind) {
  Klass* klass = NewSyntheticClass(InfoOf(kind).name, nullptr, *known_classes.object);
  if (klass == nullptr) return nullptr;
  klass->shape = Shape::kPrimitive;
  klass->kind = kind;
  SetSupertypes(*klass, nullptr, false, {}, klass->group->arena());
  return klass;
}

}  // namespace heddle
