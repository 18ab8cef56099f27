// JNI's functions for methods and fields. An ID is the address of the Method or the Field.
#include <cstdarg>
#include <span>
#include <string_view>

#include "src/frames/convention.h"
#include "src/gc/access.h"
#include "src/jdk/jni_table.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/member_lookup.h"
#include "src/runtime/native_calls.h"
#include "src/runtime/reflection.h"

namespace heddle::jni {
namespace {

constexpr const char* kNoSuchMethod = "java/lang/NoSuchMethodError";

template <bool is_static>
jmethodID GetMethodId(Thread& self, Klass& klass, const char* name, const char* descriptor) {
  if (!EnsureInitialized(self, klass)) return nullptr;
  Method* method = name[0] == '<' ? klass.FindMethod(name, descriptor)
                                  : LookUpMethod(klass, Symbol::Intern(name), Symbol::Intern(descriptor));
  if (method != nullptr && method->is_static() == is_static) return reinterpret_cast<jmethodID>(method);
  Throw(self, kNoSuchMethod, "{}{}.{}{}", is_static ? "static " : "", klass.Descriptor(), name, descriptor);
  return nullptr;
}

template <bool is_static>
jfieldID GetFieldId(Thread& self, Klass& klass, const char* name, const char* descriptor) {
  if (!EnsureInitialized(self, klass)) return nullptr;
  // A field of the other sort does not hide the one that is asked for.
  for (const Klass* from = &klass; from != nullptr; from = from->super) {
    Field* field = LookUpField(*from, Symbol::Intern(name), Symbol::Intern(descriptor));
    if (field != nullptr && field->is_static() == is_static) return reinterpret_cast<jfieldID>(field);
  }
  if (is_static) {
    ThrowMessage(self, "java/lang/NoSuchFieldError", name);
  } else {
    Throw(self, "java/lang/NoSuchFieldError", "{}.{} {}", klass.JavaName(), name, descriptor);
  }
  return nullptr;
}

template <typename Id, auto member_of>
Id FromReflected(Thread& self, Handle reflected) {
  auto& member = member_of(self, reflected);
  return EnsureInitialized(self, *member.holder) ? reinterpret_cast<Id>(&member) : nullptr;
}

template <typename Member>
Ref ToReflected(Thread& self, Klass& /*klass*/, Member& member, jboolean /*is_static*/) {
  return Reflect(self, member);
}

jint RegisterNatives(Thread& self, Klass& klass, const JNINativeMethod* entries, jint count) {
  for (const JNINativeMethod& entry : std::span(entries, count)) {
    Method* method = LookUpMethod(klass, Symbol::Intern(entry.name), Symbol::Intern(entry.signature));
    if (method == nullptr) {
      Throw(self, kNoSuchMethod, "Method '{}.{}{}' name or signature does not match", klass.JavaName(), entry.name,
            entry.signature);
      return JNI_ERR;
    }
    if (!method->is_native()) {
      Throw(self, kNoSuchMethod, "Method '{}' is not declared as native", method->SourceSignature());
      return JNI_ERR;
    }
    RegisterNative(*method, entry.fnPtr);
  }
  return JNI_OK;
}

jint UnregisterNatives(Thread& /*self*/, Klass& klass) {
  for (Method& method : klass.methods) {
    if (method.is_native()) RegisterNative(method, nullptr);
  }
  return JNI_OK;
}

// What Enter takes for a result of the C type T.
template <typename T>
auto ResultOf([[maybe_unused]] Slot slot) {
  if constexpr (!std::is_void_v<T>) return FromSlot<std::conditional_t<std::is_same_v<T, jobject>, Ref, T>>(slot);
}

template <typename T>
Slot SlotOf(T value) {
  if constexpr (std::is_same_v<T, jboolean>) {
    return ToSlot(value != JNI_FALSE);
  } else {
    return ToSlot(value);
  }
}

template <typename T>
auto GetField(Thread& self, Handle object, Field& field) {
  const Slot value = heap::LoadKind(self, field.kind, *object, field.offset, field.mode());
  // It may be a Reference's referent.
  if (field.holder == known_classes.reference && field.kind == Kind::kReference)
    heap::KeepAlive(self, FromSlot<Ref>(value));
  return ResultOf<T>(value);
}

template <typename T>
void SetField(Thread& self, Handle object, Field& field, T value) {
  heap::StoreKind(self, field.kind, *object, field.offset, SlotOf(value), field.mode());
}

template <typename T>
auto GetStaticField(Thread& self, Klass& /*klass*/, Field& field) {
  return GetField<T>(self, field.holder->mirror_root, field);
}

template <typename T>
void SetStaticField(Thread& self, Klass& /*klass*/, Field& field, T value) {
  SetField(self, field.holder->mirror_root, field, value);
}

// The arguments of a call, from a va_list or from an array.
class Arguments {
 public:
  explicit Arguments(va_list list) { va_copy(list_, list); }
  explicit Arguments(const jvalue* array) : array_(array), is_array_(true) {}
  ~Arguments() {
    if (!is_array_) va_end(list_);
  }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  Slot Next(Kind kind) {
    switch (kind) {
      case Kind::kBoolean:
        return SlotOf(Take<jint>(&jvalue::z));
      case Kind::kByte:
        return SlotOf(Take<jint>(&jvalue::b));
      case Kind::kChar:
        return SlotOf(Take<jint>(&jvalue::c));
      case Kind::kShort:
        return SlotOf(Take<jint>(&jvalue::s));
      case Kind::kInt:
        return SlotOf(Take<jint>(&jvalue::i));
      case Kind::kLong:
        return SlotOf(Take<jlong>(&jvalue::j));
      case Kind::kFloat:
        return SlotOf(Take<jdouble>(&jvalue::f));
      case Kind::kDouble:
        return SlotOf(Take<jdouble>(&jvalue::d));
      default:
        return SlotOf(HandleOf(Take<jobject>(&jvalue::l)));
    }
  }

