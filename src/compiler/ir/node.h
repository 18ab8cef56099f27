// The IR's instructions: SSA values in basic blocks, from graph building down to code generation.
#pragma once

#include <cstdint>
#include <span>

#include "src/compiler/code/trap.h"
#include "src/compiler/ir/zone.h"
#include "src/memory-model/access_mode.h"
#include "src/object/klass.h"

namespace heddle::compiler {

struct Block;
struct Node;

// In a register, the upper half of a kInt or a kRef is zero.
enum class Type : uint8_t { kVoid, kInt, kLong, kFloat, kDouble, kRef };

constexpr bool IsFloating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool IsIntegral(Type type) { return type == Type::kInt || type == Type::kLong; }
constexpr bool IsWide(Type type) { return type == Type::kLong || type == Type::kDouble; }
constexpr int BitsOf(Type type) { return IsWide(type) ? 64 : 32; }
constexpr int SlotsOf(Type type) { return type == Type::kVoid ? 0 : BitsOf(type) / 32; }

constexpr Type TypeOf(Kind kind) {
  constexpr Type kTypes[kKindCount] = {Type::kInt,  Type::kInt,   Type::kInt,    Type::kInt, Type::kInt,
                                       Type::kLong, Type::kFloat, Type::kDouble, Type::kRef, Type::kVoid};
  return kTypes[static_cast<int>(kind)];
}

enum Trait : uint16_t {
  kPure = 1 << 0,       // The result follows from the inputs alone.
  kCommutes = 1 << 1,   // The first two inputs may be swapped.
  kGuarded = 1 << 2,    // Safe only below the checks of its inputs.
  kPinned = 1 << 3,     // Stays even if its result is unused.
  kTests = 1 << 4,      // Applies `condition` to its first two inputs.
  kEndsBlock = 1 << 5,  // A call with a handler ends its block too.
  kSafepoint = 1 << 6,  // Objects may move, and the frame may be deoptimised, before it is done.
  kCalls = 1 << 7,      // Leaves the method's code on its usual path.
  kAccesses = 1 << 8,   // Its first inputs are a base and an index: the address is base + (index << shift) + imm.
  kWrites = 1 << 9,     // Changes `aliases`.
};

// X(name, traits). The comments give the inputs.
#define HEDDLE_OPS(X)                                                                                             \
  X(Constant, 0)      /* In no block. imm holds the bits, or for a reference `object` is set unless it is null */ \
  X(Thread, 0)        /* In no block. The address of the ThreadContext */                                         \
  X(VirtualObject, 0) /* In no block. An allocation that only frame states still name */                          \
  X(Parameter, 0)     /* Among the entry's phis. imm is the argument slot */                                      \
  X(Phi, 0)           /* imm is 1 for a loop's counter that is never negative */                                  \
  X(Copy, 0)          /* Puts a constant in a register */                                                         \
  X(Address, 0)       /* Of an object. It is live across no call that is a safepoint */                           \
  X(Add, kPure | kCommutes)                                                                                       \
  X(Sub, kPure)                                                                                                   \
  X(Mul, kPure | kCommutes)                                                                                       \
  X(Div, kPure | kGuarded)                                                                                        \
  X(Rem, kPure | kGuarded)                                                                                        \
  X(MulHigh, kPure | kCommutes)                                                                                   \
  X(UnsignedMulHigh, kPure | kCommutes)                                                                           \
  X(And, kPure | kCommutes)                                                                                       \
  X(Or, kPure | kCommutes)                                                                                        \
  X(Xor, kPure | kCommutes)                                                                                       \
  X(Shl, kPure)                                                                                                   \
  X(Shr, kPure)                                                                                                   \
  X(Ushr, kPure)                                                                                                  \
  X(RotateLeft, kPure)                                                                                            \
  X(Min, kPure | kCommutes)                                                                                       \
  X(Max, kPure | kCommutes)                                                                                       \
  X(Neg, kPure)                                                                                                   \
  X(Abs, kPure)                                                                                                   \
  X(Sqrt, kPure)                                                                                                  \
  X(Round, kPure) /* imm is a Rounding */                                                                         \
  X(Fma, kPure)                                                                                                   \
  X(PopCount, kPure)                                                                                              \
  X(LeadingZeros, kPure)                                                                                          \
  X(TrailingZeros, kPure)                                                                                         \
  X(ByteSwap, kPure)                                                                                              \
  X(Convert, kPure) /* As Java casts between the input's type and its own */                                      \
  X(Narrow, kPure)  /* An int, to the range of `kind`: byte, char or short */                                     \
  X(BitCast, kPure)                                                                                               \
  X(Compare, kPure)         /* -1, 0 or 1; imm if unordered */                                                    \
  X(Select, kPure | kTests) /* left, right, if true, if false */                                                  \
  X(AddExact, kPinned)      /* These three deoptimise on overflow */                                              \
  X(SubExact, kPinned)                                                                                            \
  X(MulExact, kPinned)                                                                                            \
  X(ClassOf, kPure | kGuarded) /* The id of the object's Klass, which is also its address */                      \
  X(Length, kPure | kGuarded)                                                                                     \
  X(Load, kAccesses | kGuarded)                                                                                   \
  X(Store, kAccesses | kPinned | kWrites)           /* base, index, value */                                      \
  X(CompareAndSet, kAccesses | kPinned | kWrites)   /* base, index, value, expected */                            \
  X(CompareExchange, kAccesses | kPinned | kWrites) /* base, index, value, expected */                            \
  X(FetchAdd, kAccesses | kPinned | kWrites)        /* base, index, value */                                      \
  X(Exchange, kAccesses | kPinned | kWrites)        /* base, index, value */                                      \
  X(Fence, kPinned)                                 /* imm is a FenceKind */                                      \
  X(New, kSafepoint)                                /* Of ref_type.klass */                                       \
  X(NewArray, kSafepoint)                           /* class id, length; with elements of `kind` */               \
  X(Box, kSafepoint) /* value, the JDK's cache of boxes; as Integer.valueOf or Long.valueOf. Fills `field` */     \
  X(MonitorEnter, kPinned | kSafepoint)                                                                           \
  X(MonitorExit, kPinned)                                                                                         \
  X(Poll, kPinned | kSafepoint)                                                                                   \
  X(Pause, kPinned)                                                                                               \
  X(KeepAlive, kPinned)                                                                                           \
  X(LoopEntry, kPinned)       /* Lends its state to the checks that are hoisted out of the loop */                \
  X(Guard, kPinned | kTests)  /* Deoptimises unless the test holds */                                             \
  X(SelectInterface, kPinned) /* class id; what `method` selects. Deoptimises if that fails */                    \
  X(Call, kPinned | kSafepoint | kCalls | kWrites)        /* the Method's address, arguments */                   \
  X(RuntimeCall, kPinned | kSafepoint | kCalls | kWrites) /* Of the C++ function at imm, which may throw */       \
  X(LeafCall, kPinned | kCalls | kWrites)                 /* Of the C++ function at imm */                        \
  X(Goto, kPinned | kEndsBlock)                                                                                   \
  X(Branch, kPinned | kEndsBlock | kTests) /* To the first successor if the test holds */                         \
  X(Switch, kPinned | kEndsBlock)          /* An index into `targets`, which is in range */                       \
  X(Return, kPinned | kEndsBlock)                                                                                 \
  X(Unwind, kPinned | kEndsBlock) /* Throws its input to the caller */                                            \
  X(Deoptimize, kPinned | kEndsBlock)                                                                             \
  X(Unreachable, kPinned | kEndsBlock)

#define HEDDLE_OP_NAME(name, traits) k##name,
enum class Op : uint8_t { HEDDLE_OPS(HEDDLE_OP_NAME) };
#undef HEDDLE_OP_NAME

#define HEDDLE_OP_TRAITS(name, traits) traits,
inline constexpr uint16_t kOpTraits[] = {HEDDLE_OPS(HEDDLE_OP_TRAITS)};
#undef HEDDLE_OP_TRAITS

enum class Rounding : uint8_t { kNearestEven, kDown, kUp };

// Each is next to its negation.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  kBelow,  // These four are unsigned.
  kAboveEqual,
  kAbove,
  kBelowEqual,
  kSubtype,  // Of two class ids.
  kNotSubtype,
  kCastable,  // A reference is null or an instance of a class id.
  kNotCastable,
};

