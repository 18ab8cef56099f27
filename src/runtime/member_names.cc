#include "src/runtime/member_names.h"

#include <string>

#include "src/base/bits.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/member_resolution.h"
#include "src/runtime/method_handles.h"
#include "src/runtime/reflection.h"
#include "src/runtime/signature_polymorphism.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

using KindBits = BitField<24, 4>;

constinit BootField return_type("java/lang/invoke/MethodType", "rtype");
constinit BootField parameter_types("java/lang/invoke/MethodType", "ptypes");
constinit BootClass reflected_field("java/lang/reflect/Field");

int32_t FlagsOf(Thread& self, Ref member) { return heap::Load<int32_t>(self, member, known_offsets.member_flags); }

ReferenceKind KindOfMember(Thread& self, Ref member) {
  return static_cast<ReferenceKind>(KindBits::Decode(FlagsOf(self, member)));
}

void Fill(Thread& self, Ref member, const Klass& klass, const void* target, int32_t flags, ReferenceKind kind) {
  flags |= static_cast<int32_t>(KindBits::Encode(static_cast<uint32_t>(kind)));
  heap::Store<Ref>(self, member, known_offsets.member_class, klass.mirror());
  heap::Store<int32_t>(self, member, known_offsets.member_flags, flags);
  heap::StorePointer(self, member, known_offsets.member_target, target);
}

void FillWithField(Thread& self, Handle member, const Field& field, bool is_setter) {
  using enum ReferenceKind;
  const ReferenceKind getter = field.is_static() ? kGetStatic : kGetField;
  const ReferenceKind setter = field.is_static() ? kPutStatic : kPutField;
  const int32_t flags = field.access_flags | kMemberIsField | (field.is_trusted_final() ? kMemberIsTrustedFinal : 0);
  Fill(self, *member, *field.holder, &field, flags, is_setter ? setter : getter);
}

void FillWithMethod(Thread& self, Handle member, Klass& named, Method& method, Dispatch dispatch) {
  const Ref resolved = NewResolvedMethodName(self, method);
  if (!resolved) return;
  heap::Store<Ref>(self, *member, known_offsets.member_method, resolved);

  // java.lang.invoke expects an interface's method that was found through a class to be a virtual one of that class.
  const bool is_inherited = dispatch == Dispatch::kInterface && !named.is_interface();
  constexpr ReferenceKind kKinds[] = {ReferenceKind::kInvokeStatic, ReferenceKind::kInvokeSpecial,
                                      ReferenceKind::kInvokeVirtual, ReferenceKind::kInvokeInterface};
  const int32_t flags = method.access_flags | (method.is_constructor() ? kMemberIsConstructor : kMemberIsMethod) |
                        (method.has(kCallerSensitive) ? kMemberIsCallerSensitive : 0) |
                        (method.is_hidden() ? kMemberIsHidden : 0);
  Fill(self, *member, is_inherited ? named : *method.holder, &method, flags,
       kKinds[static_cast<int>(is_inherited ? Dispatch::kVirtual : dispatch)]);
}

// Of a Class, a MethodType or a String.
const Symbol* DescriptorOf(Thread& self, Handle type) {
  if (KlassOf(*type) == known_classes.mirror) return Symbol::Intern(KlassOfMirror(*type)->Descriptor());
  if (KlassOf(*type) == known_classes.string) return Symbol::Intern(ToUtf8(self, *type));
  const uint32_t result_offset = return_type.Offset(self);
  const uint32_t parameters_offset = parameter_types.Offset(self);
  const Ref parameters = heap::Load<Ref>(self, *type, parameters_offset);
  std::string descriptor = "(";
  for (int32_t i = 0; i < LengthOf(parameters); ++i) {
    descriptor += KlassOfMirror(heap::LoadElement<Ref>(self, parameters, i))->Descriptor();
  }
  descriptor += ')';
  descriptor += KlassOfMirror(heap::Load<Ref>(self, *type, result_offset))->Descriptor();
  return Symbol::Intern(descriptor);
}

