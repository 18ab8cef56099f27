#include "src/runtime/calls.h"

#include <algorithm>

#include "src/frames/convention.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/member_lookup.h"

namespace heddle {

Slot CallWithSlots(Thread& self, const Method& method, std::span<const Slot> arguments) {
  HEDDLE_DCHECK(arguments.size() == method.argument_slots && !self.has_exception());
  Slot registers[kRegisterArguments] = {};
  const size_t in_registers = std::min<size_t>(arguments.size(), kRegisterArguments);
  std::ranges::copy(arguments.first(in_registers), registers);
  std::ranges::copy(arguments.subspan(in_registers), self.extra_arguments);
  ++self.foreign_calls;
  const Slot result = heddle_call_java(&self, &method, registers);
  --self.foreign_calls;
  InvalidateRefs();
  return result;
}

Method* SelectOrThrow(Thread& self, Klass& receiver_class, Method& method) {
  Method* selected = SelectMethod(receiver_class, method);
  if (selected != nullptr && !selected->is_abstract()) return selected;
  if (!receiver_class.IsSubtypeOf(*method.holder)) {
    ThrowNotImplemented(self, receiver_class, *method.holder);
  } else if (const Method* in_class = FindInstanceMethodInClasses(receiver_class, method.name, method.descriptor);
             in_class != nullptr && selected == nullptr) {
    Throw(self, "java/lang/IllegalAccessError", "'{}'", in_class->SourceSignature());
  } else {
    ThrowNoImplementation(self, receiver_class, method);
  }
  return nullptr;
}

void ThrowNotImplemented(Thread& self, const Klass& receiver_class, const Klass& interface) {
  Throw(self, "java/lang/IncompatibleClassChangeError", "Class {} does not implement the requested interface {}",
        receiver_class.JavaName(), interface.JavaName());
}

void ThrowNoImplementation(Thread& self, const Klass& receiver_class, const Method& method) {
  const DefaultMethodChoice choice = ChooseDefaultMethod(receiver_class, method.name, method.descriptor);
  if (method.holder->is_interface() && choice.rival != nullptr) {
    Throw(self, "java/lang/IncompatibleClassChangeError", "Conflicting default methods: {}.{} {}.{}",
          choice.method->holder->name->view(), method.name->view(), choice.rival->holder->name->view(),
          method.name->view());
    return;
  }
  const std::string_view descriptor = method.descriptor->view();
  Throw(self, "java/lang/AbstractMethodError",
        "Receiver class {} does not define or inherit an implementation of the resolved method '{}{} {}({})' of {} {}.",
        receiver_class.JavaName(), method.is_abstract() ? "abstract " : "", SourceTypeName(ReturnType(descriptor)),
        method.name->view(), SourceParameterList(descriptor), method.holder->Category(), method.holder->JavaName());
}

bool CheckNativeStack(Thread& self) {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >= self.stack_limit) return true;
  ThrowStackOverflow(self);
  return false;
}

}  // namespace heddle
