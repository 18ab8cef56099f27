// The code that all compiled methods share, and the patches that the VM makes to them.
#pragma once

#include <cstdint>

namespace heddle::compiler::x64 {

struct Stubs {
  // Calls the function in rax with the arguments as they are, and unwinds if it throws.
  const void* runtime_call = nullptr;
  // Calls the function in rax with the thread and rdx, and keeps all allocated registers. Deoptimises if it throws.
  const void* slow_path = nullptr;
  // The ways to deoptimise. The first two are called, and the third is a landing.
  const void* trap = nullptr;
  const void* deoptimize_on_return = nullptr;
  const void* deoptimize_on_exception = nullptr;
  // These lead out of the code cache.
  const void* interpreter_entry = nullptr;
  const void* unwind = nullptr;
};

inline constinit Stubs stubs;

void GenerateStubs();

// Makes frames that wait at this return address deoptimise when they go on. The world is stopped.
void DeoptimizeOnReturn(uint8_t* return_address);

}  // namespace heddle::compiler::x64
