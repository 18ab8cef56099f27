// Java methods of the boot classes that are written in C++ and run without a JNI transition:
//
//   Ref GetClass(Thread& self, Ref object) { return KlassOf(object)->mirror(); }
//   const BuiltinTable kObject("java/lang/Object", {Bind<GetClass>("getClass")});
//
// After `self` come the receiver, if there is one, and the Java parameters. A reference is a Ref or, to survive
// safepoints, a Handle. A builtin runs inside a HandleScope and has a Java frame of its own. It takes the place of the
// JNI function of a native method, whatever RegisterNatives says, or of the bytecode of any other.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "src/object/klass.h"
#include "src/object/method.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

struct BuiltinEntry {
  std::string_view name;
  std::string_view descriptor;  // Empty: every method of that name.
  Builtin function;
  int argument_slots;  // Checked against the method; -1 if the function takes no arguments and fits any.
};

template <auto function>
struct BuiltinAdapter;

template <typename Result, typename... Args, Result (*function)(Thread&, Args...)>
struct BuiltinAdapter<function> {
  static constexpr int kSlots = sizeof...(Args) == 0 ? -1 : (kSlotsOf<Args> + ... + 0);

  static Slot Run(Thread& self, Slot* slots) { return Unpack(self, slots, std::index_sequence_for<Args...>()); }

 private:
  static constexpr auto kPositions = [] {
    std::array<int, sizeof...(Args) + 1> positions{};
    [[maybe_unused]] size_t i = 0;
    ((positions[i + 1] = positions[i] + kSlotsOf<Args>, ++i), ...);
    return positions;
  }();

  template <typename T>
  static T Argument(Slot& slot) {
    if constexpr (std::is_same_v<T, Handle>) {
      return Handle(&AsRoot(slot));
    } else {
      return FromSlot<T>(slot);
    }
  }

  template <size_t... i>
  static Slot Unpack(Thread& self, [[maybe_unused]] Slot* slots, std::index_sequence<i...> /*indices*/) {
    if constexpr (std::is_void_v<Result>) {
      function(self, Argument<Args>(slots[kPositions[i]])...);
      return 0;
    } else {
      return ToSlot(function(self, Argument<Args>(slots[kPositions[i]])...));
    }
  }
};

template <auto function>
constexpr BuiltinEntry Bind(std::string_view name, std::string_view descriptor = {}) noexcept {
  return {name, descriptor, &BuiltinAdapter<function>::Run, BuiltinAdapter<function>::kSlots};
}

// For natives with nothing to do, such as registerNatives.
inline void DoNothing(Thread& /*self*/) {}

// Registers builtins during static initialisation. A class may have several tables.
struct BuiltinTable {
  BuiltinTable(std::string_view class_name, std::initializer_list<BuiltinEntry> entries) noexcept;
};

// Gives a new boot class's methods their builtins. It is fatal if an entry fits no method.
void BindBuiltins(Klass& klass);

}  // namespace heddle
