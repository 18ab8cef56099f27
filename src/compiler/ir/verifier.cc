// Checks the invariants that every pass relies on and must keep.
#include <algorithm>
#include <string>

#include "src/base/format.h"
#include "src/compiler/ir/graph.h"

namespace heddle::compiler {
namespace {

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : defined_(graph.node_count()) {}

  std::string Check(const Graph& graph) {
    for (const Block* block : graph.blocks) {
      CheckEdges(*block);
      for (const Node* phi : block->phis) Define(*phi, *block);
      for (const Node* node : block->nodes) CheckNode(*node, *block);
    }
    for (const Block* block : graph.blocks) {
      for (const Node* phi : block->phis) CheckPhi(*phi, *block);
    }
    return defect_;
  }

 private:
  void Expect(bool holds, const Node& node, const char* complaint) {
    if (!holds && defect_.empty()) defect_ = Format("{}: {}", ToString(node), complaint);
  }

  void Define(const Node& node, const Block& block) {
    Expect(node.block == &block && node.replacement == nullptr && !defined_.Has(node.id), node, "is misplaced");
    defined_.Add(node.id);
  }

  bool IsAvailable(const Node* value, const Block& block) const {
    if (value->is_constant() || value->Is(Op::kThread)) return true;
    return defined_.Has(value->id) && value->type != Type::kVoid && value->block->Dominates(&block);
  }

  void CheckEdges(const Block& block) {
    const Node& last = *block.terminator();
    Expect(last.Has(kEndsBlock) || (last.Has(kCalls) && block.successors.size() == 2), last, "cannot end a block");
    for (const Block* successor : block.successors) {
      Expect(std::ranges::count(successor->predecessors, &block) == 1, last, "has a one-way edge");
      Expect(last.Is(Op::kGoto) || successor->predecessors.size() == 1, last, "has a critical edge");
    }
  }

  void CheckNode(const Node& node, const Block& block) {
    for (const Node* input : node.inputs) Expect(IsAvailable(input, block), node, "an input does not dominate it");
    ForEachStateValue(node, [&](const Node* value) {
      const ObjectSnapshot* snapshot = node.snapshots;
      while (snapshot != nullptr && snapshot->object != value) snapshot = snapshot->next;
      Expect(snapshot != nullptr || IsAvailable(value, block), node, "a value of its state does not dominate it");
    });
    Expect(!node.Has(kEndsBlock) || &node == block.terminator(), node, "is in the middle of a block");
    Expect(node.state != nullptr || !(node.Has(kSafepoint) || node.Is(Op::kGuard)), node, "has no state");
    if (node.Has(kCommutes) || (node.Has(kTests) && !IsTypeTest(node.condition))) {
      Expect(node.input(0)->type == node.input(1)->type, node, "mixes types");
    }
    Define(node, block);
  }

  void CheckPhi(const Node& phi, const Block& block) {
    Expect(phi.inputs.size() == block.predecessors.size(), phi, "has not one input for each predecessor");
    for (size_t i = 0; i < phi.inputs.size() && defect_.empty(); ++i) {
      Expect(IsAvailable(phi.input(i), *block.predecessors[i]), phi, "an input does not dominate its edge");
      Expect(phi.input(i)->type == phi.type, phi, "mixes types");
    }
  }

  BitSet defined_;
  std::string defect_;
};

}  // namespace

std::string FindDefect(const Graph& graph) { return Verifier(graph).Check(graph); }

}  // namespace heddle::compiler
