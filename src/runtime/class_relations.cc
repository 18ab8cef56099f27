#include "src/runtime/class_relations.h"

#include <span>
#include <string_view>

#include "src/runtime/boot_member.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/resolution.h"

namespace heddle {
namespace {

constinit BootClass virtual_machine_error("java/lang/VirtualMachineError");

std::span<const InnerClass> InnerClassesOf(const Klass& klass) {
  return klass.file == nullptr ? std::span<const InnerClass>() : klass.file->inner_classes;
}

bool Names(const Klass& klass, int class_index, std::string_view name) {
  return class_index != 0 && klass.constants().Text(class_index) == name;
}

// Any class could claim to be a member, so the outer class must name the relation too.
bool CheckMembership(Thread& self, const Klass& outer, const Klass& inner) {
  for (const InnerClass& entry : InnerClassesOf(outer)) {
    if (Names(outer, entry.inner_index, inner.name->view()) && Names(outer, entry.outer_index, outer.name->view())) {
      return true;
    }
  }
  Throw(self, "java/lang/IncompatibleClassChangeError", "{} and {} disagree on InnerClasses attribute",
        outer.JavaName(), inner.JavaName());
  return false;
}

std::vector<Klass*> ResolveLeniently(Thread& self, Klass& klass, std::span<const uint16_t> indices) {
  const Klass& fatal = virtual_machine_error.Get(self);
  std::vector<Klass*> classes;
  for (const uint16_t index : indices) {
    Klass* resolved = ResolveClass(self, klass, index);
    if (IsInstance(self.pending_exception.get(), fatal)) return {};
    self.TakeException();
    if (resolved != nullptr && resolved->file != nullptr) classes.push_back(resolved);
  }
  return classes;
}

}  // namespace

const InnerClass* OwnInnerClassEntry(const Klass& klass) {
  for (const InnerClass& entry : InnerClassesOf(klass)) {
    if (Names(klass, entry.inner_index, klass.file->name())) return &entry;
  }
  return nullptr;
}

Klass* DeclaringClassOf(Thread& self, Klass& klass) {
  const InnerClass* entry = OwnInnerClassEntry(klass);
  if (entry == nullptr || entry->outer_index == 0) return nullptr;
  Klass* outer = ResolveClass(self, klass, entry->outer_index);
  return outer != nullptr && CheckMembership(self, *outer, klass) ? outer : nullptr;
}

std::vector<Klass*> MemberClassesOf(Thread& self, Klass& klass) {
  std::vector<Klass*> members;
  for (const InnerClass& entry : InnerClassesOf(klass)) {
    if (entry.inner_index == 0 || !Names(klass, entry.outer_index, klass.file->name())) continue;
    Klass* member = ResolveClass(self, klass, entry.inner_index);
    if (member == nullptr) return {};
    members.push_back(member);
  }
  return members;
}

std::vector<Klass*> NestMembersOf(Thread& self, Klass& klass) {
  if (klass.file == nullptr) return {&klass};
  Klass* host = NestHostOf(self, klass);
  if (host == nullptr) return {};
  std::vector<Klass*> members = {host};
  for (Klass* listed : ResolveLeniently(self, *host, host->file->nest_members)) {
    if (NestHostOf(self, *listed) == host) members.push_back(listed);
    if (self.has_exception()) return {};
  }
  return members;
}

std::vector<Klass*> PermittedSubclassesOf(Thread& self, Klass& klass) {
  if (klass.file == nullptr) return {};
  return ResolveLeniently(self, klass, klass.file->permitted_subclasses);
}

}  // namespace heddle
