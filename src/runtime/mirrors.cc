#include "src/runtime/mirrors.h"

#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/object/well_known.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/field_layout.h"
#include "src/runtime/loader.h"
#include "src/runtime/modules.h"

namespace heddle {
namespace {

// The classes that were loaded before java.base had a Module.
struct EarlyClasses {
  Mutex mutex;
  std::vector<Klass*> all HEDDLE_GUARDED_BY(mutex);
};

EarlyClasses& Early() {
  static Immortal<EarlyClasses> early;
  return *early;
}

constinit bool mirrors_possible = false;

// As Class.getModifiers gives them.
uint16_t ModifiersOf(const Klass& klass) {
  if (klass.is_array()) {
    return (ModifiersOf(klass.bottom()) & (kAccPublic | kAccPrivate | kAccProtected)) | kAccAbstract | kAccFinal;
  }
  uint16_t flags = klass.access_flags;
  if (klass.file != nullptr) {
    for (const InnerClass& inner : klass.file->inner_classes) {
      if (inner.inner_index == 0 || klass.constants().Text(inner.inner_index) != klass.name->view()) continue;
      flags = inner.access_flags;
      break;
    }
  }
  return flags & ~(kAccSuper | kAccModule);
}

bool AllocateMirror(Thread& self, Klass& klass, Handle protection_domain, Handle class_data) {
  LayOutStaticFields(klass, known_classes.mirror->instance_bytes);
  const uintptr_t address = heap::Allocate(self, klass.mirror_bytes);
  if (address == 0) {
    ThrowOutOfMemory(self, "Java heap space");
    return false;
  }
  const Ref mirror = heap::FormatObject(address, *known_classes.mirror);
  const KnownOffsets& at = known_offsets;
  heap::StorePointer(self, mirror, at.mirror_klass, &klass);
  heap::Store<Ref>(self, mirror, at.mirror_loader, *klass.loader->object());
  heap::Store<Ref>(self, mirror, at.mirror_module, *ModuleOf(klass).object);
  heap::Store<Ref>(self, mirror, at.mirror_component, klass.is_array() ? klass.component->mirror() : Ref());
  heap::Store<Ref>(self, mirror, at.mirror_domain, *protection_domain);
  heap::Store<Ref>(self, mirror, at.mirror_data, *class_data);
  heap::Store<uint16_t>(self, mirror, at.mirror_modifiers, ModifiersOf(klass));
  heap::Store<bool>(self, mirror, at.mirror_primitive, klass.is_primitive());
  klass.mirror_root = klass.group->roots().Add(mirror);
  return true;
}

void GiveModule(Thread& self, const Klass& klass) {
  heap::Store<Ref>(self, klass.mirror(), known_offsets.mirror_module, *ModuleOf(klass).object);
}

}  // namespace

bool CreateMirror(Thread& self, Klass& klass, Handle protection_domain, Handle class_data) {
  if (mirrors_possible && !AllocateMirror(self, klass, protection_domain, class_data)) return false;
  if (mirrors_possible && heap::Load<Ref>(self, klass.mirror(), known_offsets.mirror_module)) return true;
  EarlyClasses& early = Early();
  MutexLock lock(early.mutex);
  if (IsJavaBaseDefined()) {
    GiveModule(self, klass);
  } else {
    early.all.push_back(&klass);
  }
  return true;
}

bool CreateEarlyMirrors(Thread& self) {
  mirrors_possible = true;
  EarlyClasses& early = Early();
  early.mutex.Lock();
  const std::vector<Klass*> classes = early.all;
  early.mutex.Unlock();
  for (Klass* klass : classes) {
    if (!AllocateMirror(self, *klass, {}, {})) return false;
  }
  return true;
}

void GiveEarlyMirrorsTheirModule(Thread& self) {
  EarlyClasses& early = Early();
  MutexLock lock(early.mutex);
  for (const Klass* klass : early.all) GiveModule(self, *klass);
  early.all = {};
}

}  // namespace heddle
