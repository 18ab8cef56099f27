#include "src/runtime/access_control.h"

#include "src/base/format.h"
#include "src/gc/heap.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/modules.h"
#include "src/runtime/resolution.h"

namespace heddle {
namespace {

constexpr const char* kIllegalAccess = "java/lang/IllegalAccessError";

std::string Describe(const Module& module) {
  if (module.is_named()) return Format("module {}", module.name->view());
  return Format("unnamed module @{:#010x}", heap::IdentityHash(*module.object));
}

// False with an exception pending only if a nest host could not be loaded for lack of stack or memory.
bool CanAccessMember(Thread& self, Klass& from, const Klass& named, Klass& holder, uint16_t flags) {
  if ((flags & kAccPublic) != 0 || &from == &holder) return true;
  if ((flags & kAccPrivate) != 0) {
    const Klass* host = NestHostOf(self, from);
    return host != nullptr && host == NestHostOf(self, holder);
  }
  if (from.package == holder.package) return true;
  return (flags & kAccProtected) != 0 && !from.is_interface() && from.IsSubtypeOf(holder) &&
         ((flags & kAccStatic) != 0 || named.IsSubtypeOf(from) || from.IsSubtypeOf(named));
}

const char* VisibilityOf(uint16_t flags) {
  if ((flags & kAccPrivate) != 0) return "private ";
  return (flags & kAccProtected) != 0 ? "protected " : "";
}

}  // namespace

bool CanAccessClass(const Package& from, const Klass& klass) {
  const Klass& element = klass.bottom();
  if (element.package == &from || element.is_primitive()) return true;
  return element.is_public() && Reads(*from.module, ModuleOf(element)) && IsExportedTo(*element.package, *from.module);
}

bool CheckClassAccess(Thread& self, const Klass& from, const Klass& klass) {
  if (CanAccessClass(*from.package, klass)) return true;
  const Klass& element = klass.bottom();
  if (!element.is_public()) {
    Throw(self, kIllegalAccess, "failed to access class {} from class {} ({})", element.JavaName(), from.JavaName(),
          DescribeOrigins(self, element, from));
    return false;
  }
  const std::string user = Describe(ModuleOf(from));
  const std::string owner = Describe(ModuleOf(element));
  const std::string reason =
      Reads(ModuleOf(from), ModuleOf(element))
          ? Format("{} does not export {} to {}", owner, DottedName(element.package->name->view()), user)
          : Format("{} does not read {}", user, owner);
  Throw(self, kIllegalAccess, "class {} (in {}) cannot access class {} (in {}) because {}", from.JavaName(), user,
        element.JavaName(), owner, reason);
  return false;
}

bool CheckFieldAccess(Thread& self, Klass& from, const Klass& named, const Field& field) {
  if (CanAccessMember(self, from, named, *field.holder, field.access_flags)) return true;
  if (self.has_exception()) return false;
  Throw(self, kIllegalAccess, "class {} tried to access {}field {}.{} ({})", from.JavaName(),
        VisibilityOf(field.access_flags), field.holder->JavaName(), field.name->view(),
        DescribeOrigins(self, from, *field.holder));
  return false;
}

bool CheckMethodAccess(Thread& self, Klass& from, const Klass& named, const Method& method) {
  if (named.is_array() && method.name->view() == "clone") return true;
  if (CanAccessMember(self, from, named, *method.holder, method.access_flags)) return true;
  if (self.has_exception()) return false;
  Throw(self, kIllegalAccess, "class {} tried to access {}{}method '{}' ({})", from.JavaName(),
        method.is_abstract() ? "abstract " : "", VisibilityOf(method.access_flags), method.SourceSignature(),
        DescribeOrigins(self, from, *method.holder));
  return false;
}

}  // namespace heddle
