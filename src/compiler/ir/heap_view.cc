#include "src/compiler/ir/heap_view.h"

#include <algorithm>
#include <string_view>

#include "src/compiler/ir/facts.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boxing.h"
#include "src/runtime/class_loading.h"

namespace heddle::compiler {
namespace {

// The JDK does not write the final fields of these packages by reflection, and their modules are closed to it.
constexpr std::string_view kTrustedPackages[] = {
    "java/lang",
    "java/lang/invoke",
    "java/lang/reflect",
    "sun/invoke",
    "jdk/internal/reflect",
    "jdk/internal/foreign",
    "jdk/internal/foreign/layout",
    "jdk/internal/vm/vector",
};

bool IsInTrustedPackage(const Klass& klass) {
  const std::string_view name = klass.name->view();
  if (!klass.loader->is_boot()) return false;
  return std::ranges::contains(kTrustedPackages, PackageOf(name)) ||
         (name.starts_with("java/util/concurrent/atomic/") && name.contains("FieldUpdater"));
}

bool IsCallSiteTarget(const Field& field) {
  return field.holder == known_classes.call_site && !field.is_static() &&
         field.offset == known_offsets.call_site_target;
}

bool IsDefault(const Node* constant) { return constant->type == Type::kRef ? constant->is_null() : constant->imm == 0; }

void MarkStable(const Node* constant, int dimensions) {
  if (constant->type != Type::kRef || constant->is_null()) return;
  constant->object->stable_dimensions = std::max(constant->object->stable_dimensions, dimensions);
}

Klass* FindLoadedType(const Klass& context, std::string_view descriptor) {
  if (descriptor.front() == '[') {
    const Klass* component = FindLoadedType(context, descriptor.substr(1));
    return component == nullptr ? nullptr : component->array_class.load(std::memory_order_acquire);
  }
  if (descriptor.front() != 'L') return known_classes.primitive(KindOf(descriptor.front()));
  const std::string_view name = ClassNameOf(descriptor);
  if (name == "java/lang/Object") return known_classes.object;
  const Symbol* symbol = Symbol::Intern(name);
  return FindLoadedClass(name.starts_with("java/") ? Loader::Boot() : *context.loader, symbol);
}

}  // namespace

bool IsImmutable(const Field& field) {
  if (!field.is_final() || IsCallSiteTarget(field)) return false;
  // System.setOut and its like write these through JNI.
  if (field.is_static()) return field.holder != known_classes.system;
  // MethodHandle.updateForm writes this one.
  if (field.holder == known_classes.method_handle && field.offset == known_offsets.handle_form) return true;
  return field.is_trusted_final() || (field.holder != known_classes.mirror && IsInTrustedPackage(*field.holder)) ||
         (field.holder == known_classes.mirror && field.offset != known_offsets.mirror_module);
}

const Field* FieldAtOffset(const Klass& klass, int64_t offset, bool is_static) {
  for (const Field& field : klass.fields) {
    if (field.offset == offset && field.is_static() == is_static) return &field;
  }
  return is_static || klass.super == nullptr ? nullptr : FieldAtOffset(*klass.super, offset, false);
}

RefType DeclaredType(const Klass& context, std::string_view descriptor) {
  return KindOf(descriptor.front()) == Kind::kReference ? DeclaredType(FindLoadedType(context, descriptor)) : RefType();
}

Node* HeapView::Intern(Ref object) {
  if (!object) return graph_.Null();
  Klass* klass = KlassOf(object);
  for (Node* known : objects_) {
    if (known->ref_type.klass == klass && *known->object->handle == object) return known;
  }
  Node* node = objects_.emplace_back(graph_.NewNode(Op::kConstant, Type::kRef));
  node->ref_type = {klass, true, true};
  node->object = New<ObjectConstant>();
  node->object->handle = self_.Keep(object);
  if (klass->is_array()) node->object->length = LengthOf(object);
  if (klass == known_classes.mirror) node->object->mirrored = KlassOfMirror(object);
  return node;
}

Node* HeapView::Constant(Handle root) {
  const ScopedRunning running(self_);
  return Intern(*root);
}

Node* HeapView::Read(const Node* holder, uint32_t offset, Kind kind) {
  const ScopedRunning running(self_);
  const Slot value = heap::LoadKind(self_, kind, *holder->object->handle, offset, AccessMode::kAcquire);
  if (kind == Kind::kReference) return Intern(FromSlot<Ref>(value));
  return graph_.Constant(TypeOf(kind), static_cast<int64_t>(value));
}

Node* HeapView::Unboxed(const Node* box) {
  const ScopedRunning running(self_);
  const auto [kind, value] = Unbox(self_, *box->object->handle);
  return graph_.Constant(TypeOf(kind), static_cast<int64_t>(value));
}

Node* HeapView::FoldLoad(const Node& load) {
  const Node* holder = load.input(0);
  if (holder->is_null() || !load.input(1)->IsInteger(0)) return nullptr;
  if (load.field != nullptr) return FoldField(holder, *load.field);
  const Klass& klass = *holder->ref_type.klass;
  const int dimensions = holder->object->stable_dimensions;
  if (dimensions == 0 || !klass.is_array() || ElementAliases(klass.element_kind) != ElementAliases(load.kind)) {
    return nullptr;
  }
  const int64_t from_first = load.imm - static_cast<int64_t>(ElementOffset(load.kind, 0));
  const int bytes = InfoOf(load.kind).bytes;
  if (from_first < 0 || from_first % bytes != 0 || from_first / bytes >= holder->object->length) return nullptr;
  Node* value = Read(holder, load.imm, load.kind);
  MarkStable(value, dimensions - 1);
  return IsDefault(value) ? nullptr : value;
}

Node* HeapView::FoldField(const Node* holder, const Field& field) {
  if (field.is_static() ? holder->object->mirrored != field.holder || !field.holder->is_initialized()
                        : !holder->ref_type.klass->IsSubtypeOf(*field.holder)) {
    return nullptr;
  }
  const bool is_target = IsCallSiteTarget(field);
  if (!is_target && !field.is_stable() && !IsImmutable(field)) return nullptr;
  Node* value = Read(holder, field.offset, field.kind);
  if (IsDefault(value) && !IsImmutable(field)) return nullptr;
  if (field.is_stable()) MarkStable(value, static_cast<int>(field.descriptor->view().find_first_not_of('[')));
  if (is_target) {
    dependencies_.push_back(
        {.on = Dependency::On::kCallSiteTarget, .call_site = holder->object->handle, .target = value->object->handle});
  }
  return value;
}

bool HeapView::AssumeNotOverridden(Method& method) {
  if (method.holder->is_interface() || method.is_abstract() || method.is_overridden.load()) return false;
  if (!std::ranges::contains(dependencies_, &method, &Dependency::method)) {
    dependencies_.push_back({.on = Dependency::On::kNotOverridden, .klass = method.holder, .method = &method});
  }
  return true;
}

Klass* HeapView::AssumeOneConcreteSubtype(Klass& klass) {
  const ScopedRunning running(self_);
  Klass* only = klass.is_array() || klass.concrete_subtypes.load() != 1 ? nullptr : klass.first_concrete_subtype.load();
  if (only == nullptr) return nullptr;
  KeepLoaded(*only);
  dependencies_.push_back({.on = Dependency::On::kOneConcreteSubtype, .klass = &klass});
  return only;
}

profile::Types HeapView::TypesAt(const Method& method, int bci) {
  const ScopedRunning running(self_);
  const profile::Types seen = profile::TypesAt(method, bci);
  for (const Klass* klass : seen.classes) {
    if (klass != nullptr) KeepLoaded(*klass);
  }
  return seen;
}

void HeapView::KeepLoaded(const Klass& klass) {
  if (!klass.group->can_unload()) return;
  const Ref owner = *klass.group->owner();
  if (std::ranges::contains(kept_classes_, owner, &Handle::get)) return;
  heap::KeepAlive(self_, owner);
  kept_classes_.push_back(self_.Keep(owner));
}

}  // namespace heddle::compiler
