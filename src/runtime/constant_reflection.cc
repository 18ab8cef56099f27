#include "src/runtime/constant_reflection.h"

#include <algorithm>

#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/member_lookup.h"
#include "src/runtime/reflection.h"
#include "src/runtime/resolution.h"

namespace heddle {

bool CheckConstant(Thread& self, const Klass& klass, int index, std::initializer_list<Tag> tags) {
  const bool exists = index > 0 && index < klass.constants().size();
  if (exists && (std::empty(tags) || std::ranges::contains(tags, klass.constants().tag(index)))) return true;
  ThrowMessage(self, "java/lang/IllegalArgumentException",
               exists ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
  return false;
}

Klass* LoadedClassConstant(const Klass& klass, int index) {
  Klass* resolved = ResolvedClass(klass, index);
  return resolved != nullptr ? resolved : FindLoadedClass(*klass.loader, Symbol::Intern(klass.constants().Text(index)));
}

Ref ReflectMemberConstant(Thread& self, Klass& klass, int index, bool load) {
  const ConstantTable& constants = klass.constants();
  const int class_index = constants.MemberClassIndex(index);
  const Klass* holder = load ? ResolveClass(self, klass, class_index) : LoadedClassConstant(klass, class_index);
  if (holder == nullptr) return {};
  const Symbol* name = Symbol::Intern(constants.Member(index).name);
  const Symbol* descriptor = Symbol::Intern(constants.Member(index).descriptor);
  const bool is_field = constants.tag(index) == Tag::kFieldref;
  if (is_field) {
    if (const Field* field = LookUpField(*holder, name, descriptor)) return Reflect(self, *field);
  } else if (const Method* method = LookUpMethod(*holder, name, descriptor)) {
    return Reflect(self, *method);
  }
  Throw(self, "java/lang/RuntimeException", "Unable to look up {} in target class", is_field ? "field" : "method");
  return {};
}

}  // namespace heddle
