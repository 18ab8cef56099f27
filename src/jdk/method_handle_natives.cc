// java.lang.invoke.MethodHandleNatives.
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boxing.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/member_names.h"

namespace heddle {
namespace {

// A lookup in this mode, and the trusted one, act for no loader in particular.
constexpr int32_t kUnconditionalMode = 0x20;

Ref Resolve(Thread& self, Handle member, Ref caller, int32_t mode, bool speculative) {
  if (ResolveMemberName(self, member, caller ? KlassOfMirror(caller) : nullptr, (mode & kUnconditionalMode) == 0)) {
    return *member;
  }
  if (speculative && IsInstance(self.pending_exception.get(), *known_classes.linkage_error)) self.TakeException();
  return {};
}

const Field* FieldOrThrow(Thread& self, Ref member) {
  const Field* field = FieldOfMemberName(self, member);
  if (field == nullptr) Throw(self, "java/lang/InternalError", "a resolved field is required");
  return field;
}

int64_t FieldOffset(Thread& self, Ref member) {
  const Field* field = FieldOrThrow(self, member);
  return field == nullptr ? 0 : field->offset;
}

Ref StaticFieldBase(Thread& self, Ref member) {
  const Field* field = FieldOrThrow(self, member);
  return field == nullptr ? Ref() : field->holder->mirror();
}

// The library's assertions check the sign of the index and the type of the target.
Ref MemberVmInfo(Thread& self, Handle member) {
  const Field* field = FieldOfMemberName(self, *member);
  const int64_t method_index = NeedsDispatch(self, *member) ? 0 : -1;
  const Handle index = self.Keep(Box(self, Kind::kLong, field != nullptr ? field->offset : method_index));
  const Ref info = index ? NewArray(self, Kind::kReference, 2) : Ref();
  if (!info) return {};
  heap::StoreElement<Ref>(self, info, 0, *index);
  heap::StoreElement<Ref>(self, info, 1, field != nullptr ? field->holder->mirror() : *member);
  return info;
}

void SetCallSiteTarget(Thread& self, Handle call_site, Ref target) {
  heap::Store<Ref>(self, *call_site, known_offsets.call_site_target, target, AccessMode::kVolatile);
  if (Compiler* compiler = engine.compiler) compiler->OnCallSiteChanged(self, call_site);
}

// copyOutBootstrapArguments is never called: the VM always passes a bootstrap method's arguments itself. getNamedCon
// lists constants for an assertion to compare, and Heddle names none.
const BuiltinTable kNatives("java/lang/invoke/MethodHandleNatives",
                            {
                                Bind<DoNothing>("registerNatives"),
                                Bind<DoNothing>("getNamedCon"),
                                Bind<InitializeMemberName>("init"),
                                Bind<ExpandMemberName>("expand"),
                                Bind<Resolve>("resolve"),
                                Bind<FieldOffset>("objectFieldOffset"),
                                Bind<FieldOffset>("staticFieldOffset"),
                                Bind<StaticFieldBase>("staticFieldBase"),
                                Bind<MemberVmInfo>("getMemberVMInfo"),
                                Bind<SetCallSiteTarget>("setCallSiteTargetNormal"),
                                Bind<SetCallSiteTarget>("setCallSiteTargetVolatile"),
                            });

}  // namespace
}  // namespace heddle
