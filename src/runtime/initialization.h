// Linking and initialising classes (JVMS 5.4 and 5.5).
#pragma once

#include "src/object/klass.h"
#include "src/threads/thread.h"

namespace heddle {

bool EnsureLinked(Thread& self, Klass& klass);

bool InitializeSlowly(Thread& self, Klass& klass);

// Also true while the current thread is itself initialising `klass`.
inline bool EnsureInitialized(Thread& self, Klass& klass) {
  InvalidateRefs();
  return klass.is_initialized() || InitializeSlowly(self, klass);
}

// Whether the current thread may use the class without waiting. Reaches no safepoint.
inline bool IsUsable(Thread& self, const Klass& klass) {
  return klass.is_initialized() || klass.initializer.load(std::memory_order_relaxed) == &self.java();
}

}  // namespace heddle
