#include "src/runtime/vm_settings.h"

#include "src/base/memory.h"

namespace heddle {

VmSettings& Settings() {
  static Immortal<VmSettings> settings;
  return *settings;
}

}  // namespace heddle
