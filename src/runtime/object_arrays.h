// Arrays that pass between the VM and the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "src/base/function_ref.h"
#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// Element i is `make(i)`, which runs in a HandleScope of its own and may throw.
Ref MakeArray(Thread& self, Klass& element_class, size_t length, FunctionRef<Ref(size_t)> make);

Ref MakeClassArray(Thread& self, std::span<Klass* const> classes);
// See NewPlatformString.
Ref MakePlatformStringArray(Thread& self, std::span<const std::string> texts);

// Throws ArrayIndexOutOfBoundsException unless the region lies in the array. Otherwise it reaches no safepoint.
bool CheckArrayRegion(Thread& self, Ref array, int32_t start, int32_t length);

}  // namespace heddle
