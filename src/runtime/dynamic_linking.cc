#include "src/runtime/dynamic_linking.h"

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/access_control.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/boxing.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/method_handles.h"
#include "src/runtime/resolution.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr const char* kNatives = "java/lang/invoke/MethodHandleNatives";

constinit BootMethod find_method_type(kNatives, "findMethodHandleType",
                                      "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
constinit BootMethod link_handle(
    kNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;");
constinit BootMethod link_constant(
    kNatives, "linkDynamicConstant",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
constinit BootMethod link_call_site(kNatives, "linkCallSite",
                                    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                                    "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit BootMethod link_method(kNatives, "linkMethod",
                                 "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                                 "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");

Klass* AccessibleType(Thread& self, Loader& loader, const Klass* from, std::string_view descriptor) {
  Klass* type = LoadType(self, loader, descriptor);
  return type != nullptr && (from == nullptr || CheckClassAccess(self, *from, *type)) ? type : nullptr;
}

struct NameAndType {
  Handle name;
  Handle type;  // A MethodType or a Class.
};

// Of a member reference or a dynamic entry. The type is null on failure.
NameAndType ResolveNameAndType(Thread& self, Klass& from, int index) {
  const auto [name, descriptor] = from.constants().Member(index);
  const Handle name_string = self.Keep(InternString(self, name));
  if (!name_string) return {};
  if (descriptor.starts_with('(')) return {name_string, self.Keep(MethodTypeOf(self, *from.loader, &from, descriptor))};
  const Klass* type = AccessibleType(self, *from.loader, &from, descriptor);
  return {name_string, type == nullptr ? Handle() : type->mirror_root};
}

Ref LinkMethodHandle(Thread& self, Klass& from, int index) {
  const ConstantTable& constants = from.constants();
  const int member = constants.HandleMemberIndex(index);
  const Klass* named = ResolveClass(self, from, constants.MemberClassIndex(member));
  if (named == nullptr) return {};
  if (constants.tag(member) != Tag::kFieldref &&
      named->is_interface() != (constants.tag(member) == Tag::kInterfaceMethodref)) {
    Throw(self, "java/lang/IncompatibleClassChangeError", "Inconsistent constant pool data in classfile for class {}",
          named->JavaName());
    return {};
  }
  const auto [name, type] = ResolveNameAndType(self, from, member);
  if (!type) return {};
  return link_handle.Call<Ref>(self, from.mirror_root, static_cast<int32_t>(constants.HandleKind(index)),
                               named->mirror_root, name, type);
}

Ref BoxedConstant(Thread& self, Klass& from, int index) {
  const ConstantTable& constants = from.constants();
  switch (constants.tag(index)) {
    case Tag::kInteger:
      return Box(self, Kind::kInt, constants.Bits32(index));
    case Tag::kFloat:
      return Box(self, Kind::kFloat, constants.Bits32(index));
    case Tag::kLong:
      return Box(self, Kind::kLong, constants.Bits64(index));
    case Tag::kDouble:
      return Box(self, Kind::kDouble, constants.Bits64(index));
    default:
      return *ResolveObjectConstant(self, from, index);
  }
}

// What linkCallSite and linkDynamicConstant are told.
struct Bootstrap {
  bool Resolve(Thread& self, Klass& from, int index) {
    // Dynamic constants may be each other's arguments.
    if (!CheckNativeStack(self)) return false;
    const BootstrapMethod& entry = from.file->bootstrap_methods[from.constants().BootstrapIndex(index)];
    method = ResolveObjectConstant(self, from, entry.handle_index);
    if (!method) return false;
    site = ResolveNameAndType(self, from, index);
    if (!site.type) return false;
    if (entry.arguments.empty()) return true;
    arguments = self.Keep(NewArray(self, Kind::kReference, static_cast<int32_t>(entry.arguments.size())));
    for (size_t i = 0; i < entry.arguments.size() && !self.has_exception(); ++i) {
      const Ref value = BoxedConstant(self, from, entry.arguments[i]);
      heap::StoreElement<Ref>(self, *arguments, i, value);
    }
    return !self.has_exception();
  }

  Handle method;
  NameAndType site;
  Handle arguments;
};

// `upcall` is given an array for the appendix, and returns the MemberName of the static method to call.
bool LinkToAdapter(Thread& self, Klass& from, CallLink& link, FunctionRef<Ref(Handle)> upcall) {
  const Handle appendix_box = self.Keep(NewArray(self, Kind::kReference, 1));
  if (!appendix_box) return false;
  const Ref member = upcall(appendix_box);
  if (!member) return false;
  link.method = MethodOfMemberName(self, member);
  from.group->DependOn(*link.method->holder->group);
  link.dispatch = Dispatch::kStatic;
  link.argument_slots = link.method->argument_slots;
  if (const Ref appendix = heap::LoadElement<Ref>(self, *appendix_box, 0)) {
    link.appendix = from.group->roots().Add(appendix);
    --link.argument_slots;
  }
  return EnsureInitialized(self, *link.method->holder);
}

}  // namespace

Ref MethodTypeOf(Thread& self, Loader& loader, const Klass* from, std::string_view descriptor) {
  HandleScope scope(self);
  Klass* class_array = ArrayClassOf(self, *known_classes.mirror);
  if (class_array == nullptr) return {};
  const Handle parameters = self.Keep(NewArray(self, *class_array, ParameterCount(descriptor)));
  if (!parameters) return {};
  size_t count = 0;
  for (const std::string_view parameter : Parameters(descriptor)) {
    const Klass* type = AccessibleType(self, loader, from, parameter);
    if (type == nullptr) return {};
    heap::StoreElement<Ref>(self, *parameters, count++, type->mirror());
  }
  const Klass* result = AccessibleType(self, loader, from, ReturnType(descriptor));
  return result == nullptr ? Ref() : find_method_type.Call<Ref>(self, result->mirror_root, parameters);
}

Ref LinkDynamicConstant(Thread& self, Klass& from, int index) {
  HandleScope scope(self);
  const Tag tag = from.constants().tag(index);
  if (tag == Tag::kMethodType) return MethodTypeOf(self, *from.loader, &from, from.constants().Text(index));
  if (tag == Tag::kMethodHandle) return LinkMethodHandle(self, from, index);
  Bootstrap bootstrap;
  if (!bootstrap.Resolve(self, from, index)) return {};
  return link_constant.Call<Ref>(self, from.mirror_root, bootstrap.method, bootstrap.site.name, bootstrap.site.type,
                                 bootstrap.arguments);
}

bool LinkInvokeDynamic(Thread& self, Klass& from, int index, CallLink& link) {
  HandleScope scope(self);
  Bootstrap bootstrap;
  return bootstrap.Resolve(self, from, index) && LinkToAdapter(self, from, link, [&](Handle appendix_box) {
           return link_call_site.Call<Ref>(self, from.mirror_root, bootstrap.method, bootstrap.site.name,
                                           bootstrap.site.type, bootstrap.arguments, appendix_box);
         });
}

bool LinkPolymorphicCall(Thread& self, Klass& from, int index, CallLink& link) {
  HandleScope scope(self);
  const Handle holder = link.method->holder->mirror_root;
  const NameAndType site = ResolveNameAndType(self, from, index);
  return site.type && LinkToAdapter(self, from, link, [&](Handle appendix_box) {
           return link_method.Call<Ref>(self, from.mirror_root, static_cast<int32_t>(ReferenceKind::kInvokeVirtual),
                                        holder, site.name, site.type, appendix_box);
         });
}

}  // namespace heddle
