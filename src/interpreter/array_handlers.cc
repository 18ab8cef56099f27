#include <type_traits>
#include <utility>

#include "src/gc/access.h"
#include "src/interpreter/handler.h"
#include "src/runtime/exceptions.h"

namespace heddle::interpreter {
namespace {

// `operands` starts with the array and the index.
bool IsInBounds(const Slot* operands) {
  const Ref array = FromSlot<Ref>(operands[0]);
  return array && FromSlot<uint32_t>(operands[1]) < static_cast<uint32_t>(LengthOf(array));
}

template <int operand_slots>
[[gnu::noinline]] HEDDLE_HANDLER(RaiseBadAccess) {
  const Ref array = FromSlot<Ref>(sp[-operand_slots]);
  if (!array) HEDDLE_GO(RaiseNullPointer);
  HEDDLE_RAISE(ThrowArrayIndex(self, FromSlot<int32_t>(sp[1 - operand_slots]), LengthOf(array)));
}

[[gnu::noinline]] HEDDLE_HANDLER(RaiseArrayStore) {
  HEDDLE_RAISE(ThrowArrayStore(self, *KlassOf(FromSlot<Ref>(sp[-1]))));
}

template <typename T>
HEDDLE_HANDLER(LoadElement) {
  if (!IsInBounds(sp - 2)) [[unlikely]]
    HEDDLE_GO(RaiseBadAccess<2>);
  const auto index = Pop<uint32_t>(sp);
  const Ref array = Pop<Ref>(sp);
  Push(sp, heap::LoadElement<T>(self, array, index));
  HEDDLE_NEXT(1);
}

template <typename T>
HEDDLE_HANDLER(StoreElement) {
  Slot* operands = sp - 2 - kSlotsOf<T>;
  if (!IsInBounds(operands)) [[unlikely]]
    HEDDLE_GO(RaiseBadAccess<2 + kSlotsOf<T>>);
  const Ref array = FromSlot<Ref>(operands[0]);
  T value = FromSlot<T>(operands[2]);
  if constexpr (std::is_same_v<T, Ref>) {
    if (value && !KlassOf(value)->IsSubtypeOf(*KlassOf(array)->component)) [[unlikely]]
      HEDDLE_GO(RaiseArrayStore);
  } else if constexpr (std::is_same_v<T, int8_t>) {
    if (KlassOf(array)->element_kind == Kind::kBoolean) value &= 1;
  }
  heap::StoreElement<T>(self, array, FromSlot<uint32_t>(operands[1]), value);
  sp = operands;
  HEDDLE_NEXT(1);
}

HEDDLE_HANDLER(ArrayLength) {
  const Ref array = FromSlot<Ref>(sp[-1]);
  if (!array) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  sp[-1] = ToSlot(LengthOf(array));
  HEDDLE_NEXT(1);
}

template <typename... T>
struct Accesses {
  static constexpr Handler kLoads[] = {LoadElement<T>...};
  static constexpr Handler kStores[] = {StoreElement<T>...};
};

using InOpcodeOrder = Accesses<int32_t, int64_t, float, double, Ref, int8_t, uint16_t, int16_t>;

}  // namespace

bool TranslateArrayAccess(const Site& site) {
  using enum Opcode;
  const Opcode opcode = site.instruction.opcode;
  const auto from = [&](Opcode first) { return std::to_underlying(opcode) - std::to_underlying(first); };
  if (opcode >= kIaload && opcode <= kSaload) return site.Emit(InOpcodeOrder::kLoads[from(kIaload)]);
  if (opcode >= kIastore && opcode <= kSastore) return site.Emit(InOpcodeOrder::kStores[from(kIastore)]);
  return opcode == kArraylength && site.Emit(ArrayLength);
}

}  // namespace heddle::interpreter
