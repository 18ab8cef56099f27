#include <algorithm>
#include <utility>

#include "src/compiler/ir/emitter.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

// The phi's only input besides itself; null if it has several.
Node* OnlyInput(const Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = Resolve(input);
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

bool ReplaceRedundantPhis(const Graph& graph) {
  bool replaced = false;
  for (bool changed = true; changed; replaced |= changed) {
    changed = false;
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = OnlyInput(phi);
        changed |= phi->replacement != nullptr;
      }
    }
  }
  return replaced;
}

class Simplifier : Emitter {
 public:
  Simplifier(Graph& graph, HeapView* heap, bool expands)
      : Emitter(graph, heap), graph_(graph), reached_(graph.block_count()), memory_at_end_(graph.block_count()) {
    is_last_pass = expands;
  }

  void Run() {
    ReplaceRedundantPhis(graph_);
    for (Block* next : graph_.blocks) {
      if (next == graph_.entry() || Enter(*next)) Fill(*next);
    }
    graph_.ApplyReplacements();
    graph_.Analyze();
    if (ReplaceRedundantPhis(graph_)) graph_.ApplyReplacements();
  }

 private:
  // False if no edge leads to the block any more.
  bool Enter(Block& next) {
    Block* dominator = nullptr;
    for (size_t i = next.predecessors.size(); i-- > 0;) {
      Block* predecessor = next.predecessors[i];
      if (predecessor->order >= next.order) continue;
      if (!reached_.Has(predecessor->id)) {
        next.RemovePredecessor(i);
      } else if (dominator == nullptr) {
        dominator = predecessor;
        MemoryFacts& known = memory_at_end_[predecessor->id];
        memory = predecessor->successors.size() == 1 ? std::move(known) : known;
      } else {
        dominator = CommonDominator(dominator, predecessor);
        memory.KeepCommon(memory_at_end_[predecessor->id]);
      }
    }
    if (dominator == nullptr) return false;
    next.SetDominator(dominator);
    if (next.is_loop_header) {
      memory.Forget(next.loop->clobbers);
    } else if (const Node* branch = next.predecessors.front()->terminator(); branch->Is(Op::kBranch)) {
      facts.Assume(dominator->successors.front() == &next ? branch->test() : !branch->test(), &next);
    } else {
      for (Node* phi : next.phis) VisitPhi(*phi);
    }
    return true;
  }

  void VisitPhi(Node& phi) {
    if (phi.replacement != nullptr) return;
    for (Node*& input : phi.inputs) input = Resolve(input);
    phi.replacement = OnlyInput(&phi);
    if (phi.type != Type::kRef) return;
    const RefType merged = MergedType(phi);
    const bool non_null = phi.ref_type.non_null || merged.non_null;
    if (merged.exact || phi.ref_type.klass == nullptr) phi.ref_type = merged;
    phi.ref_type.non_null = non_null;
  }

  void Fill(Block& next) {
    reached_.Add(next.id);
    block = &next;
    old_nodes_.assign(next.nodes.begin(), next.nodes.end());
    next.nodes.clear();
    for (Node* node : old_nodes_) {
      for (Node*& input : node->inputs) input = Resolve(input);
      if (node->Is(Op::kBranch) || node->Is(Op::kSwitch)) FoldBranch(*node);
      if (Node* value = Emit(node); value != node) node->replacement = value;
      if (block == nullptr) return KeepOnlySuccessor(next, nullptr);
    }
    memory_at_end_[next.id] = std::move(memory);
  }

  void FoldBranch(Node& branch) {
    size_t taken = 0;
    if (branch.Is(Op::kSwitch)) {
      const Node* index = branch.input(0);
      if (!index->is_constant() || static_cast<uint64_t>(index->imm) >= branch.targets->size()) return;
      taken = (*branch.targets)[index->imm];
    } else {
      Test test = branch.test();
      const std::optional<bool> outcome = Decide(test);
      if (!outcome) return branch.SetTest(test);
      taken = *outcome ? 0 : 1;
    }
    KeepOnlySuccessor(*block, block->successors[taken]);
    branch.op = Op::kGoto;
    branch.inputs = {};
  }

  static void KeepOnlySuccessor(Block& from, const Block* kept) {
    for (Block* successor : from.successors) {
      if (successor != kept) successor->RemovePredecessor(successor->IndexOfPredecessor(&from));
    }
    std::erase_if(from.successors, [kept](const Block* successor) { return successor != kept; });
  }

  Graph& graph_;
  BitSet reached_;
  Vector<MemoryFacts> memory_at_end_;
  Vector<Node*> old_nodes_;
};

}  // namespace

void Simplify(Graph& graph, HeapView* heap, bool is_last_pass) { Simplifier(graph, heap, is_last_pass).Run(); }

void RemoveDeadCode(Graph& graph) {
  BitSet live(graph.node_count());
  Vector<const Node*> work;
  const auto keep = [&](const Node* node) {
    if (node == nullptr || live.Has(node->id)) return;
    live.Add(node->id);
    work.push_back(node);
  };
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) {
      if (!node->is_removable()) keep(node);
    }
  }
  const uint32_t mark = graph.NewMark();
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    std::ranges::for_each(node->inputs, keep);
    for (FrameState* state = node->state; state != nullptr && state->mark != mark; state = state->caller) {
      state->mark = mark;
      std::ranges::for_each(state->values, keep);
    }
    for (const ObjectSnapshot* snapshot = node->snapshots; snapshot != nullptr; snapshot = snapshot->next) {
      for (const VirtualField& field : snapshot->fields) keep(field.value);
    }
  }
  const auto is_dead = [&live](const Node* node) { return !live.Has(node->id); };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace heddle::compiler
