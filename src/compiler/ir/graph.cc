#include "src/compiler/ir/graph.h"

#include <algorithm>
#include <utility>

namespace heddle::compiler {
namespace {

constexpr double kMostTrips = 1e6;

size_t ConstantSlot(const Vector<Node*>& table, Type type, int64_t bits) {
  size_t slot = ((static_cast<uint64_t>(bits) + static_cast<uint64_t>(type)) * 0x9E3779B97F4A7C15) >> 40;
  for (;; ++slot) {
    slot &= table.size() - 1;
    if (table[slot] == nullptr || (table[slot]->type == type && table[slot]->imm == bits)) return slot;
  }
}

template <typename BlockPointer>
BlockPointer AncestorAt(BlockPointer block, uint32_t depth) {
  while (block->depth > depth) block = block->far_dominator->depth >= depth ? block->far_dominator : block->dominator;
  return block;
}

// Gives each block its frequency for one run of the first.
void SpreadFrequency(std::span<Block* const> blocks) {
  blocks.front()->frequency = 1;
  for (Block* block : blocks.subspan(1)) {
    if (block->is_loop_header) {
      block->frequency = block->predecessors[0]->frequency * block->loop->trips;
      continue;
    }
    block->frequency = 0;
    for (const Block* predecessor : block->predecessors) {
      block->frequency += predecessor->frequency * (predecessor->successors.size() > 1 ? block->probability : 1);
    }
  }
}

}  // namespace

size_t Block::IndexOfPredecessor(const Block* predecessor) const {
  return std::ranges::find(predecessors, predecessor) - predecessors.begin();
}

void Block::RemovePredecessor(size_t index) {
  predecessors.erase(predecessors.begin() + index);
  for (Node* phi : phis) {
    std::shift_left(phi->inputs.begin() + index, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
  is_loop_header = false;
}

void Block::InsertBeforeTerminator(Node* node) {
  node->block = this;
  nodes.insert(nodes.end() - 1, node);
}

void Block::SetDominator(Block* parent) {
  dominator = parent;
  if (parent == nullptr) {
    depth = 0;
    far_dominator = this;
    return;
  }
  depth = parent->depth + 1;
  const Block* far = parent->far_dominator;
  far_dominator = parent->depth - far->depth == far->depth - far->far_dominator->depth ? far->far_dominator : parent;
}

bool Block::Dominates(const Block* other) const { return AncestorAt(other, depth) == this; }

Block* CommonDominator(Block* a, Block* b) {
  a = AncestorAt(a, b->depth);
  b = AncestorAt(b, a->depth);
  while (a != b) {
    const bool near = a->far_dominator == b->far_dominator;
    a = near ? a->dominator : a->far_dominator;
    b = near ? b->dominator : b->far_dominator;
  }
  return a;
}

void Link(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

bool Loop::Contains(const Block* block) const {
  const Loop* around = block->loop;
  while (around != nullptr && around != this) around = around->parent;
  return around != nullptr;
}

Graph::Graph() : constants_(64) {
  thread_ = NewNode(Op::kThread, Type::kLong);
  NewBlock()->SetDominator(nullptr);
}

Block* Graph::NewBlock() {
  auto* block = New<Block>();
  block->id = block_count_++;
  block->order = blocks.size();
  blocks.push_back(block);
  return block;
}

Node* Graph::NewNode(Op op, Type type, std::span<Node* const> inputs) {
  auto* node = New<Node>();
  node->op = op;
  node->type = type;
  node->id = node_count_++;
  node->inputs = Zone::arena().Copy(inputs);
  return node;
}

Node* Graph::NewPhi(Block* block, Type type, size_t inputs) {
  Node* phi = NewNode(Op::kPhi, type);
  phi->inputs = NewSpan<Node*>(inputs);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

Node* Graph::NewGuard(const Test& test, TrapReason reason, FrameState* state) {
  Node* guard = NewNode(Op::kGuard, Type::kVoid, {nullptr, nullptr});
  guard->SetTest(test);
  guard->reason = reason;
  guard->state = state;
  return guard;
}

Node* Graph::Constant(Type type, int64_t bits) {
  if (!IsWide(type)) bits = static_cast<int32_t>(bits);
  if (constant_count_ * 2 >= constants_.size()) {
    Vector<Node*> larger(constants_.size() * 4);
    for (Node* constant : constants_) {
      if (constant != nullptr) larger[ConstantSlot(larger, constant->type, constant->imm)] = constant;
    }
    constants_ = std::move(larger);
  }
  Node*& constant = constants_[ConstantSlot(constants_, type, bits)];
  if (constant == nullptr) {
    constant = NewNode(Op::kConstant, type);
    constant->imm = bits;
    ++constant_count_;
  }
  return constant;
}

void Graph::ApplyReplacements() {
  const uint32_t mark = NewMark();
  const auto rewrite = [mark](Vector<Node*>& nodes) {
    std::erase_if(nodes, [](const Node* node) { return node->replacement != nullptr; });
    for (Node* node : nodes) {
      for (Node*& input : node->inputs) input = Resolve(input);
      for (FrameState* state = node->state; state != nullptr && state->mark != mark; state = state->caller) {
        state->mark = mark;
        for (Node*& value : state->values) value = value == nullptr ? nullptr : Resolve(value);
      }
      for (const ObjectSnapshot* snapshot = node->snapshots; snapshot != nullptr; snapshot = snapshot->next) {
        for (VirtualField& field : snapshot->fields) field.value = Resolve(field.value);
      }
    }
  };
  for (Block* block : blocks) {
    rewrite(block->phis);
    rewrite(block->nodes);
  }
}

void Graph::Analyze() {
  SortBlocks();
  JoinBlocks();
  for (uint32_t i = 0; i < blocks.size(); ++i) blocks[i]->order = i;
  for (Block* block : blocks) {
    block->loop = nullptr;
    block->is_loop_header = block->predecessors.size() == 2 && block->predecessors[1]->order >= block->order;
    Block* dominator = nullptr;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->order >= block->order) continue;
      dominator = dominator == nullptr ? predecessor : CommonDominator(dominator, predecessor);
    }
    block->SetDominator(dominator);
  }
  FindLoops();
  EstimateFrequencies();
}

void Graph::SortBlocks() {
  BitSet seen(block_count_);
  Vector<std::pair<Block*, size_t>> path = {{entry(), 0}};
  blocks.clear();
  while (!path.empty()) {
    auto& [block, next] = path.back();
    if (next == block->successors.size()) {
      blocks.push_back(block);
      path.pop_back();
      continue;
    }
    Block* successor = block->successors[next++];
    if (seen.Has(successor->id)) continue;
    seen.Add(successor->id);
    path.emplace_back(successor, 0);
  }
  std::ranges::reverse(blocks);
  seen.Add(entry()->id);
  for (Block* block : blocks) {
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      if (!seen.Has(block->predecessors[i]->id)) block->RemovePredecessor(i);
    }
  }
}

void Graph::JoinBlocks() {
  bool replaced = false;
  for (Block* block : blocks) {
    while (block->successors.size() == 1 && block->successors[0]->predecessors.size() == 1) {
      Block* next = block->successors[0];
      for (Node* phi : next->phis) phi->replacement = phi->input(0);
      replaced |= !next->phis.empty();
      block->nodes.pop_back();
      for (Node* node : next->nodes) node->block = block;
      block->nodes.insert(block->nodes.end(), next->nodes.begin(), next->nodes.end());
      block->successors = next->successors;
      for (Block* successor : next->successors) std::ranges::replace(successor->predecessors, next, block);
      next->nodes.clear();
      next->successors.clear();
    }
  }
  std::erase_if(blocks, [](const Block* block) { return block->nodes.empty(); });
  if (replaced) ApplyReplacements();
}

void Graph::FindLoops() {
  loops.clear();
  Vector<Block*> work;
  for (size_t i = blocks.size(); i-- > 0;) {
    if (!blocks[i]->is_loop_header) continue;
    auto* loop = loops.emplace_back(New<Loop>());
    loop->header = blocks[i];
    loop->header->loop = loop;
    work.push_back(loop->latch());
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->loop == nullptr) {
        block->loop = loop;
        work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
        continue;
      }
      Loop* inner = block->loop;
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == loop) continue;
      inner->parent = loop;
      loop->is_innermost = false;
      work.push_back(inner->preheader());
    }
  }
  for (Block* block : blocks) {
    if (block->loop == nullptr) continue;
    Aliases clobbers = kNoMemory;
    for (const Node* node : block->nodes) clobbers |= node->clobbers();
    for (Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
      loop->blocks.push_back(block);
      loop->clobbers |= clobbers;
    }
  }
}

void Graph::EstimateFrequencies() {
  for (Loop* loop : loops) {
    SpreadFrequency(loop->blocks);
    loop->trips = 1 / std::max(1 - loop->latch()->frequency, 1 / kMostTrips);
  }
  SpreadFrequency(blocks);
}

}  // namespace heddle::compiler
