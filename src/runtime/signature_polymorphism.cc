#include "src/runtime/signature_polymorphism.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/object/well_known.h"
#include "src/runtime/class_builder.h"
#include "src/runtime/loader.h"

namespace heddle {
namespace {

constexpr std::pair<std::string_view, Linker> kLinkers[] = {
    {"invokeBasic", Linker::kInvokeBasic},     {"linkToStatic", Linker::kToStatic},
    {"linkToSpecial", Linker::kToSpecial},     {"linkToVirtual", Linker::kToVirtual},
    {"linkToInterface", Linker::kToInterface}, {"linkToNative", Linker::kToNative},
};

struct Specializations {
  Mutex mutex;
  std::map<std::pair<Linker, const Symbol*>, Method*> methods HEDDLE_GUARDED_BY(mutex);
};

std::string_view Erase(std::string_view type) {
  const Kind kind = KindOf(type.front());
  if (kind == Kind::kReference) return "Ljava/lang/Object;";
  return kind < Kind::kInt ? "I" : type;
}

const Symbol* EraseDescriptor(std::string_view descriptor) {
  std::string erased = "(";
  for (const std::string_view parameter : Parameters(descriptor)) erased += Erase(parameter);
  erased += ')';
  erased += Erase(ReturnType(descriptor));
  return Symbol::Intern(erased);
}

Method* MakeLinker(const Method& declared, Linker linker, const Symbol* descriptor) {
  Arena& arena = declared.holder->group->arena();
  auto* info = arena.New<MethodInfo>();
  info->access_flags = (declared.access_flags & kAccStatic) | kAccNative | kAccFinal | kAccSynthetic;
  info->vm_annotations = kHiddenFrame | kLambdaFormCompiled;
  auto* method = arena.New<Method>();
  FillMethod(*method, *info, declared.name, descriptor);
  method->holder = declared.holder;
  method->linker = linker;
  return method;
}

}  // namespace

bool IsSignaturePolymorphic(const Method& method) {
  return (method.holder == known_classes.method_handle || method.holder == known_classes.var_handle) &&
         method.is_native() && (method.access_flags & kAccVarargs) != 0;
}

Method* FindSignaturePolymorphic(const Klass& klass, const Symbol* name) {
  for (const Klass* holder : {known_classes.method_handle, known_classes.var_handle}) {
    if (!klass.IsSubtypeOf(*holder)) continue;
    for (Method& method : holder->methods) {
      if (method.name == name && IsSignaturePolymorphic(method)) return &method;
    }
  }
  return nullptr;
}

Method* SpecializeLinker(Method& declared, std::string_view descriptor) {
  const auto* row = std::ranges::find(kLinkers, declared.name->view(), [](const auto& entry) { return entry.first; });
  if (row == std::end(kLinkers)) return &declared;
  const Symbol* erased = EraseDescriptor(descriptor);
  static Immortal<Specializations> all;
  Specializations& specializations = *all;
  MutexLock lock(specializations.mutex);
  Method*& method = specializations.methods[{row->second, erased}];
  if (method == nullptr) method = MakeLinker(declared, row->second, erased);
  return method;
}

}  // namespace heddle