bool ResolveAsMethod(Thread& self, Handle member, const MemberQuery& query, ReferenceKind kind) {
  Klass& named = *query.named;
  if ((kind == ReferenceKind::kInvokeInterface && !named.is_interface()) ||
      (kind == ReferenceKind::kInvokeVirtual && named.is_interface())) {
    Throw(self, "java/lang/IncompatibleClassChangeError", "Found {} {}, but {} was expected", named.Category(),
          named.JavaName(), named.is_interface() ? "class" : "interface");
    return false;
  }
  Method* method = ResolveMethod(self, query);
  if (method == nullptr) return false;
  // Java links these itself.
  if (IsSignaturePolymorphic(*method) || method->is_class_initializer()) {
    Throw(self, "java/lang/NoSuchMethodError", "method resolution failed");
    return false;
  }
  CallLink link;
  if (!LinkResolvedMethod(self, query.from, named, *method, kind, link)) return false;
  FillWithMethod(self, member, named, *link.method, link.dispatch);
  return !self.has_exception();
}

}  // namespace

Ref NewResolvedMethodName(Thread& self, Method& method) {
  const Ref resolved = NewInstance(self, *known_classes.resolved_method);
  if (!resolved) return {};
  heap::Store<Ref>(self, resolved, known_offsets.resolved_holder, method.holder->mirror());
  heap::StorePointer(self, resolved, known_offsets.resolved_target, &method);
  return resolved;
}

void InitializeMemberName(Thread& self, Handle member, Handle reflected) {
  const Klass& field_class = reflected_field.Get(self);
  if (KlassOf(*reflected) == &field_class) {
    FillWithField(self, member, FieldOfReflected(self, reflected), false);
    return;
  }
  Method& method = MethodOfReflected(self, reflected);
  if (IsSignaturePolymorphic(method)) return;
  FillWithMethod(self, member, *method.holder, method, method.is_static() ? Dispatch::kStatic : DispatchOf(method));
}

bool ResolveMemberName(Thread& self, Handle member, Klass* caller, bool imposes_constraints) {
  if (MethodOfMemberName(self, *member) != nullptr) return true;
  const Handle mirror = self.Keep(heap::Load<Ref>(self, *member, known_offsets.member_class));
  const Handle name = self.Keep(heap::Load<Ref>(self, *member, known_offsets.member_name));
  const Handle type = self.Keep(heap::Load<Ref>(self, *member, known_offsets.member_type));
  if (!mirror || !name || !type) {
    Throw(self, "java/lang/IllegalArgumentException", "nothing to resolve");
    return false;
  }
  const MemberQuery query{caller, KlassOfMirror(*mirror), Symbol::Intern(ToUtf8(self, *name)), DescriptorOf(self, type),
                          imposes_constraints};
  if (!EnsureLinked(self, *query.named)) return false;
  const ReferenceKind kind = KindOfMember(self, *member);
  if ((FlagsOf(self, *member) & kMemberIsField) == 0) return ResolveAsMethod(self, member, query, kind);
  // Java checks a field's access by the lookup's own rules.
  const Field* field = ResolveField(self, {nullptr, query.named, query.name, query.descriptor});
  if (field == nullptr) return false;
  FillWithField(self, member, *field, kind == ReferenceKind::kPutField || kind == ReferenceKind::kPutStatic);
  return true;
}

void ExpandMemberName(Thread& self, Handle member) {
  const Field* field = FieldOfMemberName(self, *member);
  const Method* method = field == nullptr ? MethodOfMemberName(self, *member) : nullptr;
  if (field == nullptr && method == nullptr) {
    Throw(self, "java/lang/InternalError", "nothing to expand");
    return;
  }
  if (!heap::Load<Ref>(self, *member, known_offsets.member_name)) {
    const Ref name = InternString(self, (field != nullptr ? field->name : method->name)->view());
    if (!name) return;
    heap::Store<Ref>(self, *member, known_offsets.member_name, name);
  }
  if (heap::Load<Ref>(self, *member, known_offsets.member_type)) return;
  // Java turns a descriptor into a type when it is asked for one.
  const Ref type = NewString(self, (field != nullptr ? field->descriptor : method->descriptor)->view());
  heap::Store<Ref>(self, *member, known_offsets.member_type, type);
}

const Field* FieldOfMemberName(Thread& self, Ref member) {
  if ((FlagsOf(self, member) & kMemberIsField) == 0) return nullptr;
  return heap::LoadPointer<Field>(self, member, known_offsets.member_target);
}

bool NeedsDispatch(Thread& self, Ref member) {
  const ReferenceKind kind = KindOfMember(self, member);
  return kind == ReferenceKind::kInvokeVirtual || kind == ReferenceKind::kInvokeInterface;
}

}  // namespace heddle
