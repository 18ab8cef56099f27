#include "src/runtime/builtins.h"

#include <unordered_map>
#include <vector>

#include "src/base/memory.h"

namespace heddle {
namespace {

using Registry = std::unordered_map<std::string_view, std::vector<BuiltinEntry>>;

Registry& EntriesByClass() {
  static Immortal<Registry> registry;
  return *registry;
}

void BindEntry(Klass& klass, const BuiltinEntry& entry) {
  const Symbol* name = Symbol::Intern(entry.name);
  bool bound = false;
  for (Method& method : klass.methods) {
    if (method.name != name || (!entry.descriptor.empty() && method.descriptor->view() != entry.descriptor)) continue;
    if (entry.argument_slots >= 0 && entry.argument_slots != method.argument_slots) {
      Fatal("the builtin for {} takes {} slots", method.QualifiedName(), entry.argument_slots);
    }
    method.builtin = entry.function;
    bound = true;
  }
  if (!bound) Fatal("this JDK has no method {}.{}{}", klass.JavaName(), entry.name, entry.descriptor);
}

}  // namespace

BuiltinTable::BuiltinTable(std::string_view class_name, std::initializer_list<BuiltinEntry> entries) noexcept {
  std::vector<BuiltinEntry>& all = EntriesByClass()[class_name];
  all.insert(all.end(), entries);
}

void BindBuiltins(Klass& klass) {
  const auto found = EntriesByClass().find(klass.name->view());
  if (found == EntriesByClass().end()) return;
  for (const BuiltinEntry& entry : found->second) BindEntry(klass, entry);
}

}  // namespace heddle
