#pragma once

#include <cstdint>

#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/object/ref.h"

namespace heddle {

enum class Dispatch : uint8_t { kStatic, kDirect, kVirtual, kInterface };

// What an invoke instruction was linked to. invokedynamic, and the calls of MethodHandle and VarHandle that take any
// descriptor, become a kStatic call with the appendix as one more argument. If method->linker is set, the call goes
// where LinkerTarget says.
struct CallLink {
  Method* method = nullptr;
  // The class that the instruction names. For invokeinterface the receiver must be checked against it, which the
  // selection of a kInterface call does already if it is the method's holder.
  Klass* named_class = nullptr;
  Handle appendix;  // Its slot is null if there is none.
  Dispatch dispatch = Dispatch::kStatic;
  bool has_receiver = false;     // The first argument must not be null.
  bool checks_receiver = false;  // It must be an instance of named_class.
  uint16_t argument_slots = 0;   // What the instruction pops.
};

}  // namespace heddle