constexpr Condition Negated(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }
constexpr bool IsTypeTest(Condition condition) { return condition >= Condition::kSubtype; }

// The same comparison with its operands swapped.
constexpr Condition Mirrored(Condition condition) {
  using enum Condition;
  constexpr Condition kMirrors[] = {kEqual,        kNotEqual, kGreater,    kLessEqual, kLess,
                                    kGreaterEqual, kAbove,    kBelowEqual, kBelow,     kAboveEqual};
  return kMirrors[static_cast<int>(condition)];
}

struct Test {
  Test operator!() const { return {Negated(condition), left, right, !if_unordered}; }

  Condition condition;
  Node* left;
  Node* right;
  bool if_unordered = false;  // The outcome if an operand is NaN.
};

// A set of classes of memory. Two accesses can touch the same place only if their sets meet.
using Aliases = uint64_t;
inline constexpr Aliases kNoMemory = 0;
inline constexpr Aliases kAllMemory = ~Aliases{0};
inline constexpr Aliases kVmMemory = Aliases{1} << kKindCount;  // The thread's context and mutable metadata.

constexpr Aliases ElementAliases(Kind kind) {
  return Aliases{1} << static_cast<int>(kind == Kind::kBoolean ? Kind::kByte : kind);
}

inline Aliases FieldAliases(const Field& field) {
  constexpr int kFirst = kKindCount + 1;
  return Aliases{1} << (kFirst + ((field.holder->name->hash() + (field.offset / 4)) % (64 - kFirst)));
}

// What is known of a reference. It is null, or an instance of `klass`.
struct RefType {
  Klass* klass = nullptr;  // Null if unknown.
  bool exact = false;
  bool non_null = false;
};

