#include "src/runtime/resolution.h"

#include <algorithm>

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/access_control.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/dynamic_linking.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/member_resolution.h"
#include "src/runtime/signature_polymorphism.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr const char* kIncompatible = "java/lang/IncompatibleClassChangeError";
constexpr int kFirstVersionWithStrictFinals = 53;

// An entry with this bit is the root of the LinkageError that resolving it threw.
constexpr uintptr_t kFailed = 1;

constinit BootClass virtual_machine_error("java/lang/VirtualMachineError");

bool HasFailed(const void* entry) { return (reinterpret_cast<uintptr_t>(entry) & kFailed) != 0; }

void* Peek(const Klass& from, int index) {
  void* entry = from.resolved[index].load(std::memory_order_acquire);
  return HasFailed(entry) ? nullptr : entry;
}

void ThrowAgain(Thread& self, const void* entry) {
  const Handle first(reinterpret_cast<RefSlot*>(reinterpret_cast<uintptr_t>(entry) & ~kFailed));
  const Ref cause = heap::Load<Ref>(self, *first, known_offsets.throwable_cause);
  const Handle message = self.Keep(heap::Load<Ref>(self, *first, known_offsets.throwable_message));
  const Ref again = NewThrowable(self, *KlassOf(*first), message, self.Keep(cause == *first ? Ref() : cause));
  if (again) self.pending_exception.set(again);
}

// The query's class is null on failure.
MemberQuery QueryFor(Thread& self, Klass& from, int index) {
  const ConstantTable::NameAndType member = from.constants().Member(index);
  return {&from, ResolveClass(self, from, from.constants().MemberClassIndex(index)), Symbol::Intern(member.name),
          Symbol::Intern(member.descriptor)};
}

bool CheckFinalWrite(Thread& self, const Method& from, const Field& field) {
  const char* kind = field.is_static() ? "static" : "non-static";
  const bool is_initializer = field.is_static() ? from.is_class_initializer() : from.is_constructor();
  if (from.holder != field.holder) {
    Throw(self, "java/lang/IllegalAccessError",
          "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class", kind,
          field.holder->JavaName(), field.name->view(), from.holder->JavaName());
  } else if (!is_initializer && from.holder->file->major_version >= kFirstVersionWithStrictFinals) {
    Throw(self, "java/lang/IllegalAccessError",
          "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ", kind,
          field.holder->JavaName(), field.name->view(), from.name->view(), field.is_static() ? "<clinit>" : "<init>");
  }
  return !self.has_exception();
}

Method* ResolveMethodConstant(Thread& self, Klass& from, int index) {
  const MemberQuery query = QueryFor(self, from, index);
  if (query.named == nullptr) return nullptr;
  if (query.named->is_interface() != (from.constants().tag(index) == Tag::kInterfaceMethodref)) {
    Throw(self, kIncompatible, "Found {} {}, but {} was expected", query.named->is_interface() ? "interface" : "class",
          query.named->JavaName(), query.named->is_interface() ? "class" : "interface");
    return nullptr;
  }
  return ResolveMethod(self, query);
}

ReferenceKind KindOfCall(Opcode opcode) {
  switch (opcode) {
    case Opcode::kInvokestatic:
      return ReferenceKind::kInvokeStatic;
    case Opcode::kInvokespecial:
      return ReferenceKind::kInvokeSpecial;
    case Opcode::kInvokeinterface:
      return ReferenceKind::kInvokeInterface;
    default:
      return ReferenceKind::kInvokeVirtual;
  }
}

bool IsNestMember(const Klass& host, const Klass& klass) {
  return host.file != nullptr && host.package == klass.package &&
         std::ranges::any_of(host.file->nest_members,
                             [&](uint16_t index) { return host.constants().Text(index) == klass.name->view(); });
}

}  // namespace

