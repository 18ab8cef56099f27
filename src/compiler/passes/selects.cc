#include <algorithm>
#include <ranges>

#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

// A branch whose rarer side has a smaller share is predicted well enough.
constexpr double kLeastShare = 0.12;
constexpr size_t kMostExtraNodes = 4;  // The nodes of both sides, and the selects.

bool IsCheap(const Node* node) {
  return node->Is(Op::kGoto) || (node->Has(kPure) && !node->Has(kGuarded) && !IsFloating(node->type));
}

bool IsShortSide(const Block* side) {
  return side->terminator()->Is(Op::kGoto) && std::ranges::all_of(side->nodes, IsCheap);
}

bool TryConvert(Graph& graph, Block& block) {
  const Node* branch = block.terminator();
  if (!branch->Is(Op::kBranch) || IsTypeTest(branch->condition)) return false;
  if (IsFloating(branch->input(0)->type) && branch->condition <= Condition::kNotEqual) return false;
  Block* yes = block.successors[0];
  Block* no = block.successors[1];
  if (!IsShortSide(yes) || !IsShortSide(no) || yes->successors[0] != no->successors[0]) return false;
  Block* merge = yes->successors[0];
  const size_t from_yes = merge->IndexOfPredecessor(yes);
  const size_t from_no = merge->IndexOfPredecessor(no);
  const auto differs = [&](const Node* phi) { return phi->input(from_yes) != phi->input(from_no); };
  size_t extra = yes->nodes.size() + no->nodes.size() - 2;
  for (const Node* phi : merge->phis | std::views::filter(differs))
    extra += IsFloating(phi->type) ? kMostExtraNodes + 1 : 1;
  if (extra > kMostExtraNodes || (extra > 0 && std::min(yes->probability, no->probability) < kLeastShare)) return false;

  for (const Block* side : {yes, no}) {
    for (Node* node : std::span(side->nodes).first(side->nodes.size() - 1)) block.InsertBeforeTerminator(node);
  }
  for (Node* phi : merge->phis) {
    if (!differs(phi)) continue;
    Node* select = graph.NewNode(Op::kSelect, phi->type, {nullptr, nullptr, phi->input(from_yes), phi->input(from_no)});
    select->SetTest(branch->test());
    block.InsertBeforeTerminator(phi->inputs[from_yes] = select);
  }
  merge->predecessors[from_yes] = &block;
  merge->RemovePredecessor(from_no);
  block.successors = {merge};
  block.terminator()->op = Op::kGoto;
  block.terminator()->inputs = {};
  return true;
}

}  // namespace

void ConvertBranchesToSelects(Graph& graph) {
  bool changed = false;
  for (Block* block : std::views::reverse(graph.blocks)) changed |= TryConvert(graph, *block);
  if (changed) graph.Analyze();
}

}  // namespace heddle::compiler
