// Keeps the facts about subtypes and overriding that are in Klass and Method. Callers take turns.
#pragma once

#include "src/object/klass.h"

namespace heddle {

// Calls `visitor` with each method of the superclass's vtable that the class replaces, and with its replacement.
template <typename Visitor>
void ForEachOverride(const Klass& klass, Visitor visitor) {
  if (klass.super == nullptr) return;
  for (uint32_t slot = 0; slot < klass.super->vtable_size; ++slot) {
    Method& old = *klass.super->vtable()[slot];
    if (klass.vtable()[slot] != &old) visitor(old, *klass.vtable()[slot]);
  }
}

void AddToHierarchy(Klass& klass);

// Leaves no pointer to the class. Facts that only forbid an optimisation stay as they are.
void RemoveFromHierarchy(const Klass& klass);

}  // namespace heddle
