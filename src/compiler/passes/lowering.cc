#include <algorithm>
#include <utility>

#include "src/compiler/backend/target.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

bool IsNullCheck(const Node& node) {
  return node.Is(Op::kGuard) && node.condition == Condition::kNotEqual && node.input(1)->is_null();
}

// Whether the node's first instruction faults if `object` is null.
bool FaultsOnNull(const Node& node, const Node* object) {
  if (node.inputs.empty() || node.input(0) != object || node.state != nullptr) return false;
  if (node.Is(Op::kClassOf) || node.Is(Op::kLength)) return true;
  return (node.Is(Op::kLoad) || node.Is(Op::kStore)) && node.input(1)->IsInteger(0) &&
         static_cast<uint64_t>(node.imm) < kNullGuardBytes / 2;
}

void FoldNullChecks(Block& block) {
  for (auto guard = block.nodes.begin(); guard != block.nodes.end(); ++guard) {
    if (!IsNullCheck(**guard)) continue;
    Node* access = *std::find_if(guard + 1, block.nodes.end(),
                                 [](const Node* node) { return !node->Has(kPure) || node->Has(kGuarded); });
    if (!FaultsOnNull(*access, (*guard)->input(0))) continue;
    access->reason = (*guard)->reason;
    access->state = (*guard)->state;
    access->snapshots = (*guard)->snapshots;
    *guard = nullptr;
  }
  std::erase(block.nodes, nullptr);
}

void LoadConstants(Graph& graph, Block& block, Vector<Node*>& old_nodes) {
  old_nodes.assign(block.nodes.begin(), block.nodes.end());
  block.nodes.clear();
  Node* copy = nullptr;  // The last one, which neighbours often share.
  for (Node* node : old_nodes) {
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      Node*& input = node->inputs[i];
      if (!input->is_constant() || !target::NeedsRegister(*node, i) || target::TakesImmediate(*node, i)) continue;
      if (copy == nullptr || copy->input(0) != input) {
        copy = block.nodes.emplace_back(graph.NewNode(Op::kCopy, input->type, {input}));
        copy->block = &block;
      }
      input = copy;
    }
    if (node->Has(kCalls)) copy = nullptr;
    block.nodes.push_back(node);
  }
}

}  // namespace

void SimplifyInitialization(Graph& graph) {
  Vector<int64_t> written;
  for (Block* block : graph.blocks) {
    const Node* young = nullptr;   // No safepoint has come since it was allocated.
    const Node* zeroed = nullptr;  // Nothing has been stored in it but at the offsets in `written`.
    std::erase_if(block->nodes, [&](Node* node) {
      if (node->Has(kSafepoint)) {
        young = zeroed = node->is_allocation() ? node : nullptr;
        written.clear();
      }
      if (!node->Has(kWrites)) return false;
      if (!node->Is(Op::kStore) || node->input(0) != zeroed || !node->input(1)->IsInteger(0) ||
          (node->field == nullptr && !node->is_element)) {
        zeroed = nullptr;
      }
      if (!node->Has(kAccesses)) return false;
      const Node* value = node->input(2);
      if (node->input(0) == young) node->has_barriers = false;
      if (zeroed == nullptr || node->ordering().observable) {
        zeroed = nullptr;
        return false;
      }
      const bool is_zero = value->is_constant() && (value->type == Type::kRef ? value->is_null() : value->imm == 0);
      if (is_zero && !std::ranges::contains(written, node->imm)) return true;
      written.push_back(node->imm);
      return false;
    });
  }
}

void Lower(Graph& graph) {
  Vector<Node*> scratch;
  for (Block* block : graph.blocks) {
    FoldNullChecks(*block);
    LoadConstants(graph, *block, scratch);
  }
}

}  // namespace heddle::compiler
