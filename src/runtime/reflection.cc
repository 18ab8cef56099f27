#include "src/runtime/reflection.h"

#include <string>
#include <vector>

#include "src/classfile/descriptor.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boxing.h"
#include "src/runtime/calls.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/constant_reflection.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/resolution.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr int32_t kFieldModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccVolatile |
                                    kAccTransient | kAccSynthetic | kAccEnum;
constexpr int32_t kMethodModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                     kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract |
                                     kAccStrict | kAccSynthetic;
constexpr const char* kIllegalArgument = "java/lang/IllegalArgumentException";

// Field, Method or Constructor.
struct MemberClass {
  constexpr MemberClass(const char* name, const char* constructor_descriptor)
      : klass(name), holder(name, "clazz"), slot(name, "slot"), constructor(name, "<init>", constructor_descriptor) {}

  Klass& HolderOf(Thread& self, Handle member) { return *KlassOfMirror(ReadField<Ref>(self, member, holder)); }
  int32_t SlotOf(Thread& self, Handle member) { return ReadField<int32_t>(self, member, slot); }

  BootClass klass;
  BootField holder;
  BootField slot;
  BootMethod constructor;
};

constinit MemberClass field_class("java/lang/reflect/Field",
                                  "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/Class;IZILjava/lang/String;[B)V");
constinit MemberClass method_class("java/lang/reflect/Method",
                                   "(Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/Class;Ljava/lang/Class;"
                                   "[Ljava/lang/Class;IILjava/lang/String;[B[B[B)V");
constinit MemberClass constructor_class(
    "java/lang/reflect/Constructor",
    "(Ljava/lang/Class;[Ljava/lang/Class;[Ljava/lang/Class;IILjava/lang/String;[B[B)V");
constinit BootField method_parameter_types("java/lang/reflect/Method", "parameterTypes");
constinit BootField constructor_parameter_types("java/lang/reflect/Constructor", "parameterTypes");

constinit BootClass parameter_class("java/lang/reflect/Parameter");
constinit BootMethod new_parameter("java/lang/reflect/Parameter", "<init>",
                                   "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V");
constinit BootMethod new_target_exception("java/lang/reflect/InvocationTargetException", "<init>",
                                          "(Ljava/lang/Throwable;)V");

constexpr const char* kRecordComponent = "java/lang/reflect/RecordComponent";
constinit BootClass component_class(kRecordComponent);
constinit BootField component_holder(kRecordComponent, "clazz");
constinit BootField component_name(kRecordComponent, "name");
constinit BootField component_type(kRecordComponent, "type");
constinit BootField component_accessor(kRecordComponent, "accessor");
constinit BootField component_signature(kRecordComponent, "signature");
constinit BootField component_annotations(kRecordComponent, "annotations");
constinit BootField component_type_annotations(kRecordComponent, "typeAnnotations");

// Makes the parts of a member's object. After one part has failed the rest are null, so one check at the end will do.
class Parts {
 public:
  Parts(Thread& self, Klass& holder) : self_(self), holder_(holder), scope_(self) {}

  template <typename Make>
  Handle Keep(const Make& make) {
    return self_.has_exception() ? Handle() : self_.Keep(make());
  }
  // The library compares names by identity.
  Handle Name(int index) {
    return Keep([&] { return InternString(self_, holder_.constants().Utf8(index)); });
  }
  Handle Text(int index) {
    return Keep([&] { return AttributeText(self_, holder_, index); });
  }
  Handle Raw(Bytes attribute) {
    return Keep([&] { return AttributeBytes(self_, attribute); });
  }
  Handle Type(std::string_view descriptor) {
    return Keep([&] { return MirrorOrNull(LoadType(self_, *holder_.loader, descriptor)); });
  }
  Handle ParameterTypes(const Method& method) {
    Parameters next(method.descriptor->view());
    return Classes(ParameterCount(method.descriptor->view()), [&](size_t /*index*/) {
      const std::string_view descriptor = *next;
      ++next;
      return *Type(descriptor);
    });
  }
  Handle ExceptionTypes(const Method& method) {
    const auto indices = method.info->exceptions;
    return Classes(indices.size(), [&](size_t i) { return MirrorOrNull(ResolveClass(self_, holder_, indices[i])); });
  }

 private:
  Handle Classes(size_t count, FunctionRef<Ref(size_t)> make) {
    return Keep([&] { return MakeArray(self_, *known_classes.mirror, count, make); });
  }

  Thread& self_;
  Klass& holder_;
  HandleScope scope_;
};

template <typename Member, typename Filter>
Ref ReflectAll(Thread& self, Klass& klass, std::span<Member> members, MemberClass& kind, bool public_only,
               const Filter& wanted) {
  if (klass.file != nullptr && !EnsureLinked(self, klass)) return {};
  std::vector<const Member*> chosen;
  for (const Member& member : members) {
    if (wanted(member) && (!public_only || (member.access_flags & kAccPublic) != 0)) chosen.push_back(&member);
  }
  return MakeArray(self, kind.klass.Get(self), chosen.size(), [&](size_t i) { return Reflect(self, *chosen[i]); });
}

