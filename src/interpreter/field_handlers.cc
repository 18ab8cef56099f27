// Operand 1 is the field's offset, or for a static the root of its holder's mirror. Operand 2 is the Field.
#include <utility>

#include "src/gc/access.h"
#include "src/interpreter/handler.h"
#include "src/interpreter/profile.h"
#include "src/runtime/initialization.h"
#include "src/runtime/resolution.h"

namespace heddle::interpreter {
namespace {

template <typename T, AccessMode mode>
HEDDLE_HANDLER(GetField) {
  const Ref holder = FromSlot<Ref>(sp[-1]);
  if (!holder) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  --sp;
  Push(sp, heap::Load<T>(self, holder, Operand<size_t>(pc, 1), mode));
  HEDDLE_NEXT(3);
}

template <typename T, AccessMode mode>
HEDDLE_HANDLER(PutField) {
  const Ref holder = FromSlot<Ref>(sp[-1 - kSlotsOf<T>]);
  if (!holder) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  heap::Store<T>(self, holder, Operand<size_t>(pc, 1), Pop<T>(sp), mode);
  --sp;
  HEDDLE_NEXT(3);
}

template <typename T, AccessMode mode>
HEDDLE_HANDLER(GetStatic) {
  Push(sp, heap::Load<T>(self, Operand<RefSlot*>(pc, 1)->get(), Operand<Field*>(pc, 2)->offset, mode));
  HEDDLE_NEXT(3);
}

template <typename T, AccessMode mode>
HEDDLE_HANDLER(PutStatic) {
  heap::Store<T>(self, Operand<RefSlot*>(pc, 1)->get(), Operand<Field*>(pc, 2)->offset, Pop<T>(sp), mode);
  HEDDLE_NEXT(3);
}

template <typename T, AccessMode mode>
constexpr Handler kFromGetstatic[] = {GetStatic<T, mode>, PutStatic<T, mode>, GetField<T, mode>, PutField<T, mode>};

// In the order of Kind.
template <AccessMode mode>
constexpr const Handler* kByKind[] = {
    kFromGetstatic<bool, mode>,    kFromGetstatic<int8_t, mode>,  kFromGetstatic<uint16_t, mode>,
    kFromGetstatic<int16_t, mode>, kFromGetstatic<int32_t, mode>, kFromGetstatic<int64_t, mode>,
    kFromGetstatic<float, mode>,   kFromGetstatic<double, mode>,  kFromGetstatic<Ref, mode>,
};

// Null if it throws.
Handler LinkAccess(Thread& self, const Site& site) {
  const Opcode opcode = site.instruction.opcode;
  auto* field = Operand<Field*>(site.pc, 2);
  if (field == nullptr) field = LinkField(self, site.method, site.instruction.index, opcode);
  if (field == nullptr) return nullptr;
  SetOperand(site.pc, 2, field);
  SetOperand(site.pc, 1,
             field->is_static() ? reinterpret_cast<Cell>(field->holder->mirror_root.slot()) : field->offset);
  const auto& by_kind = field->is_volatile() ? kByKind<AccessMode::kVolatile> : kByKind<AccessMode::kPlain>;
  const auto handler =
      by_kind[std::to_underlying(field->kind)][std::to_underlying(opcode) - std::to_underlying(Opcode::kGetstatic)];
  return PublishOnceInitialized(self, site, field->is_static() ? field->holder : nullptr, handler);
}

}  // namespace

bool TranslateFieldAccess(const Site& site) {
  const Opcode opcode = site.instruction.opcode;
  return opcode >= Opcode::kGetstatic && opcode <= Opcode::kPutfield && site.Emit(LinkAndRun<LinkAccess>);
}

}  // namespace heddle::interpreter

heddle::Field* heddle::profile::FieldAt(const Method& method, int bci) {
  const interpreter::Cell* pc = interpreter::CellsAt(method, bci);
  return pc == nullptr ? nullptr : interpreter::Operand<Field*>(pc, 2);
}
