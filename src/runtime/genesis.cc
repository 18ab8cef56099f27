#include "src/runtime/genesis.h"

#include "src/frames/frame_walker.h"
#include "src/object/well_known.h"
#include "src/runtime/class_builder.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/mirrors.h"
#include "src/runtime/signature_polymorphism.h"

namespace heddle {
namespace {

Klass* LoadKnownClass(Thread& self, std::string_view name) {
  Klass* klass = LoadClassOrNull(self, Loader::Boot(), Symbol::Intern(name));
  if (klass == nullptr || !EnsureLinked(self, *klass)) Fatal("this JDK has no class {}", name);
  return klass;
}

void LoadKnownClasses(Thread& self) {
#define HEDDLE_LOAD(name, class_name) known_classes.name = LoadKnownClass(self, class_name);
  HEDDLE_KNOWN_CLASSES(HEDDLE_LOAD)
#undef HEDDLE_LOAD
}

// Fills in the offsets of the instance fields, or of the statics, which have none until their class has a mirror.
void FindKnownFields(bool statics) {
  const auto find = [&](uint32_t& offset, const Klass& holder, std::string_view name) {
    const Field* field = holder.FindField(name);
    if (field == nullptr) Fatal("this JDK has no field {}.{}", holder.JavaName(), name);
    if (field->is_static() == statics) offset = field->offset;
  };
#define HEDDLE_FIND(name, holder, field_name) find(known_offsets.name, *known_classes.holder, field_name);
  HEDDLE_KNOWN_FIELDS(HEDDLE_FIND)
#undef HEDDLE_FIND
}

bool CreatePrimitiveTypes(Thread& self) {
  for (int i = 0; i < kKindCount; ++i) {
    const auto kind = static_cast<Kind>(i);
    Klass* type = known_classes.object;
    if (kind != Kind::kReference) {
      type = known_classes.primitives[i] = BuildPrimitiveClass(kind);
      if (!CreateMirror(self, *type)) return false;
    }
    if (kind != Kind::kVoid) known_classes.arrays[i] = ArrayClassOf(self, *type);
    if (self.has_exception()) return false;
  }
  // Every array is an instance of these, and arrays are never linked.
  for (Klass* type : {known_classes.object, known_classes.cloneable, known_classes.serializable}) {
    type->concrete_subtypes = 2;
    type->has_subtypes = true;
  }
  return true;
}

// Bytecode never reaches a signature-polymorphic method as it is declared. Only reflection and JNI do.
Slot RefuseReflectiveCall(Thread& self, Slot* /*arguments*/) {
  const Method& method = MethodWalker(self).method();
  Throw(self, "java/lang/UnsupportedOperationException", "{} cannot be invoked reflectively",
        method.holder == known_classes.var_handle ? "VarHandle access mode methods"
                                                  : "MethodHandle." + std::string(method.name->view()));
  return 0;
}

}  // namespace

bool CreateCoreClasses(Thread& self) {
  LoadKnownClasses(self);
  FindKnownFields(false);
  if (!CreateEarlyMirrors(self)) return false;
  FindKnownFields(true);
  for (const Klass* klass : {known_classes.method_handle, known_classes.var_handle}) {
    for (Method& method : klass->methods) {
      if (IsSignaturePolymorphic(method)) method.builtin = RefuseReflectiveCall;
    }
  }
  return CreatePrimitiveTypes(self);
}

}  // namespace heddle
