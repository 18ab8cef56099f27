#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "src/compiler/code/dependency.h"
#include "src/compiler/code/method_record.h"
#include "src/frames/return_site.h"

namespace heddle::compiler {

// An instruction that faults on a null reference, and where to go then. Both are offsets in the code.
struct NullCheck {
  uint32_t fault;
  uint32_t handler;
};

// The result of one compilation. What it points to lies in the code cache. It is never freed.
struct CompiledCode : CodeInfo, NativeObject {
  EntryPoint* entry = nullptr;
  uint8_t* start = nullptr;
  std::span<uint8_t> data;
  uint32_t bytes = 0;
  uint32_t hot_bytes = 0;                      // Without the cold blocks and the slow paths.
  std::span<const uint32_t> return_addresses;  // Where its frames can wait, as offsets.
  std::span<const NullCheck> null_checks;      // In ascending order.
  std::span<const Dependency> dependencies;
  std::span<Handle> anchors;  // One for each constant, in the method's ClassGroup, while the code is installed.
  bool keeps_foreign_classes = false;
  std::atomic<uint32_t> traps = 0;
  bool is_dead = false;     // It can never run again, and its code and data may be gone.
  bool is_invalid = false;  // Its frames deoptimise when they go on. Set while the world is stopped.
};

}  // namespace heddle::compiler
