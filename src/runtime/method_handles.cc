#include "src/runtime/method_handles.h"

#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"

namespace heddle {

Method* LinkerTarget(Thread& self, const Method& linker, const Slot* arguments) {
  if (linker.linker == Linker::kToNative) {
    Throw(self, "java/lang/UnsupportedOperationException", "foreign function calls are not built yet");
    return nullptr;
  }
  if (linker.linker != Linker::kToStatic && !FromSlot<Ref>(arguments[0])) {
    ThrowNullPointer(self);
    return nullptr;
  }
  if (linker.linker == Linker::kInvokeBasic) return EntryOfMethodHandle(self, FromSlot<Ref>(arguments[0]));
  Method* method = MethodOfMemberName(self, FromSlot<Ref>(arguments[linker.argument_slots - 1]));
  if (linker.linker == Linker::kToStatic || linker.linker == Linker::kToSpecial) return method;
  return SelectOrThrow(self, *KlassOf(FromSlot<Ref>(arguments[0])), *method);
}

}  // namespace heddle
