// Scalar replacement. An object stays virtual if all that is done with it is to read and write its fields, to lock it,
// and to name it in frame states. Its fields then become SSA values, and each node that can deoptimise gets a snapshot
// of them. Cold paths are already deoptimisations, so this does much of what a partial escape analysis would.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "src/compiler/ir/facts.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

constexpr int64_t kLongestVirtualArray = 32;

struct Candidate {
  Node* allocation;
  bool escapes = false;
  Vector<VirtualField> fields = {};  // Those that are used, with their first values.
  size_t first_variable = 0;
};

bool IsReplaceable(const Node& node) {
  if (node.Is(Op::kBox)) return true;
  if (node.Is(Op::kNew)) return node.ref_type.klass->shape == Shape::kInstance;
  return node.Is(Op::kNewArray) && node.input(0)->is_constant() && node.input(1)->is_constant() &&
         Range{0, kLongestVirtualArray}.Contains(node.input(1)->imm);
}

bool IsOwnField(const Node& allocation, const Node& access) {
  if (allocation.Is(Op::kBox)) return false;
  if ((!access.Is(Op::kLoad) && !access.Is(Op::kStore)) || !access.input(1)->IsInteger(0)) return false;
  if (allocation.Is(Op::kNew)) {
    return access.field != nullptr && allocation.ref_type.klass->IsSubtypeOf(*access.field->holder);
  }
  const Kind kind = allocation.kind;
  const int64_t from_first = access.imm - static_cast<int64_t>(ElementOffset(kind, 0));
  return ElementAliases(access.kind) == ElementAliases(kind) && from_first >= 0 &&
         from_first % InfoOf(kind).bytes == 0 && from_first / InfoOf(kind).bytes < allocation.input(1)->imm;
}

class ScalarReplacer {
 public:
  explicit ScalarReplacer(Graph& graph) : graph_(graph) {}

  bool Run() {
    if (!FindCandidates()) return false;
    FindEscapes();
    std::erase_if(all_, [](const Candidate* candidate) { return candidate->escapes; });
    if (all_.empty()) return false;
    size_t variables = 0;
    for (Candidate* candidate : all_)
      candidate->first_variable = std::exchange(variables, variables + candidate->fields.size());
    values_at_end_.resize(graph_.block_count());
    for (Block* block : graph_.blocks) {
      values_ = NewSpan<Node*>(variables);
      if (block != graph_.entry()) Enter(*block);
      std::erase_if(block->nodes, [this](Node* node) { return Visit(*node); });
      values_at_end_[block->id] = values_;
    }
    for (const auto& [phi, variable] : loop_phis_)
      phi->inputs[1] = values_at_end_[phi->block->predecessors[1]->id][variable];
    for (const Candidate* candidate : all_) {
      candidate->allocation->op = Op::kVirtualObject;
      candidate->allocation->state = nullptr;
      candidate->allocation->snapshots = nullptr;
      candidate->allocation->block = nullptr;
    }
    graph_.ApplyReplacements();
    return true;
  }

 private:
  Candidate* Virtual(const Node* node) const {
    Candidate* candidate = node->id < by_node_.size() ? by_node_[node->id] : nullptr;
    return candidate == nullptr || candidate->escapes ? nullptr : candidate;
  }

