// Calls from the VM into Java.
#pragma once

#include <span>
#include <type_traits>

#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

// Runs exactly `method`, whose class the caller has initialised. No safepoint comes before the callee owns the
// arguments. Returns 0 if it throws.
Slot CallWithSlots(Thread& self, const Method& method, std::span<const Slot> arguments);

// `Call<Ref>(self, method, receiver, int64_t{1})`. An argument is a Handle, a Ref or a primitive's C++ type.
template <typename Result = void, typename... Args>
Result Call(Thread& self, const Method& method, Args... arguments) {
  Slot slots[(kSlotsOf<Args> + ... + 1)] = {};
  size_t count = 0;
  ((slots[count] = ToSlot(arguments), count += kSlotsOf<Args>), ...);
  [[maybe_unused]] const Slot result = CallWithSlots(self, method, {slots, count});
  if constexpr (!std::is_void_v<Result>) return FromSlot<Result>(result);
}

// What a virtual or interface call of `method` runs for a receiver of `receiver_class`. Reaches no safepoint unless it
// fails, when it throws the error that the JVMS gives.
Method* SelectOrThrow(Thread& self, Klass& receiver_class, Method& method);

// Two of those errors: the receiver lacks the interface; it has no single method to run.
void ThrowNotImplemented(Thread& self, const Klass& receiver_class, const Klass& interface);
void ThrowNoImplementation(Thread& self, const Klass& receiver_class, const Method& method);

// For VM code that recurses as deeply as its input says. Throws StackOverflowError if the stack is used up.
bool CheckNativeStack(Thread& self);

template <typename Result = void, typename... Args>
Result CallVirtual(Thread& self, Method& method, Handle receiver, Args... arguments) {
  const Method* selected = SelectOrThrow(self, *KlassOf(*receiver), method);
  if (selected == nullptr) return Result();
  return Call<Result>(self, *selected, receiver, arguments...);
}

}  // namespace heddle
