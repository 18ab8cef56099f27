#include "src/compiler/builder/intrinsics.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string_view>
#include <utility>

#include "src/compiler/backend/target.h"
#include "src/compiler/code/runtime_calls.h"
#include "src/compiler/kernels/kernels.h"
#include "src/object/well_known.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"

namespace heddle::compiler {
namespace {

// Returns the result, any node if there is none, or null to decline.
using Expander = Node* (*)(GraphBuilder & b, const Invocation& call);

void Require(GraphBuilder& b, const Test& test) { b.Guard(test, TrapReason::kIntrinsic); }

Node* NotNull(GraphBuilder& b, Node* reference) {
  Require(b, !b.IsNull(reference));
  return reference;
}

Node* AsBoolean(GraphBuilder& b, const Test& test) { return b.Select(test, b.graph.Int(1), b.graph.Int(0)); }

Klass* KnownClass(const Node* mirror) {
  return mirror->is_constant() && !mirror->is_null() ? mirror->object->mirrored : nullptr;
}

// For an intrinsic that has ended all its paths.
Node* Finished(GraphBuilder& b) { return b.graph.Int(0); }

template <Op op, auto imm = 0>
Node* Operation(GraphBuilder& b, const Invocation& call) {
  if (!target::Supports(op)) return nullptr;
  Node* node = b.graph.NewNode(op, TypeOf(call.target->result), call.arguments);
  node->imm = static_cast<int64_t>(imm);
  return b.Emit(node);
}

// With `step`, for the methods that add a constant.
template <Op op, int step = 0>
Node* Exact(GraphBuilder& b, const Invocation& call) {
  Node* left = call.argument(0);
  Node* right = step == 0 ? b.Convert(left->type, call.argument(1)) : b.graph.Constant(left->type, step);
  Node* node = b.graph.NewNode(op, left->type, {left, right});
  node->reason = TrapReason::kIntrinsic;
  node->state = b.state();
  return b.Emit(node);
}

template <FenceKind kind>
Node* Fence(GraphBuilder& b, const Invocation& /*call*/) {
  Node* fence = b.graph.NewNode(Op::kFence, Type::kVoid);
  fence->imm = static_cast<int64_t>(kind);
  return b.Emit(fence);
}

template <size_t offset, bool is_thread>
Node* ThreadSlot(GraphBuilder& b, const Invocation& /*call*/) {
  Node* load = b.NewAccess(Op::kLoad, Kind::kReference, b.graph.thread(), offset, kVmMemory);
  if (is_thread) load->ref_type = {known_classes.thread, false, true};
  return b.Emit(load);
}

Node* NanoTime(GraphBuilder& b, const Invocation& /*call*/) { return b.CallLeaf(calls::NanoTime, Type::kLong, {}); }
Node* GetClass(GraphBuilder& b, const Invocation& call) { return b.MirrorOf(b.ClassOf(call.argument(0))); }

Node* IdentityHash(GraphBuilder& b, const Invocation& call) {
  return b.CallLeaf(calls::IdentityHash, Type::kInt, {call.argument(0)});
}

// Finishes with true here, and with false on the other paths.
Node* FinishTest(GraphBuilder& b, const Invocation& call, Paths& failures) {
  b.Finish(call, b.graph.Int(1));
  for (Path& failure : failures) {
    b.Continue(std::move(failure));
    b.Finish(call, b.graph.Int(0));
  }
  return Finished(b);
}

Node* IsInstanceOf(GraphBuilder& b, const Invocation& call) {
  Paths failures;
  b.BranchOnInstance(call.argument(1), b.ClassIdOf(call.argument(0)), 0.5, failures);
  return FinishTest(b, call, failures);
}

Node* IsAssignableFrom(GraphBuilder& b, const Invocation& call) {
  Paths failures;
  Node* candidate = b.ClassIdOf(NotNull(b, call.argument(1)));
  failures.push_back(b.BranchOff({Condition::kNotSubtype, candidate, b.ClassIdOf(call.argument(0))}, 0.5));
  return FinishTest(b, call, failures);
}

Node* Cast(GraphBuilder& b, const Invocation& call) {
  Require(b, {Condition::kCastable, call.argument(1), b.ClassIdOf(call.argument(0))});
  return call.argument(1);
}

Node* CheckIndex(GraphBuilder& b, const Invocation& call) {
  Node* length = call.argument(1);
  Require(b, {Condition::kGreaterEqual, length, b.graph.Constant(length->type, 0)});
  Require(b, {Condition::kBelow, call.argument(0), length});
  return call.argument(0);
}

Node* RefersTo(GraphBuilder& b, const Invocation& call) {
  Node* load = b.NewAccess(Op::kLoad, Kind::kReference, call.argument(0), known_offsets.reference_referent, kAllMemory);
  load->mode = AccessMode::kOpaque;
  return AsBoolean(b, {Condition::kEqual, b.Emit(load), call.argument(1)});
}

Node* IsCompileConstant(GraphBuilder& b, const Invocation& call) {
  return b.graph.Int(call.argument(0)->is_constant() ? 1 : 0);
}

// A method handle's guard has counts of its own, since its bytecode is shared.
Node* ProfileBoolean(GraphBuilder& b, const Invocation& call) {
  const Node* counters = call.argument(1);
  if (!counters->is_constant() || counters->is_null() || counters->object->length != 2) return nullptr;
  const auto count = [&](int which) {
    return b.heap.Read(counters, ElementOffset(Kind::kInt, which), Kind::kInt)->imm;
  };
  const int64_t falses = count(0);
  const int64_t trues = count(1);
  const Test is_false = {Condition::kEqual, call.argument(0), b.graph.Int(0)};
  if ((falses == 0) != (trues == 0) && b.MaySpeculate(TrapReason::kUntakenBranch)) {
    b.Guard(trues == 0 ? is_false : !is_false, TrapReason::kUntakenBranch);
    return b.graph.Int(trues == 0 ? 0 : 1);
  }
  Paths failures;
  failures.push_back(b.BranchOff(is_false, static_cast<double>(falses + 1) / static_cast<double>(falses + trues + 2)));
  return FinishTest(b, call, failures);
}

// One node, so that a box which is only unboxed again goes away whichever side of the cache it is on.
Node* Box(GraphBuilder& b, const Invocation& call) {
  Klass& klass = *call.target->holder;
  const char* holder_name =
      call.argument(0)->type == Type::kInt ? "java/lang/Integer$IntegerCache" : "java/lang/Long$LongCache";
  const Klass* holder = FindLoadedClass(Loader::Boot(), Symbol::Intern(holder_name));
  if (holder == nullptr || !holder->is_initialized() || call.argument(0)->is_constant()) return nullptr;
  Node* cache = b.heap.Read(b.heap.MirrorOf(*holder), holder->FindField("cache")->offset, Kind::kReference);
  Node* box = b.graph.NewNode(Op::kBox, Type::kRef, {call.argument(0), cache});
  box->field = klass.FindField("value");
  box->ref_type = {&klass, true, true};
  box->state = b.state();
  return b.Emit(box);
}

// Their callers have checked the index.
template <Op op>
Node* Utf16Char(GraphBuilder& b, const Invocation& call) {
  Node* bytes = NotNull(b, call.argument(0));
  Node* access = op == Op::kLoad ? b.NewElementAccess(op, Kind::kChar, bytes, call.argument(1))
                                 : b.NewElementAccess(op, Kind::kChar, bytes, call.argument(1), {call.argument(2)});
  access->aliases = ElementAliases(Kind::kByte);
  access->is_element = false;
  return b.Emit(access);
}

Node* AllocateInstance(GraphBuilder& b, const Invocation& call) {
  Klass* klass = KnownClass(call.argument(1));
  if (klass == nullptr || klass->shape != Shape::kInstance || !klass->is_initialized()) return nullptr;
  return klass->is_abstract() || klass->is_interface() || klass->has_finalizer ? nullptr : b.AllocateObject(*klass);
}

// The last two arguments are the component's mirror and the length.
Node* NewArrayOfMirror(GraphBuilder& b, const Invocation& call) {
  Node* mirror = call.argument(call.arguments.size() - 2);
  Node* length = call.arguments.back();
  Require(b, {Condition::kGreaterEqual, length, b.graph.Int(0)});
  if (const Klass* component = KnownClass(mirror)) {
    const Klass* array = component->array_class.load(std::memory_order_acquire);
    return array == nullptr ? nullptr : b.AllocateArray(b.graph.ClassId(*array), array->element_kind, length);
  }
  Node* component = b.ClassIdOf(NotNull(b, mirror));
  Node* array = b.Load(Kind::kInt, component, offsetof(Klass, array_class), kVmMemory);
  Node* kind = b.Load(Kind::kByte, component, offsetof(Klass, kind));
  Paths others;
  others.push_back(b.BranchOff({Condition::kEqual, array, b.graph.Int(0)}, 0.001));
  others.push_back(b.BranchOff({Condition::kNotEqual, kind, b.graph.Int(static_cast<int>(Kind::kReference))}, 0.01));
  b.Finish(call, b.AllocateArray(array, Kind::kReference, length));
  b.Merge(others);
  b.Call(call);
  return Finished(b);
}

// The ranges have been checked, and the elements need no check.
void CopyElements(GraphBuilder& b, Kind kind, Node* source, Node* from, Node* target, Node* to, Node* count) {
  if (kind == Kind::kReference) {
    b.CallLeaf(kernels::CopyReferences, Type::kVoid, {b.graph.thread(), source, from, target, to, count},
               ElementAliases(kind));
    return;
  }
  const auto bytes = [&](Node* elements, size_t start) {
    Node* scaled = b.Binary(Op::kShl, b.Convert(Type::kLong, elements), std::countr_zero(InfoOf(kind).bytes));
    return b.Binary(Op::kAdd, scaled, static_cast<int64_t>(start));
  };
  const size_t first = ElementOffset(kind, 0);
  b.CallLeaf(kernels::CopyBytes, Type::kVoid, {source, bytes(from, first), target, bytes(to, first), bytes(count, 0)},
             ElementAliases(kind));
}

const Klass* ArrayClassOf(const GraphBuilder& b, const Node* reference) {
  const Klass* klass = b.TypeOf(reference).klass;
  return klass != nullptr && klass->is_array() ? klass : nullptr;
}

Node* ArrayCopy(GraphBuilder& b, const Invocation& call) {
  Node* source = call.argument(0);
  Node* target = call.argument(2);
  Node* count = call.argument(4);
  const Klass* known = ArrayClassOf(b, source) != nullptr ? ArrayClassOf(b, source) : ArrayClassOf(b, target);
  const bool is_within_one = known != nullptr && source == target;
  if (!is_within_one && (known == nullptr || known->shape != Shape::kPrimitiveArray)) {
    Node* done = b.CallLeaf(calls::TryArrayCopy, Type::kInt,
                            {b.graph.thread(), source, call.argument(1), target, call.argument(3), count},
                            known == nullptr ? kVmMemory - 1 : ElementAliases(Kind::kReference));
    Require(b, {Condition::kNotEqual, done, b.graph.Int(0)});
    return done;
  }
  Require(b, {Condition::kGreaterEqual, count, b.graph.Int(0)});
  for (const size_t side : {0, 2}) {
    Node* array = NotNull(b, call.argument(side));
    Node* index = call.argument(side + 1);
    if (!is_within_one) Require(b, {Condition::kEqual, b.ClassOf(array), b.graph.ClassId(*known)});
    Require(b, {Condition::kGreaterEqual, index, b.graph.Int(0)});
    Require(b, {Condition::kBelowEqual, b.Binary(Op::kAdd, index, count), b.Length(array)});
  }
  CopyElements(b, known->element_kind, source, call.argument(1), target, call.argument(3), count);
  return count;
}

Node* Clone(GraphBuilder& b, const Invocation& call) {
  Node* original = call.argument(0);
  const Klass* array = ArrayClassOf(b, original);
  if (array == nullptr) return nullptr;
  Node* length = b.Length(original);
  Node* copy = b.AllocateArray(b.ClassOf(original), array->element_kind, length);
  CopyElements(b, array->element_kind, original, b.graph.Int(0), copy, b.graph.Int(0), length);
  return copy;
}

// Arrays.fill of a primitive array, with or without a range.
Node* Fill(GraphBuilder& b, const Invocation& call) {
  const Kind kind = KindOf(call.target->descriptor->view()[2]);
  if (kind == Kind::kReference) return nullptr;
  Node* array = NotNull(b, call.argument(0));
  const bool has_range = call.arguments.size() == 4;
  Node* from = has_range ? call.argument(1) : b.graph.Int(0);
  Node* to = has_range ? call.argument(2) : b.Length(array);
  Require(b, {Condition::kBelowEqual, to, b.Length(array)});
  Require(b, {Condition::kBelowEqual, from, to});
  Node* value = b.Narrow(kind, call.arguments.back());
  return b.CallLeaf(kernels::Fill, Type::kVoid, {array, from, to, value}, ElementAliases(kind));
}

// Where the sensitive method is inlined into an application's method, no frame of reflection lies between the two.
Node* GetCallerClass(GraphBuilder& b, const Invocation& /*call*/) {
  const FrameState* caller = b.state()->caller;
  if (caller == nullptr || !b.state()->method->has(kCallerSensitive)) return nullptr;
  const Klass& holder = *caller->method->holder;
  return holder.loader->is_boot() || holder.is_hidden ? nullptr : b.heap.MirrorOf(holder);
}

Node* GetLength(GraphBuilder& b, const Invocation& call) {
  return ArrayClassOf(b, call.argument(0)) == nullptr ? nullptr : b.Length(NotNull(b, call.argument(0)));
}

// `writes` is the kind of the elements that it changes. A method that returns an array returns `result_argument`.
template <auto kernel, Kind writes = Kind::kVoid, int result_argument = -1>
Node* Kernel(GraphBuilder& b, const Invocation& call) {
  Aliases aliases = writes == Kind::kVoid ? kNoMemory : ElementAliases(writes);
  if (writes == Kind::kChar) aliases |= ElementAliases(Kind::kByte);
  Node* result = b.CallLeaf(kernel, Type::kLong, call.arguments, aliases);
  Require(b, {Condition::kLessEqual, result, b.graph.Long(INT32_MAX)});
  return result_argument < 0 ? b.Convert(Type::kInt, result) : call.argument(result_argument);
}

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // Its start; empty for every method of that name.
  Expander expand;
};

constexpr std::string_view kObject = "java/lang/Object";
constexpr std::string_view kClass = "java/lang/Class";
constexpr std::string_view kSystem = "java/lang/System";
constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";
constexpr std::string_view kLatin1 = "java/lang/StringLatin1";
constexpr std::string_view kUtf16 = "java/lang/StringUTF16";
constexpr std::string_view kArrays = "java/util/Arrays";
constexpr std::string_view kBigInteger = "java/math/BigInteger";
constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

constexpr Intrinsic kIntrinsics[] = {
    {kObject, "getClass", "", GetClass},
    {kObject, "hashCode", "", IdentityHash},
    {kObject, "clone", "", Clone},
    {kClass, "isInstance", "", IsInstanceOf},
    {kClass, "isAssignableFrom", "", IsAssignableFrom},
    {kClass, "cast", "", Cast},
    {kSystem, "arraycopy", "", ArrayCopy},
    {kSystem, "identityHashCode", "", IdentityHash},
    {kSystem, "nanoTime", "", NanoTime},
    {kThread, "currentThread", "", ThreadSlot<offsetof(ThreadContext, current_thread), true>},
    {kThread, "currentCarrierThread", "", ThreadSlot<offsetof(ThreadContext, carrier_thread), true>},
    {kThread, "scopedValueCache", "", ThreadSlot<offsetof(ThreadContext, scoped_value_cache), false>},
    {kThread, "onSpinWait", "", Operation<Op::kPause>},
    {"java/lang/ref/Reference", "refersTo0", "", RefersTo},
    {"java/lang/ref/PhantomReference", "refersTo0", "", RefersTo},
    {"java/lang/ref/Reference", "reachabilityFence", "", Operation<Op::kKeepAlive>},
    {"java/lang/reflect/Array", "newArray", "", NewArrayOfMirror},
    {"java/lang/reflect/Array", "getLength", "", GetLength},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", IsCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", ProfileBoolean},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", GetCallerClass},
    {kArrays, "fill", "", Fill},
    {"jdk/internal/util/Preconditions", "checkIndex", "", CheckIndex},

