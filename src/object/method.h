#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/symbol.h"
#include "src/object/slot.h"

namespace heddle {

struct Klass;
class Thread;

// A Java method that is written in C++. See src/runtime/builtins.h.
using Builtin = Slot (*)(Thread& self, Slot* arguments);

// The methods of MethodHandle that the VM makes for any erased descriptor.
enum class Linker : uint8_t { kNone, kInvokeBasic, kToStatic, kToSpecial, kToVirtual, kToInterface, kToNative };

struct Method {
  static constexpr int32_t kNoVtableIndex = -1;

  bool is_public() const { return (access_flags & kAccPublic) != 0; }
  bool is_private() const { return (access_flags & kAccPrivate) != 0; }
  bool is_static() const { return (access_flags & kAccStatic) != 0; }
  bool is_final() const { return (access_flags & kAccFinal) != 0; }
  bool is_synchronized() const { return (access_flags & kAccSynchronized) != 0; }
  bool is_native() const { return (access_flags & kAccNative) != 0; }
  bool is_abstract() const { return (access_flags & kAccAbstract) != 0; }
  bool is_constructor() const { return name->view() == "<init>"; }
  bool is_class_initializer() const { return name->view() == "<clinit>"; }
  bool has(VmAnnotation annotation) const { return (info->vm_annotations & annotation) != 0; }
  // False if the interpreter runs something else in its place.
  bool runs_bytecode() const { return builtin == nullptr && !code().bytecode.empty(); }
  // Left out of stack traces.
  bool is_hidden() const;
  const Code& code() const { return info->code; }

  // "java.lang.String.charAt(I)C", for logs.
  std::string QualifiedName() const;
  // "char java.lang.String.charAt(int)", for the messages of errors.
  std::string SourceSignature() const;

  // Where a call goes: compiled code, or the interpreter. See src/frames/convention.h.
  std::atomic<const void*> entry = nullptr;
  // The interpreter's form of the method, with one cell for each byte of bytecode, and the size of its frame. Set by
  // PrepareForInterpreter.
  std::atomic<uint64_t*> cells = nullptr;
  uint32_t frame_bytes = 0;
  uint32_t stack_base = 0;    // The operand stack's first slot.
  uint32_t monitor_base = 0;  // The first slot of the list of held monitors.
  uint32_t monitor_capacity = 0;
  // They count down, and the compiler is asked when one runs out. Updates may be lost.
  std::atomic<int32_t> calls_left = 0;
  std::atomic<int32_t> back_edges_left = 0;

  Klass* holder = nullptr;
  const MethodInfo* info = nullptr;
  const Symbol* name = nullptr;
  const Symbol* descriptor = nullptr;
  Builtin builtin = nullptr;
  int32_t vtable_index = kNoVtableIndex;  // Interface, static, private and new final methods have none.
  uint16_t access_flags = 0;
  uint16_t argument_slots = 0;  // With the receiver.
  Kind result = Kind::kVoid;
  Linker linker = Linker::kNone;
  uint8_t interface_bucket = 0;  // For an interface's method: its place in Klass::interface_calls.
  // A linked class overrides it. Not kept for an interface's methods.
  std::atomic<bool> is_overridden = false;

  // Each belongs to the package that it names.
  std::atomic<void*> frames_data = nullptr;
  std::atomic<void*> native_data = nullptr;
  std::atomic<void*> compiler_data = nullptr;
};

// Method::SourceSignature for a method that may not exist.
std::string SourceSignature(const Klass& holder, const Symbol* name, const Symbol* descriptor);

}  // namespace heddle
