#pragma once

#include "src/base/function_ref.h"
#include "src/frames/interpreter_frame.h"
#include "src/object/roots.h"

namespace heddle {

// Slots carry no tags. Which of them hold references is inferred from the bytecode when a collection first finds a
// frame at a bci, and is kept with the method.
void VisitInterpreterRoots(InterpreterFrame& frame, RootVisitor visitor);
// For a method that is being unloaded.
void FreeRootMaps(Method& method);

// Calls `visitor` with the slot of each argument that is a reference, the receiver included.
void ForEachReferenceArgument(const Method& method, FunctionRef<void(uint32_t slot)> visitor);

}  // namespace heddle
