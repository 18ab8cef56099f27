// Unsafe's accessors are named <operation><type><mode>, so three short tables cover some two hundred methods.
#include <string_view>

#include "src/compiler/builder/intrinsics.h"
#include "src/object/well_known.h"

namespace heddle::compiler {
namespace {

struct Operation {
  std::string_view prefix;
  Op op;
  size_t values;
};

constexpr Operation kOperations[] = {
    {"getAndAdd", Op::kFetchAdd, 1},
    {"getAndSet", Op::kExchange, 1},
    {"get", Op::kLoad, 0},
    {"put", Op::kStore, 1},
    {"compareAndSet", Op::kCompareAndSet, 2},
    {"weakCompareAndSet", Op::kCompareAndSet, 2},
    {"compareAndExchange", Op::kCompareExchange, 2},
};

// In the order of Kind.
constexpr std::string_view kTypeNames[] = {"Boolean", "Byte",  "Char",   "Short",    "Int",
                                           "Long",    "Float", "Double", "Reference"};

struct Mode {
  std::string_view suffix;
  AccessMode mode;
};

constexpr Mode kModes[] = {
    {"", AccessMode::kPlain},
    {"Unaligned", AccessMode::kPlain},
    {"Plain", AccessMode::kOpaque},
    {"Opaque", AccessMode::kOpaque},
    {"Acquire", AccessMode::kAcquire},
    {"Release", AccessMode::kRelease},
    {"Volatile", AccessMode::kVolatile},
};

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

const Field* FindField(const GraphBuilder& builder, const Node* base, const Node* offset) {
  const RefType type = builder.TypeOf(base);
  if (!offset->is_constant() || type.klass == nullptr || !type.non_null || type.klass->is_array()) return nullptr;
  const Klass* statics = base->is_constant() ? base->object->mirrored : nullptr;
  const Field* field = statics == nullptr ? nullptr : FieldAtOffset(*statics, offset->imm, true);
  return field != nullptr ? field : FieldAtOffset(*type.klass, offset->imm, false);
}

Node* Access(GraphBuilder& builder, Op op, Kind kind, AccessMode mode, Node* base, Node* offset,
             std::initializer_list<Node*> values) {
  const Field* field = FindField(builder, base, offset);
  if (field != nullptr && field->kind == kind) {
    Node* access = builder.NewFieldAccess(op, *field, base, values);
    if (access->mode != AccessMode::kOpaque || mode != AccessMode::kPlain) access->mode = mode;
    // An update of a final field must still make the compiler forget the old value.
    if (op != Op::kLoad && access->aliases == kNoMemory) builder.memory.ForgetOverwritten(*access);
    return builder.Emit(access);
  }
  const RefType type = builder.TypeOf(base);
  const Klass* array = type.klass != nullptr && type.klass->is_array() ? type.klass : nullptr;
  const bool is_typed = array != nullptr && type.non_null && array->element_kind == kind;
  Aliases aliases = array != nullptr ? ElementAliases(array->element_kind) : kAllMemory;
  if (base->is_null()) aliases = kVmMemory;
  // Memory of no known type may hold any byte where a boolean is expected.
  const bool normalises = op == Op::kLoad && kind == Kind::kBoolean && !is_typed;
  Node* access = builder.NewAccess(op, normalises ? Kind::kByte : kind, base, 0, aliases, values);
  access->inputs[1] = offset;
  const bool may_be_referent =
      array == nullptr && (!offset->is_constant() || offset->imm == known_offsets.reference_referent);
  if (kind == Kind::kReference && may_be_referent) access->has_barriers = true;
  // Nothing tells which stores such a load may see, so it is made where it stands.
  access->mode = mode == AccessMode::kPlain && !is_typed ? AccessMode::kOpaque : mode;
  if (is_typed && access->type == Type::kRef) access->ref_type = DeclaredType(array->component);
  Node* result = builder.Emit(access);
  if (!normalises) return result;
  Graph& graph = builder.graph;
  return builder.Select({Condition::kNotEqual, result, graph.Int(0)}, graph.Int(1), graph.Int(0));
}

Node* Expand(GraphBuilder& builder, const Invocation& call, const Operation& operation, Kind kind, AccessMode mode) {
  const bool is_update = operation.op != Op::kLoad && operation.op != Op::kStore;
  if (is_update && kind != Kind::kInt && kind != Kind::kLong && kind != Kind::kReference) return nullptr;
  if (is_update && mode == AccessMode::kPlain) mode = AccessMode::kVolatile;
  Node* base = call.argument(1);
  Node* offset = call.argument(2);
  if (operation.values == 0) return Access(builder, operation.op, kind, mode, base, offset, {});
  if (operation.values == 2) {
    return Access(builder, operation.op, kind, mode, base, offset, {call.argument(4), call.argument(3)});
  }
  Node* value = kind == Kind::kBoolean ? builder.Narrow(kind, call.argument(3)) : call.argument(3);
  return Access(builder, operation.op, kind, mode, base, offset, {value});
}

}  // namespace

Node* ExpandUnsafeAccess(GraphBuilder& builder, const Invocation& invocation) {
  if (!invocation.target->descriptor->view().starts_with("(Ljava/lang/Object;J")) return nullptr;
  std::string_view name = invocation.target->name->view();
  for (const Operation& operation : kOperations) {
    if (!Consume(name, operation.prefix)) continue;
    if (invocation.arguments.size() != 3 + operation.values) return nullptr;
    for (size_t kind = 0; kind < std::size(kTypeNames); ++kind) {
      if (!Consume(name, kTypeNames[kind])) continue;
      for (const auto& [suffix, mode] : kModes) {
        if (name == suffix) return Expand(builder, invocation, operation, static_cast<Kind>(kind), mode);
      }
    }
    break;
  }
  return nullptr;
}

}  // namespace heddle::compiler