// An object that compiled code refers to, with what never changes about it.
struct ObjectConstant {
  Handle handle;
  int32_t length = 0;         // Of an array.
  Klass* mirrored = nullptr;  // Of a java.lang.Class.
  int stable_dimensions = 0;  // Of an array from a @Stable field.
  RefSlot* root = nullptr;    // In the code cache, once the code needs it.
};

// An interpreter frame, as SSA values. A null value is a dead slot or the second half of a long or a double.
struct FrameState {
  std::span<Node*> locals() const { return values.first(values.size() - stack_size - monitor_count); }

  Method* method = nullptr;
  FrameState* caller = nullptr;  // Of an inlined method.
  std::span<Node*> values;       // The locals, the operand stack and the monitors.
  int32_t bci = 0;
  uint16_t stack_size = 0;
  uint16_t monitor_count = 0;
  Resume resume = Resume::kExecute;
  int32_t position = -1;  // The code generator's.
  uint32_t mark = 0;
};

struct VirtualField {
  uint32_t offset;
  Kind kind;
  Node* value;
};

// The contents of a kVirtualObject at one node.
struct ObjectSnapshot {
  Node* object;
  std::span<VirtualField> fields;
  ObjectSnapshot* next;
};

struct Node {
  bool Is(Op other) const { return op == other; }
  bool Has(Trait trait) const { return (kOpTraits[static_cast<int>(op)] & trait) != 0; }
  Node* input(size_t index) const { return inputs[index]; }
  bool is_constant() const { return op == Op::kConstant; }
  bool is_null() const { return is_constant() && type == Type::kRef && object == nullptr; }
  bool IsInteger(int64_t value) const { return is_constant() && IsIntegral(type) && imm == value; }
  bool is_allocation() const { return op == Op::kNew || op == Op::kNewArray; }
  // For a constant class id.
  Klass* AsKlass() const { return reinterpret_cast<Klass*>(imm); }
  Test test() const { return {condition, inputs[0], inputs[1], if_unordered}; }
  void SetTest(const Test& test) {
    condition = test.condition;
    if_unordered = test.if_unordered;
    inputs[0] = test.left;
    inputs[1] = test.right;
  }

  // The effects. All that the memory model forbids the passes follows from these three.
  Ordering ordering() const;
  // The memory whose earlier loads say nothing about later ones.
  Aliases clobbers() const {
    if (ordering().acquires) return kAllMemory;
    return Has(kWrites) ? aliases : kNoMemory;
  }
  bool is_removable() const { return !Has(kPinned) && !ordering().observable; }

  Op op = Op::kConstant;
  Type type = Type::kVoid;
  Condition condition = Condition::kEqual;
  bool if_unordered = false;
  Kind kind = Kind::kVoid;  // In memory. For a call, of the result.
  AccessMode mode = AccessMode::kPlain;
  uint8_t shift = 0;
  TrapReason reason = TrapReason::kNone;  // On an access, kClassOf or kLength: it is also the null check of its base.
  bool has_barriers = false;        // The collector's: for a store of a reference, or a load of what may be a referent.
  bool traps_on_exception = false;  // A call whose exception the interpreter has to handle.
  bool is_element = false;          // An access to an array that a bounds check precedes.
  uint32_t id = 0;
  std::span<Node*> inputs;
  int64_t imm = 0;
  Aliases aliases = kNoMemory;  // Empty for a load of what never changes.
  union {
    ObjectConstant* object = nullptr;
    const Field* field;
    const Method* method;
    const Vector<uint32_t>* targets;  // Indices of successors.
  };
  RefType ref_type;
  FrameState* state = nullptr;
  ObjectSnapshot* snapshots = nullptr;
  Block* block = nullptr;
  Node* replacement = nullptr;  // Takes this node's place in all uses. See Graph::ApplyReplacements.
};

inline Ordering Node::ordering() const {
  if (op == Op::kLoad) return LoadOrdering(mode);
  if (op == Op::kStore) return StoreOrdering(mode);
  if (op == Op::kFence) return FenceOrdering(static_cast<FenceKind>(imm));
  if (op == Op::kMonitorEnter) return LoadOrdering(AccessMode::kVolatile);
  if (op == Op::kMonitorExit) return StoreOrdering(AccessMode::kRelease);
  if (op == Op::kPause) return FenceOrdering(FenceKind::kAcquire);
  return Has(kAccesses) ? UpdateOrdering(mode) : Ordering();
}

inline Node* Resolve(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// Visits each value that deoptimising at `node` needs.
template <typename Visitor>
void ForEachStateValue(const Node& node, const Visitor& visitor) {
  for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
    for (Node* value : state->values) {
      if (value != nullptr) visitor(value);
    }
  }
  for (const ObjectSnapshot* snapshot = node.snapshots; snapshot != nullptr; snapshot = snapshot->next) {
    for (const VirtualField& field : snapshot->fields) visitor(field.value);
  }
}

}  // namespace heddle::compiler