Ref ReflectComponent(Thread& self, Klass& klass, const MemberInfo& info) {
  Parts parts(self, klass);
  const std::string_view descriptor = klass.constants().Utf8(info.descriptor_index);
  const Method* accessor = klass.FindMethod(klass.constants().Utf8(info.name_index), "()" + std::string(descriptor));
  const Handle component = self.Keep(component_class.Allocate(self));
  if (!component) return {};
  const auto set = [&](BootField& field, Handle value) {
    if (value) WriteField(self, component, field, value);
  };
  set(component_holder, klass.mirror_root);
  set(component_name, parts.Name(info.name_index));
  set(component_type, parts.Type(descriptor));
  set(component_accessor, parts.Keep([&] { return accessor == nullptr ? Ref() : Reflect(self, *accessor); }));
  set(component_signature, parts.Text(info.signature_index));
  set(component_annotations, parts.Raw(info.annotations));
  set(component_type_annotations, parts.Raw(info.type_annotations));
  return self.has_exception() ? Ref() : *component;
}

// Appends `argument` as a `type`, or returns false if it cannot be converted. Reaches no safepoint.
bool PassArgument(Thread& self, const Klass& type, Ref argument, std::vector<Slot>& slots) {
  if (!type.is_primitive()) {
    slots.push_back(ToSlot(argument));
    return !argument || IsInstance(argument, type);
  }
  Unboxed unboxed = Unbox(self, argument);
  if (!Widen(unboxed.kind, type.kind, unboxed.value)) return false;
  slots.insert(slots.end(), InfoOf(type.kind).slots, unboxed.value);
  return true;
}

Ref WrapTargetException(Thread& self) {
  const Ref wrapper = new_target_exception.Construct(self, self.Keep(self.TakeException()));
  if (wrapper) self.pending_exception.set(wrapper);
  return {};
}

Ref CallWithBoxes(Thread& self, const Method& method, Handle types, Handle receiver, Handle arguments) {
  const int32_t given = arguments ? LengthOf(*arguments) : 0;
  if (given != LengthOf(*types)) {
    ThrowMessage(self, kIllegalArgument, "wrong number of arguments");
    return {};
  }
  std::vector<Slot> slots;
  if (!method.is_static()) slots.push_back(ToSlot(receiver));
  for (int32_t i = 0; i < given; ++i) {
    const Klass& type = *KlassOfMirror(heap::LoadElement<Ref>(self, *types, i));
    if (!PassArgument(self, type, heap::LoadElement<Ref>(self, *arguments, i), slots)) {
      ThrowMessage(self, kIllegalArgument, "argument type mismatch");
      return {};
    }
  }
  const Slot result = CallWithSlots(self, method, slots);
  return self.has_exception() ? WrapTargetException(self) : Box(self, method.result, result);
}

}  // namespace

Ref AttributeBytes(Thread& self, Bytes attribute) { return attribute.empty() ? Ref() : NewByteArray(self, attribute); }

Ref AttributeText(Thread& self, const Klass& klass, int utf8_index) {
  return utf8_index == 0 ? Ref() : NewString(self, klass.constants().Utf8(utf8_index));
}

Method& MethodOfReflected(Thread& self, Handle executable) {
  const Klass* plain_method = &method_class.klass.Get(self);
  MemberClass& kind = KlassOf(*executable) == plain_method ? method_class : constructor_class;
  return kind.HolderOf(self, executable).methods[kind.SlotOf(self, executable)];
}

Field& FieldOfReflected(Thread& self, Handle field) {
  return field_class.HolderOf(self, field).fields[field_class.SlotOf(self, field)];
}

Ref Reflect(Thread& self, const Field& field) {
  Klass& holder = *field.holder;
  Parts parts(self, holder);
  const Handle name = parts.Name(field.info->name_index);
  const Handle type = parts.Type(field.descriptor->view());
  const Handle signature = parts.Text(field.info->signature_index);
  const Handle annotations = parts.Raw(field.info->annotations);
  if (self.has_exception()) return {};
  const auto slot = static_cast<int32_t>(&field - holder.fields.data());
  return field_class.constructor.Construct(self, holder.mirror_root, name, type, field.access_flags & kFieldModifiers,
                                           field.is_trusted_final(), slot, signature, annotations);
}

