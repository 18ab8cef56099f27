#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/symbol.h"
#include "src/object/field.h"
#include "src/object/header.h"
#include "src/object/method.h"
#include "src/object/ref.h"

namespace heddle {

class ClassGroup;
class Loader;
struct Package;

// How the collector sizes and traces an instance.
enum class Shape : uint8_t {
  kInstance,
  kReference,  // A java.lang.ref.Reference. Its `referent` is not in reference_runs.
  kMirror,     // A java.lang.Class. The statics of the class that it stands for follow its fields.
  kObjectArray,
  kPrimitiveArray,
  kPrimitive,  // int.class and the like, which have no instances.
};

enum class ReferenceStrength : uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kFailed, kInitialized };

// Adjacent reference fields.
struct ReferenceRun {
  uint32_t offset = 0;
  uint32_t count = 0;
};

// A gap in an instance that a subclass's fields may fill.
struct LayoutHole {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

// What an interface's method selects in one class. Immutable once published.
struct InterfaceCall {
  const Method* declared = nullptr;
  Method* selected = nullptr;
  const InterfaceCall* next = nullptr;
};

// A class, an interface, an array class or a primitive type. It lies in class space, with its vtable right behind it.
struct Klass {
  static constexpr int kDisplaySize = 8;
  static constexpr int kInterfaceBuckets = 16;
  static constexpr uint8_t kNotInDisplay = 0xff;

  uint32_t id() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(this)); }
  bool is_array() const { return shape == Shape::kObjectArray || shape == Shape::kPrimitiveArray; }
  bool is_primitive() const { return shape == Shape::kPrimitive; }
  bool is_interface() const { return (access_flags & kAccInterface) != 0; }
  bool is_abstract() const { return (access_flags & kAccAbstract) != 0; }
  bool is_public() const { return (access_flags & kAccPublic) != 0; }
  // Every array class has this flag, even one with subtypes.
  bool is_final() const { return (access_flags & kAccFinal) != 0; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::kInitialized; }
  bool is_linked() const { return state.load(std::memory_order_acquire) >= ClassState::kLinked; }
  Ref mirror() const { return mirror_root.get(); }
  const ConstantTable& constants() const { return file->constants; }
  std::span<Method*> vtable() const {
    return {reinterpret_cast<Method**>(uintptr_t{id()} + sizeof(Klass)), vtable_size};
  }
  // An array's innermost element type, or the class itself.
  const Klass& bottom() const { return is_array() ? component->bottom() : *this; }

  bool IsSubtypeOf(const Klass& other) const {
    if (other.display_index != kNotInDisplay) return display[other.display_index] == other.id();
    return this == &other || ((secondary_filter & other.secondary_bit) != 0 && HasSecondarySuper(other));
  }
  bool HasSecondarySuper(const Klass& other) const;

  // These search this class alone, and return null if it declares no such member.
  Method* FindMethod(const Symbol* method_name, const Symbol* descriptor) const;
  Method* FindMethod(std::string_view method_name, std::string_view descriptor) const;
  Field* FindField(const Symbol* field_name, const Symbol* descriptor) const;
  Field* FindField(std::string_view field_name) const;

  // As Class.getName gives it.
  std::string JavaName() const;
  // "interface", "abstract class" or "class", for the messages of errors.
  const char* Category() const;
  // As a field descriptor.
  std::string Descriptor() const;

  // Subtype tests. A class or an array less than kDisplaySize deep has its id at display_index in the display of each
  // of its subtypes. All other supertypes (interfaces, arrays of them, deep classes) are secondary.
  uint32_t display[kDisplaySize] = {};
  uint64_t secondary_filter = 0;  // The union of the secondary_bit of the secondary supertypes.
  uint64_t secondary_bit = 0;
  const uint32_t* secondary_ids = nullptr;  // Holds the class's own id too if it is secondary. Ends with 0.
  uint8_t display_index = kNotInDisplay;

  Shape shape = Shape::kInstance;
  ReferenceStrength strength = ReferenceStrength::kStrong;
  Kind kind = Kind::kReference;     // Of a value of this type.
  Kind element_kind = Kind::kVoid;  // Of an array.
  uint8_t element_shift = 0;
  std::atomic<ClassState> state = ClassState::kLoaded;
  bool has_finalizer = false;
  bool has_class_roots = false;  // An instance may keep classes alive. See class_roots.h.
  uint32_t instance_bytes = 0;   // Aligned. For java.lang.Class, without any statics.
  uint32_t mirror_bytes = 0;     // The size of this class's mirror, with its statics.
  std::span<const ReferenceRun> reference_runs;
  ReferenceRun static_references;  // In the mirror.
  Klass* component = nullptr;
  Klass* super = nullptr;  // Object for interfaces and arrays; null for Object and primitives.
  ClassGroup* group = nullptr;
  Handle mirror_root;
  std::atomic<Klass*> array_class = nullptr;

  // Chains that fill as calls are made. A chain ends with an entry whose `declared` and `next` are null.
  std::atomic<const InterfaceCall*> interface_calls[kInterfaceBuckets] = {};

  // In internal form. A hidden class's is "<name>+0x<address>", a primitive's is "int".
  const Symbol* name = nullptr;
  const ClassFile* file = nullptr;  // Null for arrays and primitives.
  Loader* loader = nullptr;
  Package* package = nullptr;        // An array's is its element's; a primitive's is java.lang.
  std::span<Klass*> interfaces;      // The direct ones.
  std::span<Klass*> all_interfaces;  // Inherited ones too, each once.
  std::span<Field> fields;           // In the order of the class file, as are the methods.
  std::span<Method> methods;
  std::span<const LayoutHole> holes;
  uint32_t fields_end = 0;
  uint32_t vtable_size = 0;
  uint16_t access_flags = 0;  // The class file's own.
  bool is_hidden = false;
  bool is_cloneable = false;
  bool is_contended = false;
  bool declares_default_methods = false;

  // One for each constant: null, or what it resolved to. See src/runtime/resolution.h.
  std::span<std::atomic<void*>> resolved;
  std::atomic<Klass*> nest_host = nullptr;
  std::atomic<const void*> initializer = nullptr;  // The Java thread that runs <clinit>.
  Handle initialization_error;

  // The hierarchy, as far as it is linked: only those classes can have instances.
  std::atomic<bool> has_subtypes = false;
  // Of the subtypes that can be instantiated, this class included: 0, 1, or 2 for more. And the first of them.
  std::atomic<uint8_t> concrete_subtypes = 0;
  std::atomic<Klass*> first_concrete_subtype = nullptr;

  // How often the bias of an instance was revoked. Belongs to src/threads.
  std::atomic<uint32_t> revocations = 0;
};

inline bool IsInstance(Ref object, const Klass& klass) { return object && KlassOf(object)->IsSubtypeOf(klass); }

}  // namespace heddle