  bool FindCandidates() {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (!IsReplaceable(*node)) continue;
        by_node_.resize(graph_.node_count());
        by_node_[node->id] = all_.emplace_back(New<Candidate>(node));
        if (node->Is(Op::kBox)) all_.back()->fields.push_back({node->field->offset, node->field->kind, node->input(0)});
      }
    }
    return !all_.empty();
  }

  void FindEscapes() {
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) NoteUses(*phi);
      for (const Node* node : block->nodes) NoteUses(*node);
    }
  }

  void NoteUses(const Node& user) {
    // A box may be the cache's, whose lock other threads can take.
    const bool locks = user.Is(Op::kMonitorEnter) || user.Is(Op::kMonitorExit);
    if ((locks && !user.input(0)->Is(Op::kBox)) || user.Is(Op::kKeepAlive)) return;
    for (size_t i = 0; i < user.inputs.size(); ++i) {
      Candidate* candidate = Virtual(user.input(i));
      if (candidate == nullptr) continue;
      if (i != 0 || !IsOwnField(*candidate->allocation, user)) {
        candidate->escapes = true;
      } else if (!std::ranges::contains(candidate->fields, user.imm, &VirtualField::offset)) {
        candidate->fields.push_back(
            {static_cast<uint32_t>(user.imm), user.kind, graph_.Constant(TypeOf(user.kind), 0)});
      }
    }
  }

  // A variable is null where its object's allocation does not dominate.
  void Enter(Block& block) {
    std::ranges::copy(values_at_end_[block.predecessors.front()->id], values_.begin());
    if (block.is_loop_header) return EnterLoop(block);
    for (size_t variable = 0; variable < values_.size() && block.predecessors.size() > 1; ++variable) {
      Node*& value = values_[variable];
      const auto value_at = [&](const Block* predecessor) { return values_at_end_[predecessor->id][variable]; };
      if (std::ranges::all_of(block.predecessors, [&](const Block* from) { return value_at(from) == value; })) continue;
      if (std::ranges::contains(block.predecessors, nullptr, value_at)) {
        value = nullptr;
        continue;
      }
      value = graph_.NewPhi(&block, value->type, block.predecessors.size());
      std::ranges::transform(block.predecessors, value->inputs.begin(), value_at);
    }
  }

  void EnterLoop(Block& header) {
    for (const Block* block : header.loop->blocks) {
      for (const Node* node : block->nodes) {
        const Candidate* candidate = node->Is(Op::kStore) ? Virtual(node->input(0)) : nullptr;
        if (candidate == nullptr) continue;
        const size_t variable = VariableOf(*candidate, *node);
        Node*& value = values_[variable];
        if (value == nullptr || value->block == &header) continue;
        Node* phi = graph_.NewPhi(&header, value->type, 2);
        phi->inputs[0] = std::exchange(value, phi);
        loop_phis_.emplace_back(phi, variable);
      }
    }
  }

  static size_t VariableOf(const Candidate& candidate, const Node& access) {
    return candidate.first_variable +
           (std::ranges::find(candidate.fields, access.imm, &VirtualField::offset) - candidate.fields.begin());
  }

  // True if the node goes.
  bool Visit(Node& node) {
    if (const Candidate* allocated = Virtual(&node)) {
      for (size_t i = 0; i < allocated->fields.size(); ++i) {
        values_[allocated->first_variable + i] = allocated->fields[i].value;
      }
      return true;
    }
    const Candidate* candidate = node.inputs.empty() ? nullptr : Virtual(node.input(0));
    if (candidate == nullptr) {
      if (node.state != nullptr) TakeSnapshots(node);
      return false;
    }
    if (node.Is(Op::kStore)) values_[VariableOf(*candidate, node)] = node.input(2);
    if (!node.Is(Op::kLoad)) return true;
    Node* value = values_[VariableOf(*candidate, node)];
    if (node.kind == Kind::kBoolean || node.kind >= Kind::kInt) {
      node.replacement = value;
      return true;
    }
    node.op = Op::kNarrow;
    node.imm = 0;
    node.inputs = node.inputs.first(1);
    node.inputs[0] = value;
    return false;
  }

  // Nodes may share older snapshots, so new ones only go in front.
  void TakeSnapshots(Node& node) {
    ForEachStateValue(node, [&](Node* value) {
      const Candidate* candidate = Virtual(value);
      if (candidate == nullptr) return;
      for (const ObjectSnapshot* taken = node.snapshots; taken != nullptr; taken = taken->next) {
        if (taken->object == value) return;
      }
      const std::span<VirtualField> fields = Zone::arena().Copy(candidate->fields);
      for (size_t i = 0; i < fields.size(); ++i) fields[i].value = values_[candidate->first_variable + i];
      node.snapshots = New<ObjectSnapshot>(value, fields, node.snapshots);
    });
  }

  Graph& graph_;
  Vector<Candidate*> all_;
  Vector<Candidate*> by_node_;
  std::span<Node*> values_;
  Vector<std::span<Node*>> values_at_end_;
  Vector<std::pair<Node*, size_t>> loop_phis_;
};

}  // namespace

bool ReplaceObjectsByScalars(Graph& graph) { return ScalarReplacer(graph).Run(); }

}  // namespace heddle::compiler
