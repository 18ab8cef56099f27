#include "src/runtime/vtable.h"

namespace heddle {
namespace {

bool IsVirtual(const Method& method) {
  return !method.is_static() && !method.is_private() && !method.name->view().starts_with('<');
}

bool IsPackagePrivate(const Method& method) { return (method.access_flags & (kAccPublic | kAccProtected)) == 0; }

bool CanOverrideFrom(const Package& package, const Method& inherited) {
  return !IsPackagePrivate(inherited) || inherited.holder->package == &package;
}

// Overriding is transitive, so any method that has ever held the slot may open it.
bool OverridesSlot(const Package& package, const Klass* super, size_t slot) {
  for (; super != nullptr && slot < super->vtable_size; super = super->super) {
    if (CanOverrideFrom(package, *super->vtable()[slot])) return true;
  }
  return false;
}

// Calls of `method` may use the slot only if whatever overrides the slot also overrides `method`.
bool CanAdoptSlot(const Package& package, const Method& method, const Method& inherited, size_t slot) {
  return !IsPackagePrivate(method) || (IsPackagePrivate(inherited) && inherited.holder->package == &package &&
                                       inherited.vtable_index == static_cast<int32_t>(slot));
}

}  // namespace

std::vector<Method*> BuildVtable(const Klass* super, const Package& package, bool is_final, std::span<Method> methods) {
  const std::span<Method*> inherited = super == nullptr ? std::span<Method*>() : super->vtable();
  std::vector<Method*> vtable(inherited.begin(), inherited.end());
  for (Method& method : methods) {
    if (!IsVirtual(method)) continue;
    for (size_t slot = 0; slot < inherited.size(); ++slot) {
      const Method& old = *inherited[slot];
      if (old.name != method.name || old.descriptor != method.descriptor || !OverridesSlot(package, super, slot))
        continue;
      vtable[slot] = &method;
      if (CanAdoptSlot(package, method, old, slot)) method.vtable_index = static_cast<int32_t>(slot);
    }
    if (method.vtable_index == Method::kNoVtableIndex && !is_final && !method.is_final()) {
      method.vtable_index = static_cast<int32_t>(vtable.size());
      vtable.push_back(&method);
    }
  }
  return vtable;
}

const Method* FindOverriddenFinal(const Klass& super, const Package& package, const Method& method) {
  if (!IsVirtual(method)) return nullptr;
  for (const Klass* klass = &super; klass != nullptr; klass = klass->super) {
    const Method* old = klass->FindMethod(method.name, method.descriptor);
    if (old != nullptr && old->is_final() && IsVirtual(*old) && CanOverrideFrom(package, *old)) return old;
  }
  return nullptr;
}

}  // namespace heddle