    {kUnsafe, "allocateInstance", "", AllocateInstance},
    {kUnsafe, "fullFence", "", Fence<FenceKind::kFull>},
    {kUnsafe, "loadFence", "", Fence<FenceKind::kAcquire>},
    {kUnsafe, "storeFence", "", Fence<FenceKind::kRelease>},
    {kUnsafe, "storeStoreFence", "", Fence<FenceKind::kStoreStore>},

    {"java/lang/Float", "floatToRawIntBits", "", Operation<Op::kBitCast>},
    {"java/lang/Float", "intBitsToFloat", "", Operation<Op::kBitCast>},
    {"java/lang/Double", "doubleToRawLongBits", "", Operation<Op::kBitCast>},
    {"java/lang/Double", "longBitsToDouble", "", Operation<Op::kBitCast>},
    {kInteger, "valueOf", "(I)", Box},
    {kLong, "valueOf", "(J)", Box},
    {kInteger, "bitCount", "", Operation<Op::kPopCount>},
    {kInteger, "numberOfLeadingZeros", "", Operation<Op::kLeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", Operation<Op::kTrailingZeros>},
    {kInteger, "reverseBytes", "", Operation<Op::kByteSwap>},
    {kLong, "bitCount", "", Operation<Op::kPopCount>},
    {kLong, "numberOfLeadingZeros", "", Operation<Op::kLeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", Operation<Op::kTrailingZeros>},
    {kLong, "reverseBytes", "", Operation<Op::kByteSwap>},
    {"java/lang/StrictMath", "sqrt", "", Operation<Op::kSqrt>},
    {kMath, "sqrt", "", Operation<Op::kSqrt>},
    {kMath, "fma", "", Operation<Op::kFma>},
    {kMath, "min", "", Operation<Op::kMin>},
    {kMath, "max", "", Operation<Op::kMax>},
    {kMath, "abs", "", Operation<Op::kAbs>},
    {kMath, "floor", "", Operation<Op::kRound, Rounding::kDown>},
    {kMath, "ceil", "", Operation<Op::kRound, Rounding::kUp>},
    {kMath, "rint", "", Operation<Op::kRound, Rounding::kNearestEven>},
    {kMath, "multiplyHigh", "", Operation<Op::kMulHigh>},
    {kMath, "unsignedMultiplyHigh", "", Operation<Op::kUnsignedMulHigh>},
    {kMath, "addExact", "", Exact<Op::kAddExact>},
    {kMath, "subtractExact", "", Exact<Op::kSubExact>},
    {kMath, "multiplyExact", "", Exact<Op::kMulExact>},
    {kMath, "incrementExact", "", Exact<Op::kAddExact, 1>},
    {kMath, "decrementExact", "", Exact<Op::kSubExact, 1>},
    {kMath, "negateExact", "", Exact<Op::kMulExact, -1>},

    {kUtf16, "getChar", "", Utf16Char<Op::kLoad>},
    {kUtf16, "putChar", "", Utf16Char<Op::kStore>},
    {kUtf16, "compareTo", "([B[B)", Kernel<kernels::CompareUtf16>},
    {kUtf16, "compress", "([CI[BII)", Kernel<kernels::Compress, Kind::kByte>},
    {kUtf16, "compress", "([BI[BII)", Kernel<kernels::Compress, Kind::kByte>},
    {kLatin1, "equals", "", Kernel<kernels::BytesEqual>},
    {kLatin1, "compareTo", "([B[B)", Kernel<kernels::CompareLatin1>},
    {kLatin1, "indexOfChar", "", Kernel<kernels::IndexOfLatin1Char>},
    {kLatin1, "indexOf", "([B[B)", Kernel<kernels::IndexOfLatin1>},
    {kLatin1, "indexOf", "([BI[BII)", Kernel<kernels::IndexOfLatin1From>},
    {kLatin1, "inflate", "([BI[", Kernel<kernels::Inflate, Kind::kChar>},
    {"java/lang/StringCoding", "countPositives", "([BII)", Kernel<kernels::CountPositives>},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", Kernel<kernels::Mismatch>},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", Kernel<kernels::HashCode>},
    {kBigInteger, "implMultiplyToLen", "", Kernel<kernels::MultiplyToLen, Kind::kInt, 4>},
    {kBigInteger, "implSquareToLen", "", Kernel<kernels::SquareToLen, Kind::kInt, 2>},
    {kBigInteger, "implMulAdd", "", Kernel<kernels::MultiplyAdd, Kind::kInt>},
    {kBigInteger, "implMontgomeryMultiply", "", Kernel<kernels::MontgomeryMultiply, Kind::kInt, 5>},
    {kBigInteger, "implMontgomerySquare", "", Kernel<kernels::MontgomerySquare, Kind::kInt, 4>},
};

Expander FindExpander(const Method& method) {
  if (method.builtin == BuiltinAdapter<DoNothing>::Run)
    return [](GraphBuilder& b, const Invocation& /*call*/) { return Finished(b); };

  const std::string_view holder = method.holder->name->view();
  const bool is_marked = method.has(kIntrinsicCandidate) || method.has(kForceInline) || method.is_native();
  if ((!is_marked && holder != kArrays) || !method.holder->loader->is_boot()) return nullptr;
  for (const Intrinsic& intrinsic : kIntrinsics) {
    if (intrinsic.name == method.name->view() && intrinsic.holder == holder &&
        method.descriptor->view().starts_with(intrinsic.descriptor)) {
      return intrinsic.expand;
    }
  }
  return holder == kUnsafe ? ExpandUnsafeAccess : nullptr;
}

}  // namespace

bool ExpandIntrinsic(GraphBuilder& builder, const Invocation& invocation) {
  const Expander expand = FindExpander(*invocation.target);
  Node* result = expand == nullptr ? nullptr : expand(builder, invocation);
  if (result == nullptr) return !builder.is_reachable();
  builder.Finish(invocation, result);
  return true;
}

}  // namespace heddle::compiler