Ref Reflect(Thread& self, const Method& method) {
  Klass& holder = *method.holder;
  const MethodInfo& info = *method.info;
  const auto slot = static_cast<int32_t>(&method - holder.methods.data());
  const int32_t modifiers = method.access_flags & kMethodModifiers;
  Parts parts(self, holder);
  const Handle parameters = parts.ParameterTypes(method);
  const Handle result = parts.Type(ReturnType(method.descriptor->view()));
  const Handle exceptions = parts.ExceptionTypes(method);
  const Handle name = parts.Name(info.name_index);
  const Handle signature = parts.Text(info.signature_index);
  const Handle annotations = parts.Raw(info.annotations);
  const Handle parameter_annotations = parts.Raw(info.parameter_annotations);
  const Handle annotation_default = parts.Raw(info.annotation_default);
  if (self.has_exception()) return {};
  if (method.is_constructor()) {
    return constructor_class.constructor.Construct(self, holder.mirror_root, parameters, exceptions, modifiers, slot,
                                                   signature, annotations, parameter_annotations);
  }
  return method_class.constructor.Construct(self, holder.mirror_root, name, parameters, result, exceptions, modifiers,
                                            slot, signature, annotations, parameter_annotations, annotation_default);
}

Ref ReflectFields(Thread& self, Klass& klass, bool public_only) {
  // The VM's own fields follow those of the class file.
  const auto declared = klass.fields.first(klass.file == nullptr ? 0 : klass.file->fields.size());
  return ReflectAll(self, klass, declared, field_class, public_only, [](const Field& /*field*/) { return true; });
}

Ref ReflectMethods(Thread& self, Klass& klass, bool public_only) {
  return ReflectAll(self, klass, klass.methods, method_class, public_only,
                    [](const Method& method) { return !method.is_constructor() && !method.is_class_initializer(); });
}

Ref ReflectConstructors(Thread& self, Klass& klass, bool public_only) {
  return ReflectAll(self, klass, klass.methods, constructor_class, public_only,
                    [](const Method& method) { return method.is_constructor(); });
}

Ref ReflectRecordComponents(Thread& self, Klass& klass) {
  if (klass.file == nullptr || !klass.file->has_record_attribute) return {};
  const auto components = klass.file->record_components;
  return MakeArray(self, component_class.Get(self), components.size(),
                   [&](size_t i) { return ReflectComponent(self, klass, components[i]); });
}

Ref ReflectParameters(Thread& self, Handle executable) {
  const Method& method = MethodOfReflected(self, executable);
  const Bytes attribute = method.info->parameters;  // A count, then a name and flags for each parameter.
  if (attribute.empty()) return {};
  return MakeArray(self, parameter_class.Get(self), attribute[0], [&](size_t i) {
    const uint8_t* entry = &attribute[1 + (4 * i)];
    const int name_index = ReadU2(entry);
    if (name_index != 0 && !CheckConstant(self, *method.holder, name_index, {Tag::kUtf8})) return Ref();
    const Handle name = self.Keep(AttributeText(self, *method.holder, name_index));
    if (self.has_exception()) return Ref();
    return new_parameter.Construct(self, name, int32_t{ReadU2(entry + 2)}, executable, static_cast<int32_t>(i));
  });
}

Ref Instantiate(Thread& self, Klass& klass) {
  if (&klass == known_classes.mirror) {
    ThrowMessage(self, "java/lang/IllegalAccessException", klass.JavaName());
    return {};
  }
  if (klass.file == nullptr || klass.is_abstract() || klass.is_interface()) {
    ThrowMessage(self, "java/lang/InstantiationException", klass.JavaName());
    return {};
  }
  return EnsureInitialized(self, klass) ? NewInstance(self, klass) : Ref();
}

Ref InvokeReflected(Thread& self, Handle method, Handle receiver, Handle arguments) {
  const HandleScope scope(self);
  Method* target = &MethodOfReflected(self, method);
  if (!EnsureInitialized(self, *target->holder)) return {};
  if (!target->is_static()) {
    if (!receiver) {
      Throw(self, "java/lang/NullPointerException");
      return {};
    }
    Klass& receiver_class = *KlassOf(*receiver);
    if (!receiver_class.IsSubtypeOf(*target->holder)) {
      ThrowMessage(self, kIllegalArgument, "object is not an instance of declaring class");
      return {};
    }
    target = SelectOrThrow(self, receiver_class, *target);
    if (target == nullptr) return WrapTargetException(self);
  }
  const Handle types = self.Keep(ReadField<Ref>(self, method, method_parameter_types));
  return CallWithBoxes(self, *target, types, receiver, arguments);
}

Ref ConstructReflected(Thread& self, Handle constructor, Handle arguments) {
  const HandleScope scope(self);
  const Method& target = MethodOfReflected(self, constructor);
  const Handle types = self.Keep(ReadField<Ref>(self, constructor, constructor_parameter_types));
  const Handle object = self.Keep(Instantiate(self, *target.holder));
  if (object) CallWithBoxes(self, target, types, object, arguments);
  return self.has_exception() ? Ref() : *object;
}

}  // namespace heddle