 private:
  template <typename Promoted, typename T>
  T Take(T jvalue::* member) {
    return is_array_ ? (array_++)->*member : static_cast<T>(va_arg(list_, Promoted));
  }

  va_list list_;
  const jvalue* array_ = nullptr;
  bool is_array_ = false;
};

Slot CallExactly(Thread& self, Handle receiver, const Method& method, Arguments& arguments) {
  auto* slots = static_cast<Slot*>(__builtin_alloca((method.argument_slots + 1) * sizeof(Slot)));
  size_t count = 0;
  if (!method.is_static()) slots[count++] = ToSlot(receiver);
  for (const std::string_view parameter : Parameters(method.descriptor->view())) {
    const Kind kind = KindOf(parameter.front());
    slots[count] = slots[count + 1] = arguments.Next(kind);
    count += InfoOf(kind).slots;
  }
  return CallWithSlots(self, method, {slots, count});
}

bool CheckReceiver(Thread& self, Handle receiver) {
  if (!receiver) Throw(self, "java/lang/NullPointerException");
  return static_cast<bool>(receiver);
}

Slot Virtually(Thread& self, Handle receiver, Method& method, Arguments& arguments) {
  const Method* selected = CheckReceiver(self, receiver) ? SelectOrThrow(self, *KlassOf(*receiver), method) : nullptr;
  return selected == nullptr ? 0 : CallExactly(self, receiver, *selected, arguments);
}

Slot Directly(Thread& self, Handle receiver, Klass& /*klass*/, Method& method, Arguments& arguments) {
  return CheckReceiver(self, receiver) ? CallExactly(self, receiver, method, arguments) : 0;
}

Slot Statically(Thread& self, Klass& /*klass*/, Method& method, Arguments& arguments) {
  return EnsureInitialized(self, *method.holder) ? CallExactly(self, Handle(), method, arguments) : 0;
}

Slot Constructing(Thread& self, Klass& klass, Method& constructor, Arguments& arguments) {
  const Handle object = self.Keep(Instantiate(self, klass));
  if (object) CallExactly(self, object, constructor, arguments);
  return self.has_exception() ? 0 : ToSlot(object);
}

// The three forms of one kind of call. `Targets` are the parameters before the method's ID.
template <typename Result, auto call, typename... Targets>
struct CallForms {
  template <typename Source>
  static Result From(JNIEnv* env, Targets... targets, jmethodID method, Source source) {
    Arguments arguments(source);
    return Enter<Result>(env, [&](Thread& self) {
      return ResultOf<Result>(call(self, FromJni(targets)..., FromJni(method), arguments));
    });
  }

  static Result Variadic(JNIEnv* env, Targets... targets, jmethodID method, ...) {
    struct List {
      ~List() { va_end(items); }
      va_list items;
    } list;
    va_start(list.items, method);
    return From(env, targets..., method, list.items);
  }
};

}  // namespace

#define HEDDLE_CALL_FORMS(name, ...)             \
  table.name = CallForms<__VA_ARGS__>::Variadic; \
  table.name##V = CallForms<__VA_ARGS__>::From;  \
  table.name##A = CallForms<__VA_ARGS__>::From;

#define HEDDLE_CALLS(Type, type)                                                   \
  HEDDLE_CALL_FORMS(Call##Type##Method, type, Virtually, jobject)                  \
  HEDDLE_CALL_FORMS(CallNonvirtual##Type##Method, type, Directly, jobject, jclass) \
  HEDDLE_CALL_FORMS(CallStatic##Type##Method, type, Statically, jclass)

#define HEDDLE_FIELDS(Type, type)                                      \
  table.Get##Type##Field = Entry<GetField<type>>;                      \
  table.GetStatic##Type##Field = Entry<GetStaticField<type>>;          \
  table.Set##Type##Field = Entry<SetField<decltype(FromJni(type()))>>; \
  table.SetStatic##Type##Field = Entry<SetStaticField<decltype(FromJni(type()))>>;

void InstallMemberFunctions(JNINativeInterface_& table) {
  table.GetMethodID = Entry<GetMethodId<false>>;
  table.GetStaticMethodID = Entry<GetMethodId<true>>;
  table.GetFieldID = Entry<GetFieldId<false>>;
  table.GetStaticFieldID = Entry<GetFieldId<true>>;
  table.FromReflectedMethod = Entry<FromReflected<jmethodID, MethodOfReflected>>;
  table.FromReflectedField = Entry<FromReflected<jfieldID, FieldOfReflected>>;
  table.ToReflectedMethod = Entry<ToReflected<Method>>;
  table.ToReflectedField = Entry<ToReflected<Field>>;
  table.RegisterNatives = Entry<RegisterNatives>;
  table.UnregisterNatives = Entry<UnregisterNatives>;

  HEDDLE_CALL_FORMS(NewObject, jobject, Constructing, jclass)
  HEDDLE_JNI_PRIMITIVES(HEDDLE_CALLS)
  HEDDLE_CALLS(Object, jobject)
  HEDDLE_CALLS(Void, void)
  HEDDLE_JNI_PRIMITIVES(HEDDLE_FIELDS)
  HEDDLE_FIELDS(Object, jobject)
}

}  // namespace heddle::jni
