#include "src/runtime/member_resolution.h"

#include "src/base/format.h"
#include "src/runtime/access_control.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader_constraints.h"
#include "src/runtime/member_lookup.h"
#include "src/runtime/modules.h"
#include "src/runtime/signature_polymorphism.h"

namespace heddle {
namespace {

constexpr const char* kIncompatible = "java/lang/IncompatibleClassChangeError";

bool ImposeConstraints(Thread& self, const MemberQuery& query, const Klass& holder, std::string_view what) {
  if (!query.imposes_constraints) return true;
  const Symbol* disputed = ConstrainLoaders(query.descriptor->view(), *query.from->loader, *holder.loader);
  if (disputed == nullptr) return true;
  Throw(self, "java/lang/LinkageError",
        "loader constraint violation: when resolving {} {}.{} the class loader {} of the current class, {}, and the "
        "class "
        "loader {} for the {}'s defining class have different Class objects for the type {} used in the signature ({})",
        what, holder.JavaName(), query.name->view(), query.from->loader->Describe(self), query.from->JavaName(),
        holder.loader->Describe(self), what, DottedName(disputed->view()), DescribeOrigins(self, *query.from, holder));
  return false;
}

// JVMS 6.5, invokespecial.
Method* SelectSpecial(Thread& self, const Klass* from, const Klass& named, Method& resolved) {
  if (resolved.is_constructor()) return &resolved;
  const bool names_superclass = from != nullptr && from != &named && !named.is_interface() && from->IsSubtypeOf(named);
  const Klass& start = names_superclass ? *from->super : named;
  Method* method = names_superclass ? LookUpMethod(start, resolved.name, resolved.descriptor) : &resolved;
  if (method->is_static()) {
    Throw(self, kIncompatible, "Expected instance not static method '{}'", method->SourceSignature());
  } else if (method->is_abstract()) {
    Throw(self, "java/lang/AbstractMethodError", "'{}'", method->SourceSignature());
  } else if (method->holder->is_interface() && method->holder != &start &&
             ChooseDefaultMethod(start, method->name, method->descriptor).rival != nullptr) {
    ThrowNoImplementation(self, start, *method);
  }
  return self.has_exception() ? nullptr : method;
}

}  // namespace

Field* ResolveField(Thread& self, const MemberQuery& query) {
  Field* field = LookUpField(*query.named, query.name, query.descriptor);
  if (field == nullptr) {
    Throw(self, "java/lang/NoSuchFieldError", "Class {} does not have member field '{} {}'", query.named->JavaName(),
          SourceTypeName(query.descriptor->view()), query.name->view());
    return nullptr;
  }
  if (query.from == nullptr) return field;
  const bool allowed = CheckFieldAccess(self, *query.from, *query.named, *field) &&
                       ImposeConstraints(self, query, *field->holder, "field");
  return allowed ? field : nullptr;
}

Method* ResolveMethod(Thread& self, const MemberQuery& query) {
  Method* method = LookUpMethod(*query.named, query.name, query.descriptor);
  // A subclass of VarHandle has static methods named like the access modes, and the search meets those first.
  if (method == nullptr) method = FindSignaturePolymorphic(*query.named, query.name);
  Method* polymorphic = method != nullptr && IsSignaturePolymorphic(*method) ? method : nullptr;
  if (method == nullptr) {
    Throw(self, "java/lang/NoSuchMethodError", "'{}'", SourceSignature(*query.named, query.name, query.descriptor));
    return nullptr;
  }
  if (query.from != nullptr && !CheckMethodAccess(self, *query.from, *query.named, *method)) return nullptr;
  if (polymorphic != nullptr) return SpecializeLinker(*polymorphic, query.descriptor->view());
  return query.from == nullptr || ImposeConstraints(self, query, *method->holder, "method") ? method : nullptr;
}

Dispatch DispatchOf(const Method& method) {
  if (method.is_private() || method.is_final() || method.holder->is_final()) return Dispatch::kDirect;
  if (method.holder->is_interface()) return Dispatch::kInterface;
  return method.vtable_index == Method::kNoVtableIndex ? Dispatch::kDirect : Dispatch::kVirtual;
}

bool LinkResolvedMethod(Thread& self, const Klass* from, Klass& named, Method& method, ReferenceKind kind,
                        CallLink& link) {
  const bool is_static = kind == ReferenceKind::kInvokeStatic;
  if (method.is_static() != is_static) {
    is_static ? Throw(self, kIncompatible, "Expected static method '{}'", method.SourceSignature())
              : Throw(self, kIncompatible, "Expecting non-static method '{}'", method.SourceSignature());
    return false;
  }
  link.method = &method;
  link.named_class = &named;
  link.has_receiver = !is_static;
  link.checks_receiver = kind == ReferenceKind::kInvokeInterface;
  link.argument_slots = method.argument_slots;
  if (is_static) {
    link.dispatch = Dispatch::kStatic;
  } else if (kind == ReferenceKind::kInvokeVirtual || kind == ReferenceKind::kInvokeInterface) {
    link.dispatch = DispatchOf(method);
  } else {
    link.dispatch = Dispatch::kDirect;
    link.method = SelectSpecial(self, from, named, method);
  }
  return link.method != nullptr;
}

}  // namespace heddle
