#pragma once

#include <cstddef>
#include <span>

#include "src/base/arena.h"
#include "src/object/klass.h"

namespace heddle {

// A blank Klass with room for its vtable; null if class space is full. Thread-safe.
Klass* NewKlass(size_t vtable_size);
void FreeKlass(Klass& klass);
size_t ClassSpaceUsedBytes();

// Fills in the class's tables for subtype tests. `parent` is its supertype in the display, if it has one.
// `secondary_ids` are its other supertypes that are not in a display; repeats do no harm.
void SetSupertypes(Klass& klass, const Klass* parent, bool is_secondary, std::span<const uint32_t> secondary_ids,
                   Arena& arena);

inline Klass& KlassWithId(uint32_t id) { return *reinterpret_cast<Klass*>(uintptr_t{id}); }

}  // namespace heddle
