#include "src/runtime/boxing.h"

#include "src/gc/access.h"
#include "src/object/klass.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/loader.h"

namespace heddle {
namespace {

struct BoxClass {
  constexpr explicit BoxClass(const char* class_name)
      : name(class_name), klass(class_name), value(class_name, "value") {}

  std::string_view name;
  BootClass klass;
  BootField value;
};

// In the order of Kind.
constinit BoxClass box_classes[] = {BoxClass("java/lang/Boolean"),   BoxClass("java/lang/Byte"),
                                    BoxClass("java/lang/Character"), BoxClass("java/lang/Short"),
                                    BoxClass("java/lang/Integer"),   BoxClass("java/lang/Long"),
                                    BoxClass("java/lang/Float"),     BoxClass("java/lang/Double")};

template <typename To>
Slot ConvertNumber(Kind from, Slot value) {
  if (from == Kind::kLong) return ToSlot(static_cast<To>(FromSlot<int64_t>(value)));
  if (from == Kind::kFloat) return ToSlot(static_cast<To>(FromSlot<float>(value)));
  return ToSlot(static_cast<To>(FromSlot<int32_t>(value)));
}

// JLS 5.1.2. Apart from char, each numeric kind widens to those after it.
bool Widens(Kind from, Kind to) {
  if (from == Kind::kBoolean || from >= to || to > Kind::kDouble) return false;
  return to >= Kind::kInt || (from == Kind::kByte && to == Kind::kShort);
}

}  // namespace

Ref Box(Thread& self, Kind kind, Slot value) {
  if (kind == Kind::kReference) return FromSlot<Ref>(value);
  if (kind == Kind::kVoid) return {};
  BoxClass& box_class = box_classes[static_cast<int>(kind)];
  const uint32_t offset = box_class.value.Offset(self);
  const Ref box = box_class.klass.Allocate(self);
  if (box) heap::StoreKind(self, kind, box, offset, value);
  return box;
}

Unboxed Unbox(Thread& self, Ref object) {
  // By name, because looking the classes up could reach a safepoint.
  if (const Klass* klass = object ? KlassOf(object) : nullptr; klass != nullptr && klass->loader->is_boot()) {
    for (const BoxClass& box_class : box_classes) {
      if (klass->name->view() != box_class.name) continue;
      const Field& field = *klass->FindField("value");
      return {field.kind, heap::LoadKind(self, field.kind, object, field.offset)};
    }
  }
  return {Kind::kReference, ToSlot(object)};
}

bool Widen(Kind from, Kind to, Slot& value) {
  if (from == to) return true;
  if (!Widens(from, to)) return false;
  if (to == Kind::kLong) value = ConvertNumber<int64_t>(from, value);
  if (to == Kind::kFloat) value = ConvertNumber<float>(from, value);
  if (to == Kind::kDouble) value = ConvertNumber<double>(from, value);
  return true;
}

}  // namespace heddle
