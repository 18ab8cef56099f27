#include "src/runtime/native_calls.h"

#include <dlfcn.h>
#include <ffi.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "src/base/check.h"
#include "src/base/format.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/modified_utf8.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/jni_env.h"
#include "src/runtime/loader.h"
#include "src/runtime/strings.h"
#include "src/runtime/vm_settings.h"

namespace heddle {
namespace {

constinit void* java_library = nullptr;
constinit BootMethod find_native("java/lang/ClassLoader", "findNative",
                                 "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");

// The JNIEnv, and the receiver or the class.
constexpr size_t kLeadingArguments = 2;
// A function that takes at most this many integers and pointers, and nothing else, is called without libffi, whose
// general path costs more than all the rest of the call.
constexpr size_t kDirectArguments = 8;

struct NativeBinding {
  std::atomic<void*> function = nullptr;
  std::span<Kind> parameters;
  bool is_direct = false;
  ffi_cif signature;
};

ffi_type* FfiTypeOf(Kind kind) {
  static ffi_type* const kTypes[kKindCount] = {&ffi_type_uint8,   &ffi_type_sint8,  &ffi_type_uint16, &ffi_type_sint16,
                                               &ffi_type_sint32,  &ffi_type_sint64, &ffi_type_float,  &ffi_type_double,
                                               &ffi_type_pointer, &ffi_type_void};
  return kTypes[static_cast<int>(kind)];
}

bool IsFloating(Kind kind) { return kind == Kind::kFloat || kind == Kind::kDouble; }

NativeBinding& BindingOf(Method& method) {
  void* known = method.native_data.load(std::memory_order_acquire);
  if (known != nullptr) return *static_cast<NativeBinding*>(known);

  Arena& arena = method.holder->group->arena();
  auto* binding = arena.New<NativeBinding>();
  binding->parameters = arena.NewArray<Kind>(ParameterCount(method.descriptor->view()));
  const auto types = arena.NewArray<ffi_type*>(kLeadingArguments + binding->parameters.size());
  types[0] = types[1] = &ffi_type_pointer;
  size_t index = 0;
  for (const std::string_view parameter : Parameters(method.descriptor->view())) {
    binding->parameters[index] = KindOf(parameter.front());
    types[kLeadingArguments + index++] = FfiTypeOf(KindOf(parameter.front()));
  }
  binding->is_direct = types.size() <= kDirectArguments && !IsFloating(method.result) &&
                       std::ranges::none_of(binding->parameters, IsFloating);
  HEDDLE_CHECK(ffi_prep_cif(&binding->signature, FFI_DEFAULT_ABI, types.size(), FfiTypeOf(method.result),
                            types.data()) == FFI_OK);
  const bool won = method.native_data.compare_exchange_strong(known, binding, std::memory_order_acq_rel);
  return won ? *binding : *static_cast<NativeBinding*>(known);
}

void* FindThroughLoader(Thread& self, const Method& method, const std::string& symbol) {
  const HandleScope scope(self);
  const Handle entry_name = self.Keep(NewString(self, symbol));
  if (!entry_name) return nullptr;
  const Handle java_name = self.Keep(NewString(self, method.name->view()));
  if (!java_name) return nullptr;
  const Klass& holder = *method.holder;
  return reinterpret_cast<void*>(
      find_native.Call<int64_t>(self, holder.loader->object(), holder.mirror_root, entry_name, java_name));
}

void* FindByName(Thread& self, const Method& method) {
  const JniNames names = JniNamesOf(method.holder->name->view(), method.name->view(), method.descriptor->view());
  for (const std::string& symbol : names) {
    void* function = method.holder->loader->is_boot() ? FindInJavaLibrary(symbol.c_str()) : nullptr;
    if (function != nullptr) return function;
  }
  for (const std::string& symbol : names) {
    void* function = FindThroughLoader(self, method, symbol);
    if (function != nullptr || self.has_exception()) return function;
  }
  Throw(self, "java/lang/UnsatisfiedLinkError", "'{}'", method.SourceSignature());
  return nullptr;
}

// False if the result could be mistaken for another name's: a digit from 0 to 3 would follow a separator.
bool AppendMangled(std::string_view name, std::string& out) {
  bool follows_separator = true;
  for (const char16_t c : DecodeModifiedUtf8(name)) {
    if (follows_separator && c >= '0' && c <= '3') return false;
    follows_separator = c == '/';
    const size_t escape = std::u16string_view(u"_;[").find(c);
    if (follows_separator) {
      out += '_';
    } else if (escape != std::u16string_view::npos) {
      out += {'_', static_cast<char>('1' + escape)};
    } else if ((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
      out += static_cast<char>(c);
    } else {
      out += Format("_0{:04x}", static_cast<unsigned>(c));
    }
  }
  return true;
}

Slot AsJobject(Slot& slot) { return AsRoot(slot).get() ? reinterpret_cast<Slot>(&slot) : 0; }

// The ABI gives each integer a word of its own, and lets a function ignore the arguments that it does not declare.
Slot CallDirectly(void* function, const Slot* words) {
  using Function = Slot (*)(Slot, Slot, Slot, Slot, Slot, Slot, Slot, Slot);
  static_assert(kDirectArguments == 8);
  return reinterpret_cast<Function>(function)(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                                              words[7]);
}

Slot CallThroughFfi(ffi_cif& signature, void* function, Slot* words) {
  auto* addresses = static_cast<void**>(__builtin_alloca(signature.nargs * sizeof(void*)));
  for (size_t i = 0; i < signature.nargs; ++i) addresses[i] = words + i;
  Slot result = 0;
  ffi_call(&signature, reinterpret_cast<void (*)()>(function), &result, addresses);
  return result;
}

// The bits above a narrow result are undefined.
Slot FromNativeResult(Kind kind, Slot word) {
  switch (kind) {
    case Kind::kBoolean:
      return ToSlot(static_cast<jboolean>(word) != JNI_FALSE);
    case Kind::kByte:
      return ToSlot(static_cast<jbyte>(word));
    case Kind::kChar:
      return ToSlot(static_cast<jchar>(word));
    case Kind::kShort:
      return ToSlot(static_cast<jshort>(word));
    case Kind::kReference:
      return ToSlot(HandleOf(reinterpret_cast<jobject>(word)));
    default:
      return word;
  }
}

}  // namespace

JniNames JniNamesOf(std::string_view class_name, std::string_view method_name, std::string_view descriptor) {
  std::string name = "Java_";
  if (!AppendMangled(class_name, name)) return {};
  name += '_';
  if (!AppendMangled(method_name, name)) return {};
  JniNames names = {name};
  const auto parameters_end = descriptor.size() - ReturnType(descriptor).size() - 1;
  name += "__";
  if (AppendMangled(descriptor.substr(1, parameters_end - 1), name)) names.push_back(name);
  return names;
}

void* OpenJdkLibrary(std::string_view name, std::string& error) {
  void* library = dlopen(Format("{}/lib/lib{}.so", Settings().java_home, name).c_str(), RTLD_LAZY);
  if (library == nullptr) error = dlerror();
  return library;
}

bool OpenJavaLibrary(std::string& error) {
  java_library = OpenJdkLibrary("java", error);
  return java_library != nullptr;
}

void* FindInJavaLibrary(const char* symbol) { return dlsym(java_library, symbol); }

Ref NewPlatformString(Thread& self, const std::string& text) {
  if (std::ranges::all_of(text, [](signed char c) { return c > 0; })) return NewString(self, text);
  const auto decode = reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(FindInJavaLibrary("JNU_NewStringPlatform"));
  const HandleScope scope(self);
  JniEnv& env = JniEnv::Of(self);
  const NativeMethodScope locals(env);
  jstring result = nullptr;
  {
    const ScopedSafe safe(self);
    result = decode(&env, text.c_str());
  }
  return *HandleOf(result);
}

void RegisterNative(Method& method, void* function) {
  BindingOf(method).function.store(function, std::memory_order_release);
}

Slot CallNative(Thread& self, Method& method, Slot* arguments) {
  NativeBinding& binding = BindingOf(method);
  void* function = binding.function.load(std::memory_order_acquire);
  if (function == nullptr) [[unlikely]] {
    function = FindByName(self, method);
    if (function == nullptr) return 0;
    binding.function.store(function, std::memory_order_release);
  }

  JniEnv& env = JniEnv::Of(self);
  const NativeMethodScope locals(env);
  Slot few[kDirectArguments] = {};
  Slot* values = binding.is_direct ? few : static_cast<Slot*>(__builtin_alloca(binding.signature.nargs * sizeof(Slot)));
  Slot* value = values;
  *value++ = reinterpret_cast<Slot>(static_cast<JNIEnv*>(&env));
  // A local of its own for the class, since native code may delete it.
  *value++ =
      method.is_static() ? reinterpret_cast<Slot>(env.NewLocal(method.holder->mirror())) : AsJobject(*arguments++);
  for (const Kind kind : binding.parameters) {
    *value++ = kind == Kind::kReference ? AsJobject(*arguments) : *arguments;
    arguments += InfoOf(kind).slots;
  }

  Slot result = 0;
  ++self.foreign_calls;
  {
    const ScopedSafe safe(self);
    result = binding.is_direct ? CallDirectly(function, values) : CallThroughFfi(binding.signature, function, values);
  }
  --self.foreign_calls;
  return self.has_exception() ? 0 : FromNativeResult(method.result, result);
}

}  // namespace heddle