void* ResolveOnce(Thread& self, ClassGroup& group, std::atomic<void*>& entry, FunctionRef<void*()> resolve) {
  InvalidateRefs();
  HandleScope scope(self);
  void* known = entry.load(std::memory_order_acquire);
  if (known == nullptr) {
    void* result = resolve();
    if (result == nullptr) {
      if (!IsInstance(self.pending_exception.get(), *known_classes.linkage_error)) return nullptr;
      const Handle error = group.roots().Add(self.pending_exception.get());
      result = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(error.slot()) | kFailed);
    }
    if (entry.compare_exchange_strong(known, result)) return HasFailed(result) ? nullptr : result;
    self.TakeException();
  }
  if (!HasFailed(known)) return known;
  ThrowAgain(self, known);
  return nullptr;
}

Klass* ResolvedClass(const Klass& from, int index) { return static_cast<Klass*>(Peek(from, index)); }

Klass* ResolveClass(Thread& self, Klass& from, int index) {
  return static_cast<Klass*>(ResolveOnce(self, *from.group, from.resolved[index], [&]() -> void* {
    Klass* klass = LoadClass(self, *from.loader, from.constants().Text(index));
    return klass != nullptr && CheckClassAccess(self, from, *klass) ? klass : nullptr;
  }));
}

Field* LinkField(Thread& self, const Method& from, int index, Opcode opcode) {
  Klass& klass = *from.holder;
  auto* field = static_cast<Field*>(ResolveOnce(self, *klass.group, klass.resolved[index], [&]() -> void* {
    const MemberQuery query = QueryFor(self, klass, index);
    return query.named == nullptr ? nullptr : ResolveField(self, query);
  }));
  if (field == nullptr) return nullptr;
  const bool wants_static = opcode == Opcode::kGetstatic || opcode == Opcode::kPutstatic;
  if (field->is_static() != wants_static) {
    Throw(self, kIncompatible, "Expected {} field {}.{}", wants_static ? "static" : "non-static",
          field->holder->JavaName(), field->name->view());
    return nullptr;
  }
  const bool writes = opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic;
  return writes && field->is_final() && !CheckFinalWrite(self, from, *field) ? nullptr : field;
}

bool LinkCall(Thread& self, Klass& from, int index, Opcode opcode, CallLink& link) {
  auto* method = static_cast<Method*>(ResolveOnce(self, *from.group, from.resolved[index],
                                                  [&]() -> void* { return ResolveMethodConstant(self, from, index); }));
  if (method == nullptr) return false;
  Klass& named = *ResolvedClass(from, from.constants().MemberClassIndex(index));
  if (!LinkResolvedMethod(self, &from, named, *method, KindOfCall(opcode), link)) return false;
  return !IsSignaturePolymorphic(*method) || LinkPolymorphicCall(self, from, index, link);
}

Handle ResolvedObjectConstant(const Klass& from, int index) {
  void* entry = Peek(from, index);
  if (entry != nullptr && from.constants().tag(index) == Tag::kClass) return static_cast<Klass*>(entry)->mirror_root;
  return Handle(static_cast<RefSlot*>(entry));
}

Handle ResolveObjectConstant(Thread& self, Klass& from, int index) {
  const Tag tag = from.constants().tag(index);
  if (tag == Tag::kClass) {
    const Klass* klass = ResolveClass(self, from, index);
    return klass == nullptr ? Handle() : klass->mirror_root;
  }
  return Handle(static_cast<RefSlot*>(ResolveOnce(self, *from.group, from.resolved[index], [&]() -> void* {
    const Ref value =
        tag == Tag::kString ? InternString(self, from.constants().Text(index)) : LinkDynamicConstant(self, from, index);
    return self.has_exception() ? nullptr : from.group->roots().Add(value).slot();
  })));
}

Klass* NestHostOf(Thread& self, Klass& klass) {
  if (Klass* known = klass.nest_host.load(std::memory_order_acquire)) return known;
  Klass* host = &klass;
  if (klass.file != nullptr && klass.file->nest_host_index != 0) {
    const Klass& fatal = virtual_machine_error.Get(self);
    Klass* claimed = ResolveClass(self, klass, klass.file->nest_host_index);
    if (IsInstance(self.pending_exception.get(), fatal)) return nullptr;
    self.TakeException();
    if (claimed != nullptr && IsNestMember(*claimed, klass)) host = claimed;
  }
  klass.nest_host.store(host, std::memory_order_release);
  return host;
}

}  // namespace heddle
