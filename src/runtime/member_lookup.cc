#include "src/runtime/member_lookup.h"

#include <algorithm>
#include <vector>

#include "src/runtime/loader.h"

namespace heddle {
namespace {

bool IsInheritable(const Method* method) { return method != nullptr && !method->is_static() && !method->is_private(); }

std::vector<Method*> FindInInterfaces(const Klass& klass, const Symbol* name, const Symbol* descriptor) {
  std::vector<Method*> found;
  for (const Klass* interface : klass.all_interfaces) {
    if (Method* method = interface->FindMethod(name, descriptor); IsInheritable(method)) found.push_back(method);
  }
  return found;
}

DefaultMethodChoice ChooseAmong(const std::vector<Method*>& candidates) {
  DefaultMethodChoice choice;
  for (Method* candidate : candidates) {
    const bool is_refined = std::ranges::any_of(candidates, [&](const Method* other) {
      return other != candidate && other->holder->IsSubtypeOf(*candidate->holder);
    });
    if (!is_refined && !candidate->is_abstract()) (choice.method == nullptr ? choice.method : choice.rival) = candidate;
  }
  return choice;
}

}  // namespace

Field* LookUpField(const Klass& klass, const Symbol* name, const Symbol* descriptor) {
  for (const Klass* type = &klass; type != nullptr; type = type->super) {
    if (Field* field = type->FindField(name, descriptor)) return field;
    for (const Klass* interface : type->interfaces) {
      if (Field* field = LookUpField(*interface, name, descriptor)) return field;
    }
  }
  return nullptr;
}

Method* LookUpMethod(const Klass& klass, const Symbol* name, const Symbol* descriptor) {
  if (name->view().starts_with('<')) return klass.FindMethod(name, descriptor);
  for (const Klass* type = &klass; type != nullptr; type = type->super) {
    Method* method = type->FindMethod(name, descriptor);
    if (method == nullptr) continue;
    // An interface has only Object's public instance methods.
    if (type == &klass || !klass.is_interface() || (method->is_public() && !method->is_static())) return method;
  }
  const std::vector<Method*> candidates = FindInInterfaces(klass, name, descriptor);
  if (Method* chosen = ChooseAmong(candidates).method) return chosen;
  return candidates.empty() ? nullptr : candidates.front();
}

Method* FindInstanceMethodInClasses(const Klass& klass, const Symbol* name, const Symbol* descriptor) {
  for (const Klass* type = &klass; type != nullptr; type = type->super) {
    if (Method* method = type->FindMethod(name, descriptor); IsInheritable(method)) return method;
  }
  return nullptr;
}

DefaultMethodChoice ChooseDefaultMethod(const Klass& klass, const Symbol* name, const Symbol* descriptor) {
  return ChooseAmong(FindInInterfaces(klass, name, descriptor));
}

Method* SelectInterfaceMethodSlowly(Klass& receiver_class, const Method& declared) {
  if (!receiver_class.IsSubtypeOf(*declared.holder)) return nullptr;
  Method* selected = FindInstanceMethodInClasses(receiver_class, declared.name, declared.descriptor);
  if (selected == nullptr) {
    const DefaultMethodChoice choice = ChooseDefaultMethod(receiver_class, declared.name, declared.descriptor);
    if (choice.rival == nullptr) selected = choice.method;
  }
  if (selected == nullptr || !selected->is_public()) return nullptr;

  std::atomic<const InterfaceCall*>& chain = receiver_class.interface_calls[declared.interface_bucket];
  auto* call = receiver_class.group->arena().New<InterfaceCall>(&declared, selected, chain.load());
  while (!chain.compare_exchange_weak(call->next, call)) {
  }
  return selected;
}

}  // namespace heddle
