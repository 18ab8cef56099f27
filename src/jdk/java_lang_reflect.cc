// The natives of reflected members and of jdk.internal.reflect.ConstantPool.
#include <span>
#include <string_view>

#include "src/object/well_known.h"
#include "src/runtime/builtins.h"
#include "src/runtime/constant_reflection.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/reflection.h"
#include "src/runtime/resolution.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

template <auto member_of>
Ref GetTypeAnnotations(Thread& self, Handle member) {
  return AttributeBytes(self, member_of(self, member).info->type_annotations);
}

const BuiltinTable kExecutable("java/lang/reflect/Executable",
                               {Bind<ReflectParameters>("getParameters0"),
                                Bind<GetTypeAnnotations<MethodOfReflected>>("getTypeAnnotationBytes0")});
const BuiltinTable kField("java/lang/reflect/Field",
                          {Bind<GetTypeAnnotations<FieldOfReflected>>("getTypeAnnotationBytes0")});
const BuiltinTable kMethodAccessor("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
                                   {Bind<InvokeReflected>("invoke0")});
const BuiltinTable kConstructorAccessor("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
                                        {Bind<ConstructReflected>("newInstance0")});

// A ConstantPool passes the mirror of its class. `read` gets a constant that has one of the tags.
template <auto read, Tag... tags>
auto At(Thread& self, Ref /*pool*/, Ref mirror, int32_t index) {
  Klass& klass = *KlassOfMirror(mirror);
  return CheckConstant(self, klass, index, {tags...}) ? read(self, klass, index) : decltype(read(self, klass, index))();
}

template <auto read, Tag... more_tags>
constexpr auto kAtMember = At<read, Tag::kFieldref, Tag::kMethodref, Tag::kInterfaceMethodref, more_tags...>;

Ref Strings(Thread& self, std::initializer_list<std::string_view> texts) {
  return MakeArray(self, *known_classes.string, texts.size(),
                   [&](size_t i) { return NewString(self, std::data(texts)[i]); });
}

int32_t GetSize(Thread& /*self*/, Ref /*pool*/, Ref mirror) { return KlassOfMirror(mirror)->constants().size(); }
Ref Class(Thread& self, Klass& klass, int index) { return MirrorOrNull(ResolveClass(self, klass, index)); }
Ref LoadedClass(Thread& /*self*/, Klass& klass, int index) { return MirrorOrNull(LoadedClassConstant(klass, index)); }
Ref Member(Thread& self, Klass& klass, int index) { return ReflectMemberConstant(self, klass, index, true); }
Ref LoadedMember(Thread& self, Klass& klass, int index) { return ReflectMemberConstant(self, klass, index, false); }
Ref String(Thread& self, Klass& klass, int index) { return *ResolveObjectConstant(self, klass, index); }
int32_t ClassIndex(Thread& /*self*/, Klass& klass, int index) { return klass.constants().MemberClassIndex(index); }
int32_t NameAndTypeIndex(Thread& /*self*/, Klass& klass, int index) { return klass.constants().Second(index); }

// A slot holds a float or a double as its bits.
int32_t Bits32(Thread& /*self*/, Klass& klass, int index) {
  return static_cast<int32_t>(klass.constants().Bits32(index));
}
int64_t Bits64(Thread& /*self*/, Klass& klass, int index) {
  return static_cast<int64_t>(klass.constants().Bits64(index));
}
int8_t TagOf(Thread& /*self*/, Klass& klass, int index) { return static_cast<int8_t>(klass.constants().tag(index)); }

Ref MemberTexts(Thread& self, Klass& klass, int index) {
  const ConstantTable& constants = klass.constants();
  const auto [name, descriptor] = constants.Member(index);
  return Strings(self, {constants.Text(constants.MemberClassIndex(index)), name, descriptor});
}

Ref NameAndTypeTexts(Thread& self, Klass& klass, int index) {
  const auto [name, descriptor] = klass.constants().NameAndTypeAt(index);
  return Strings(self, {name, descriptor});
}

const BuiltinTable kConstantPool(
    "jdk/internal/reflect/ConstantPool",
    {
        Bind<GetSize>("getSize0"),
        Bind<At<TagOf>>("getTagAt0"),
        Bind<At<Class, Tag::kClass>>("getClassAt0"),
        Bind<At<LoadedClass, Tag::kClass>>("getClassAtIfLoaded0"),
        Bind<At<Member, Tag::kMethodref, Tag::kInterfaceMethodref>>("getMethodAt0"),
        Bind<At<LoadedMember, Tag::kMethodref, Tag::kInterfaceMethodref>>("getMethodAtIfLoaded0"),
        Bind<At<Member, Tag::kFieldref>>("getFieldAt0"),
        Bind<At<LoadedMember, Tag::kFieldref>>("getFieldAtIfLoaded0"),
        Bind<kAtMember<ClassIndex>>("getClassRefIndexAt0"),
        Bind<kAtMember<MemberTexts>>("getMemberRefInfoAt0"),
        Bind<kAtMember<NameAndTypeIndex, Tag::kInvokeDynamic>>("getNameAndTypeRefIndexAt0"),
        Bind<At<NameAndTypeTexts, Tag::kNameAndType>>("getNameAndTypeRefInfoAt0"),
        Bind<At<Bits32, Tag::kInteger>>("getIntAt0"),
        Bind<At<Bits32, Tag::kFloat>>("getFloatAt0"),
        Bind<At<Bits64, Tag::kLong>>("getLongAt0"),
        Bind<At<Bits64, Tag::kDouble>>("getDoubleAt0"),
        Bind<At<String, Tag::kString>>("getStringAt0"),
        Bind<At<AttributeText, Tag::kUtf8>>("getUTF8At0"),
    });

}  // namespace
}  // namespace heddle
