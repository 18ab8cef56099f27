// The IR as text, for -XX:PrintIR and for tests.
#include <string>

#include "src/base/format.h"
#include "src/compiler/ir/graph.h"

namespace heddle::compiler {
namespace {

#define HEDDLE_OP_TEXT(name, traits) #name,
constexpr const char* kOpNames[] = {HEDDLE_OPS(HEDDLE_OP_TEXT)};
#undef HEDDLE_OP_TEXT

constexpr const char* kConditionNames[] = {"==",  "!=", "<",   ">=",      ">",        "<=",       "<u",
                                           ">=u", ">u", "<=u", "subtype", "!subtype", "castable", "!castable"};

std::string ValueName(const Node* node) {
  if (node == nullptr) return "_";
  if (node->Is(Op::kThread)) return "thread";
  if (!node->is_constant()) return Format("{}{}", "vijfda"[static_cast<int>(node->type)], node->id);
  if (node->type != Type::kRef) return Format("#{}", node->imm);
  return node->is_null() ? "null" : Format("<{}>", node->ref_type.klass->name->view());
}

std::string StateText(const Node& node) {
  std::string text = Format(" @{}:{} [", node.state->method->name->view(), node.state->bci);
  ForEachStateValue(node, [&text](const Node* value) { text += " " + ValueName(value); });
  return text + " ]";
}

}  // namespace

std::string ToString(const Node& node) {
  std::string text = node.type == Type::kVoid ? "" : ValueName(&node) + " = ";
  text += kOpNames[static_cast<int>(node.op)];
  if (node.Has(kTests)) text += Format(" {}", kConditionNames[static_cast<int>(node.condition)]);
  if (node.Has(kAccesses) || node.Is(Op::kNarrow)) text += Format(".{}", InfoOf(node.kind).letter);
  for (const Node* input : node.inputs) text += " " + ValueName(input);
  if (node.imm != 0) text += Format(" +{}", node.imm);
  if (node.Has(kAccesses) && node.field != nullptr) text += Format(" .{}", node.field->name->view());
  if (node.Is(Op::kCall) && node.method != nullptr) text += " " + node.method->QualifiedName();
  if (node.ref_type.klass != nullptr) text += Format(" :{}", node.ref_type.klass->name->view());
  if (node.reason != TrapReason::kNone) text += Format(" ({})", NameOf(node.reason));
  if (node.state != nullptr) text += StateText(node);
  return text;
}

std::string ToString(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += Format("B{} x{:.3g}{}{} <-", block->id, block->frequency, block->is_loop_header ? " loop" : "",
                   block->is_cold ? " cold" : "");
    for (const Block* predecessor : block->predecessors) text += Format(" B{}", predecessor->id);
    for (const Node* phi : block->phis) text += "\n  " + ToString(*phi);
    for (const Node* node : block->nodes) text += "\n  " + ToString(*node);
    for (const Block* successor : block->successors) text += Format(" -> B{}", successor->id);
    text += "\n";
  }
  return text;
}

}  // namespace heddle::compiler
