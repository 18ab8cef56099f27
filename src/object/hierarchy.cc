#include "src/object/hierarchy.h"

namespace heddle {
namespace {

template <typename Visitor>
void ForEachProperSupertype(const Klass& klass, Visitor visitor) {
  for (Klass* type = klass.super; type != nullptr; type = type->super) visitor(*type);
  for (Klass* interface : klass.all_interfaces) visitor(*interface);
}

}  // namespace

void AddToHierarchy(Klass& klass) {
  const auto count_in = [&](Klass& type) {
    if (&type != &klass) type.has_subtypes = true;
    if (klass.is_abstract() || type.concrete_subtypes >= 2) return;
    if (type.concrete_subtypes == 0) type.first_concrete_subtype = &klass;
    ++type.concrete_subtypes;
  };
  count_in(klass);
  ForEachProperSupertype(klass, count_in);
  ForEachOverride(klass, [](Method& old, const Method& /*replacement*/) { old.is_overridden = true; });
}

void RemoveFromHierarchy(const Klass& klass) {
  ForEachProperSupertype(klass, [&](Klass& type) {
    if (type.first_concrete_subtype != &klass) return;
    type.first_concrete_subtype = nullptr;
    if (type.concrete_subtypes == 1) type.concrete_subtypes = 0;
  });
}

}  // namespace heddle
