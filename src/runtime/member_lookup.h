// Finding and selecting members (JVMS 5.4.3.2 to 5.4.3.4, 5.4.6). Nothing here throws or reaches a safepoint.
#pragma once

#include "src/classfile/symbol.h"
#include "src/object/klass.h"

namespace heddle {

// These search the supertypes too, make no access check, and return null if there is no such member.
Field* LookUpField(const Klass& klass, const Symbol* name, const Symbol* descriptor);
Method* LookUpMethod(const Klass& klass, const Symbol* name, const Symbol* descriptor);

// In the class and its superclasses, skipping static and private methods.
Method* FindInstanceMethodInClasses(const Klass& klass, const Symbol* name, const Symbol* descriptor);

struct DefaultMethodChoice {
  Method* method = nullptr;  // The only maximally specific method that is not abstract.
  Method* rival = nullptr;   // A second one, which makes the choice ambiguous.
};
DefaultMethodChoice ChooseDefaultMethod(const Klass& klass, const Symbol* name, const Symbol* descriptor);

Method* SelectInterfaceMethodSlowly(Klass& receiver_class, const Method& declared);

// What `declared`, a method of an interface, runs for this receiver. Null if the call would throw a linkage error.
inline Method* SelectInterfaceMethod(Klass& receiver_class, const Method& declared) {
  const InterfaceCall* call = receiver_class.interface_calls[declared.interface_bucket].load(std::memory_order_acquire);
  for (; call != nullptr; call = call->next) {
    if (call->declared == &declared) return call->selected;
  }
  return SelectInterfaceMethodSlowly(receiver_class, declared);
}

// The same for any instance method. A class's abstract method is returned as it is, and throws when called.
inline Method* SelectMethod(Klass& receiver_class, Method& method) {
  if (method.vtable_index != Method::kNoVtableIndex) return receiver_class.vtable()[method.vtable_index];
  return method.holder->is_interface() && !method.is_private() ? SelectInterfaceMethod(receiver_class, method)
                                                               : &method;
}

}  // namespace heddle
