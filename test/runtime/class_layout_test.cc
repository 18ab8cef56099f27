#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>
#include <vector>

#include "src/object/class_space.h"
#include "src/runtime/field_layout.h"
#include "src/runtime/modules.h"
#include "src/runtime/vtable.h"

namespace heddle {
namespace {

Klass& ClassWithRandomFields(Klass* super, Arena& arena) {
  Klass& klass = *NewKlass(0);
  klass.super = super;
  klass.fields = arena.NewArray<Field>(*rc::gen::inRange(0, 8));
  for (Field& field : klass.fields) {
    auto* info = arena.New<FieldInfo>();
    if (*rc::gen::inRange(0, 10) == 0) info->vm_annotations = kContended;
    field.info = info;
    field.kind = static_cast<Kind>(*rc::gen::resize(100, rc::gen::inRange(0, kKindCount - 1)));
  }
  LayOutInstanceFields(klass, arena);
  return klass;
}

RC_GTEST_PROP(FieldLayout, FieldsAreAlignedApartAndTraced, ()) {
  Arena arena;
  std::set<uint32_t> used;
  std::set<uint32_t> references;
  Klass* klass = nullptr;
  for (int depth = 0; depth < 4; ++depth) {
    klass = &ClassWithRandomFields(klass, arena);
    for (const Field& field : klass->fields) {
      const uint32_t bytes = InfoOf(field.kind).bytes;
      RC_ASSERT(field.offset % bytes == 0U && field.offset >= kHeaderBytes);
      RC_ASSERT(field.offset + bytes <= klass->instance_bytes);
      for (uint32_t i = 0; i < bytes; ++i) RC_ASSERT(used.insert(field.offset + i).second);
      if (field.kind == Kind::kReference) references.insert(field.offset);
    }
    std::set<uint32_t> traced;
    for (const ReferenceRun& run : klass->reference_runs) {
      for (uint32_t i = 0; i < run.count; ++i) traced.insert(run.offset + (i * sizeof(RefSlot)));
    }
    RC_ASSERT(traced == references);
  }
}

// JVMS 5.4.5, word for word: `low` can override `high` directly or through a method between them.
bool CanOverride(const std::vector<Method*>& chain, size_t low, size_t high) {
  if (chain[high]->access_flags != 0 || chain[high]->holder->package == chain[low]->holder->package) return true;
  for (size_t middle = high + 1; middle < low; ++middle) {
    if (CanOverride(chain, low, middle) && CanOverride(chain, middle, high)) return true;
  }
  return false;
}

RC_GTEST_PROP(Vtable, SelectsAsTheSpecificationDoesAcrossPackages, ()) {
  Arena arena;
  Package packages[3];
  std::vector<Method*> chain;
  Klass* super = nullptr;
  for (size_t depth = 0; depth < 7; ++depth) {
    Package& package = packages[*rc::gen::resize(100, rc::gen::inRange(0, 3))];
    Method& method = *chain.emplace_back(arena.New<Method>());
    method.name = Symbol::Intern("m");
    method.descriptor = Symbol::Intern("()V");
    method.access_flags = *rc::gen::element<uint16_t>(0, 0, kAccPublic, kAccProtected);
    const std::vector<Method*> vtable = BuildVtable(super, package, false, {&method, 1});
    Klass& klass = *NewKlass(vtable.size());
    std::ranges::copy(vtable, klass.vtable().begin());
    klass.super = super;
    klass.package = &package;
    method.holder = super = &klass;
    for (size_t resolved = 0; resolved <= depth; ++resolved) {
      size_t selected = depth;
      while (selected > resolved && !CanOverride(chain, selected, resolved)) --selected;
      RC_ASSERT(klass.vtable()[chain[resolved]->vtable_index] == chain[selected]);
    }
  }
}

}  // namespace
}  // namespace heddle
