// The classes and fields that the VM itself relies on. They are loaded and looked up before any Java code runs.
// For a member that only one file needs, see src/runtime/boot_member.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/classfile/descriptor.h"
#include "src/object/header.h"
#include "src/object/klass.h"
#include "src/object/ref.h"

// X(name, class), in the order of loading.
#define HEDDLE_KNOWN_CLASSES(X)                             \
  X(object, "java/lang/Object")                             \
  X(cloneable, "java/lang/Cloneable")                       \
  X(serializable, "java/io/Serializable")                   \
  X(mirror, "java/lang/Class")                              \
  X(string, "java/lang/String")                             \
  X(class_loader, "java/lang/ClassLoader")                  \
  X(module, "java/lang/Module")                             \
  X(system, "java/lang/System")                             \
  X(thread, "java/lang/Thread")                             \
  X(thread_holder, "java/lang/Thread$FieldHolder")          \
  X(stack_chunk, "jdk/internal/vm/StackChunk")              \
  X(throwable, "java/lang/Throwable")                       \
  X(error, "java/lang/Error")                               \
  X(linkage_error, "java/lang/LinkageError")                \
  X(record, "java/lang/Record")                             \
  X(reference, "java/lang/ref/Reference")                   \
  X(soft_reference, "java/lang/ref/SoftReference")          \
  X(method_handle, "java/lang/invoke/MethodHandle")         \
  X(var_handle, "java/lang/invoke/VarHandle")               \
  X(lambda_form, "java/lang/invoke/LambdaForm")             \
  X(member_name, "java/lang/invoke/MemberName")             \
  X(resolved_method, "java/lang/invoke/ResolvedMethodName") \
  X(call_site, "java/lang/invoke/CallSite")

// X(name, known class, field). A field whose name starts with "vm:" is added by the VM and hidden from reflection.
// Most hold a native address as a long.
#define HEDDLE_KNOWN_FIELDS(X)                            \
  X(mirror_klass, mirror, "vm:klass")                     \
  X(mirror_loader, mirror, "classLoader")                 \
  X(mirror_module, mirror, "module")                      \
  X(mirror_component, mirror, "componentType")            \
  X(mirror_modifiers, mirror, "modifiers")                \
  X(mirror_primitive, mirror, "primitive")                \
  X(mirror_domain, mirror, "protectionDomain")            \
  X(mirror_data, mirror, "classData")                     \
  X(mirror_name, mirror, "name")                          \
  X(string_value, string, "value")                        \
  X(string_coder, string, "coder")                        \
  X(loader_data, class_loader, "vm:loader")               \
  X(loader_name_and_id, class_loader, "nameAndId")        \
  X(loader_unnamed_module, class_loader, "unnamedModule") \
  X(loader_lock_map, class_loader, "parallelLockMap")     \
  X(module_data, module, "vm:module")                     \
  X(module_name, module, "name")                          \
  X(module_loader, module, "loader")                      \
  X(thread_eetop, thread, "eetop")                        \
  X(thread_id, thread, "tid")                             \
  X(thread_name, thread, "name")                          \
  X(thread_interrupted, thread, "interrupted")            \
  X(thread_holder, thread, "holder")                      \
  X(holder_status, thread_holder, "threadStatus")         \
  X(holder_daemon, thread_holder, "daemon")               \
  X(holder_stack_size, thread_holder, "stackSize")        \
  X(chunk_fiber, stack_chunk, "vm:fiber")                 \
  X(chunk_words, stack_chunk, "vm:words")                 \
  X(chunk_references, stack_chunk, "vm:references")       \
  X(chunk_size, stack_chunk, "size")                      \
  X(chunk_sp, stack_chunk, "sp")                          \
  X(throwable_backtrace, throwable, "backtrace")          \
  X(throwable_depth, throwable, "depth")                  \
  X(throwable_message, throwable, "detailMessage")        \
  X(throwable_cause, throwable, "cause")                  \
  X(throwable_stack_trace, throwable, "stackTrace")       \
  X(reference_referent, reference, "referent")            \
  X(reference_discovered, reference, "discovered")        \
  X(reference_next, reference, "next")                    \
  X(soft_timestamp, soft_reference, "timestamp")          \
  X(soft_clock, soft_reference, "clock")                  \
  X(handle_form, method_handle, "form")                   \
  X(form_entry, lambda_form, "vmentry")                   \
  X(member_class, member_name, "clazz")                   \
  X(member_name, member_name, "name")                     \
  X(member_type, member_name, "type")                     \
  X(member_flags, member_name, "flags")                   \
  X(member_method, member_name, "method")                 \
  X(member_target, member_name, "vm:target")              \
  X(resolved_holder, resolved_method, "vmholder")         \
  X(resolved_target, resolved_method, "vm:target")        \
  X(call_site_target, call_site, "target")

namespace heddle {

struct KnownClasses {
#define HEDDLE_KNOWN_CLASS(name, class_name) Klass* name = nullptr;
  HEDDLE_KNOWN_CLASSES(HEDDLE_KNOWN_CLASS)
#undef HEDDLE_KNOWN_CLASS

  Klass* primitive(Kind kind) const { return primitives[static_cast<int>(kind)]; }
  // For kReference, Object[].
  Klass* array_of(Kind kind) const { return arrays[static_cast<int>(kind)]; }

  Klass* primitives[kKindCount] = {};
  Klass* arrays[kKindCount] = {};
};

struct KnownOffsets {
#define HEDDLE_KNOWN_FIELD(name, holder, field_name) uint32_t name = 0;
  HEDDLE_KNOWN_FIELDS(HEDDLE_KNOWN_FIELD)
#undef HEDDLE_KNOWN_FIELD
};

inline constinit KnownClasses known_classes;
inline constinit KnownOffsets known_offsets;

// The class that a java.lang.Class stands for. It is set before the mirror's first safepoint, and never changes.
inline Klass* KlassOfMirror(Ref mirror) { return *mirror.At<Klass*>(known_offsets.mirror_klass); }

}  // namespace heddle
