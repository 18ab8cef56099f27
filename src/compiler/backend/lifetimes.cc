// Where each value is live and where it is used.
#include <algorithm>
#include <ranges>

#include "src/compiler/backend/allocation.h"

namespace heddle::compiler {
namespace {

// Ranges are added from the last to the first.
void AddRange(Lifetime& lifetime, int from, int to) {
  if (lifetime.ranges.empty() || lifetime.ranges.back().from > to) return lifetime.ranges.push_back({from, to});
  LiveRange& first = lifetime.ranges.back();
  first = {std::min(first.from, from), std::max(first.to, to)};
}

void Define(Lifetime& lifetime, int position) {
  if (lifetime.ranges.empty()) lifetime.ranges.push_back({position, position + 1});
  lifetime.ranges.back().from = position;
}

}  // namespace

void Allocation::NumberNodes() {
  positions_.resize(graph_.node_count());
  lifetimes_.resize(graph_.node_count());
  value_index_.resize(graph_.node_count());
  int position = 0;
  const auto number = [&](const Node* node) {
    positions_[node->id] = position;
    if (node->type == Type::kVoid) return;
    value_index_[node->id] = values_.size();
    lifetimes_[node->id] = values_.emplace_back(New<Lifetime>());
    values_.back()->value = node;
  };
  for (const Block* block : graph_.blocks) {
    block_starts_.push_back(position);
    std::ranges::for_each(block->phis, number);
    for (const Node* node : block->nodes) {
      position += kStep;
      number(node);
      if (!node->Has(kCalls)) continue;
      calls_.push_back(node);
      call_positions_.push_back(position + kLate);
    }
    position += kStep;
  }
  block_starts_.push_back(position);
}

// Walks up from each use to the definition, which needs no iteration and no particular order of blocks.
void Allocation::FindLiveValues() {
  for (size_t i = 0; i < graph_.blocks.size(); ++i) live_in_.emplace_back(values_.size());
  Vector<const Block*> work;
  const auto use = [&](const Node* value, const Block* block) {
    if (value->block == nullptr || value->block == block) return;
    const uint32_t index = value_index_[value->id];
    if (live_in_[block->order].Has(index)) return;
    for (work.push_back(block); !work.empty();) {
      block = work.back();
      work.pop_back();
      if (block == value->block || live_in_[block->order].Has(index)) continue;
      live_in_[block->order].Add(index);
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  };
  for (const Block* block : graph_.blocks) {
    for (const Node* phi : block->phis) {
      for (size_t i = 0; i < phi->inputs.size(); ++i) use(phi->input(i), block->predecessors[i]);
    }
    for (const Node* node : block->nodes) {
      for (const Node* input : node->inputs) use(input, block);
      ForEachStateValue(*node, [&](const Node* value) { use(value, block); });
    }
  }
}

void Allocation::AddUses(const Node& node, int block_start) {
  const int position = PositionOf(node);
  ForEachStateValue(node, [&](const Node* value) {
    if (Lifetime* lifetime = LifetimeOf(value)) AddRange(*lifetime, block_start, position + kLate + 1);
  });
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    Lifetime* lifetime = LifetimeOf(node.input(i));
    if (lifetime == nullptr) continue;
    AddRange(*lifetime, block_start, position + 1);
    lifetime->uses.push_back({position, target::NeedsRegister(node, i)});
    const int slot = node.Has(kCalls) ? target::ArgumentSlot(node, i) : -1;
    if (slot >= 0) lifetime->wanted_register = target::ArgumentRegister(slot);
  }
}

void Allocation::BuildLifetimes() {
  for (const Block* block : std::views::reverse(graph_.blocks)) {
    const int start = StartOf(*block);
    const int end = EndOf(*block);
    for (const Block* successor : block->successors) {
      live_in_[successor->order].ForEach([&](size_t index) { AddRange(*values_[index], start, end); });
      const size_t edge = successor->phis.empty() ? 0 : successor->IndexOfPredecessor(block);
      for (const Node* phi : successor->phis) {
        Lifetime* input = LifetimeOf(phi->input(edge));
        if (input == nullptr) continue;
        AddRange(*input, start, end);
        input->uses.push_back({end - 1, false});
        // Whichever is allocated later follows the other.
        const bool is_back = StartOf(*successor) < end;
        Lifetime& follower = is_back ? *input : *LifetimeOf(phi);
        if (is_back && (block->is_cold || follower.value->Is(Op::kPhi)) && follower.partner != nullptr) continue;
        follower.partner = is_back ? LifetimeOf(phi) : input;
        follower.partner_position = is_back ? StartOf(*successor) : end - 1;
      }
    }
    for (const Node* node : std::views::reverse(block->nodes)) {
      if (Lifetime* result = LifetimeOf(node)) {
        Define(*result, PositionOf(*node) + kResult);
        result->uses.push_back({PositionOf(*node) + kResult, true});
      }
      AddUses(*node, start);
    }
    for (const Node* phi : block->phis) {
      Define(*LifetimeOf(phi), start);
      if (phi->Is(Op::kParameter))
        LifetimeOf(phi)->wanted_register = target::ArgumentRegister(static_cast<int>(phi->imm));
    }
  }
  for (Lifetime* lifetime : values_) {
    std::ranges::reverse(lifetime->ranges);
    std::ranges::reverse(lifetime->uses);
  }
  KeepWantedInLoops();
}

// A value that a loop uses is wanted again in the next turn, though no use follows in the order of positions.
void Allocation::KeepWantedInLoops() {
  for (const Loop* loop : graph_.loops) {
    const int start = StartOf(*loop->header);
    const int last = EndOf(*loop->latch()) - 1;
    if (loop->latch()->is_cold != loop->header->is_cold) continue;
    live_in_[loop->header->order].ForEach([&](size_t index) {
      Vector<Use>& uses = values_[index]->uses;
      const auto first = std::ranges::lower_bound(uses, start, {}, &Use::position);
      if (first == uses.end() || first->position > last) return;
      uses.insert(std::ranges::upper_bound(uses, last, {}, &Use::position), {last, false});
    });
  }
}

}  // namespace heddle::compiler
