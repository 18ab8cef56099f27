// The JDK's methods that the compiler expands itself, or sends to a kernel.
#pragma once

#include "src/compiler/builder/graph_builder.h"

namespace heddle::compiler {

// Finishes the invocation and returns true, or returns false with no effect on the program. A case that an intrinsic
// does not cover deoptimises with kIntrinsic, and the call is then compiled as it is.
bool ExpandIntrinsic(GraphBuilder& builder, const Invocation& invocation);

// The accesses and atomic updates of jdk.internal.misc.Unsafe. Returns null for any other method.
Node* ExpandUnsafeAccess(GraphBuilder& builder, const Invocation& invocation);

}  // namespace heddle::compiler
