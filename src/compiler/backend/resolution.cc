// What follows from the allocator's choices: stack slots, moves, and the references that the collector must see.
#include <algorithm>
#include <utility>

#include "src/compiler/backend/allocation.h"

namespace heddle::compiler {
namespace {

bool IsOnStack(const Interval* interval) { return interval->reg == target::kNoRegister; }

// A change of place within a block, or on an edge.
struct Transition {
  Lifetime* lifetime;
  const Interval* from;
  const Interval* to;
  int position;  // -1 on an edge.
  size_t edge;
  double frequency;
};

size_t EdgeIndex(const Block& from, const Block& to) {
  return to.predecessors.size() == 1 ? 2 * to.order : (2 * from.order) + 1;
}

}  // namespace

const Interval& Lifetime::IntervalAt(int position) const {
  if (intervals.size() == 1) return *intervals.front();
  const auto after = std::ranges::upper_bound(intervals, position, {}, &Interval::from);
  return **(after == intervals.begin() ? after : after - 1);
}

const Block& Allocation::BlockAt(int position) const {
  return *graph_.blocks[std::ranges::upper_bound(block_starts_, position) - block_starts_.begin() - 1];
}

Location Allocation::LocationAt(const Node* value, int position) const {
  const Lifetime* lifetime = LifetimeOf(value);
  if (lifetime == nullptr) return {Location::In::kConstant, 0, value};
  return lifetime->LocationOf(lifetime->IntervalAt(position));
}

int Allocation::SlotToFill(const Node& node) const {
  const Lifetime* lifetime = LifetimeOf(&node);
  if (lifetime == nullptr || !lifetime->is_stored_at_definition || IsOnStack(lifetime->intervals.front())) return -1;
  return lifetime->slot;
}

std::span<const Move> Allocation::MovesAt(int position) const {
  const auto found = std::ranges::equal_range(move_positions_, position);
  return std::span(moves_).subspan(found.begin() - move_positions_.begin(), found.size());
}

std::span<const Move> Allocation::MovesOnEdge(const Block& from, const Block& to) const {
  return edge_moves_[EdgeIndex(from, to)];
}

const LiveSet& Allocation::LiveAcross(const Node& node) const {
  return live_sets_[std::ranges::lower_bound(live_set_positions_, PositionOf(node)) - live_set_positions_.begin()];
}

void Allocation::AssignSlots() {
  Vector<int> busy_until;
  for (Lifetime* lifetime : values_) {
    if (std::ranges::none_of(lifetime->intervals, IsOnStack)) continue;
    const int start = GapOf(lifetime->ranges.front().from);
    const auto free = std::ranges::find_if(busy_until, [start](int end) { return end < start; });
    lifetime->slot = static_cast<int>(free - busy_until.begin());
    (free == busy_until.end() ? busy_until.emplace_back() : *free) = lifetime->ranges.back().to;
  }
  slot_count_ = static_cast<int>(busy_until.size());
}

template <typename Visitor>
void Allocation::ForEachTransition(const Visitor& visitor) const {
  for (Lifetime* lifetime : values_) {
    for (size_t i = 1; i < lifetime->intervals.size(); ++i) {
      const Interval* to = lifetime->intervals[i];
      const Block& block = BlockAt(to->from);
      if (to->from != StartOf(block))
        visitor(Transition{lifetime, lifetime->intervals[i - 1], to, to->from, 0, block.frequency});
    }
  }
  for (const Block* to : graph_.blocks) {
    for (const Block* from : to->predecessors) {
      live_in_[to->order].ForEach([&](size_t index) {
        Lifetime* lifetime = values_[index];
        if (lifetime->intervals.size() == 1) return;
        visitor(Transition{lifetime, &lifetime->IntervalAt(EndOf(*from) - 1), &lifetime->IntervalAt(StartOf(*to)), -1,
                           EdgeIndex(*from, *to), std::min(from->frequency, to->frequency)});
      });
    }
  }
}

void Allocation::ChooseStores() {
  Vector<double> cost_of_late_stores(graph_.node_count());
  ForEachTransition([&](const Transition& transition) {
    if (IsOnStack(transition.to) && !IsOnStack(transition.from)) {
      cost_of_late_stores[transition.lifetime->value->id] += transition.frequency;
    }
  });
  for (Lifetime* lifetime : values_) {
    if (lifetime->slot < 0) continue;
    lifetime->is_stored_at_definition =
        IsOnStack(lifetime->intervals.front()) ||
        lifetime->value->block->frequency <= 1.2 * cost_of_late_stores[lifetime->value->id];
  }
}

void Allocation::FindMoves() {
  edge_moves_.resize(2 * graph_.blocks.size());
  Vector<std::pair<int, Move>> in_blocks;
  ForEachTransition([&](const Transition& transition) {
    const Lifetime& lifetime = *transition.lifetime;
    const Move move = {lifetime.LocationOf(*transition.to), lifetime.LocationOf(*transition.from),
                       lifetime.value->type};
    if (move.to == move.from || (move.to.is_stack() && lifetime.is_stored_at_definition)) return;
    if (transition.position < 0) return edge_moves_[transition.edge].push_back(move);
    in_blocks.emplace_back(transition.position, move);
  });
  std::ranges::sort(in_blocks, {}, &std::pair<int, Move>::first);
  for (const auto& [position, move] : in_blocks) {
    move_positions_.push_back(position);
    moves_.push_back(move);
  }
  for (const Block* to : graph_.blocks) {
    for (const Node* phi : to->phis) {
      for (size_t i = 0; i < phi->inputs.size(); ++i) {
        const Block& from = *to->predecessors[i];
        const Move move = {LocationAt(phi, StartOf(*to)), LocationAt(phi->input(i), EndOf(from) - 1), phi->type};
        if (move.to != move.from) edge_moves_[EdgeIndex(from, *to)].push_back(move);
      }
    }
  }
}

void Allocation::FindLiveSets() {
  bool wants_registers = false;
  for (const Block* block : graph_.blocks) {
    for (const Node* node : block->nodes) {
      const bool saves = target::SavesLiveRegisters(*node);
      wants_registers |= saves;
      if (saves || node->Has(kSafepoint)) live_set_positions_.push_back(PositionOf(*node) + kLate);
    }
  }
  live_sets_.resize(live_set_positions_.size());
  for (const Lifetime* lifetime : values_) {
    const bool is_address = lifetime->value->Is(Op::kAddress);
    const bool is_reference = is_address || lifetime->value->type == Type::kRef;
    if (!is_reference && !wants_registers) continue;
    auto position = live_set_positions_.begin();
    for (const LiveRange& range : lifetime->ranges) {
      position = std::lower_bound(position, live_set_positions_.end(), range.from);
      for (; position != live_set_positions_.end() && *position < range.to; ++position) {
        LiveSet& live = live_sets_[position - live_set_positions_.begin()];
        const Location location = lifetime->LocationOf(lifetime->IntervalAt(*position));
        if (location.is_register()) live.registers |= 1U << location.index;
        if (!is_reference) continue;
        const auto add = [&](const Location& place) {
          live.references.push_back(place);
          if (is_address) live.addresses.push_back(place);
        };
        add(location);
        // The copy in the slot will be used later without being written again.
        if (location.is_register() && lifetime->is_stored_at_definition) add(Location::Stack(lifetime->slot));
      }
    }
  }
}

void SequenceMoves(std::span<const Move> moves, Location temporary, FunctionRef<void(const Move&)> emit) {
  if (moves.size() == 1) return emit(moves.front());
  Vector<Move> pending(moves.begin(), moves.end());
  const auto is_read = [&pending](const Move& move) {
    return std::ranges::any_of(pending,
                               [&move](const Move& other) { return &other != &move && other.from == move.to; });
  };
  while (!pending.empty()) {
    const auto next = std::ranges::find_if_not(pending, is_read);
    if (next != pending.end()) {
      emit(*next);
      pending.erase(next);
      continue;
    }
    // Only cycles are left.
    const Move blocked = pending.front();
    emit({temporary, blocked.from, blocked.type});
    pending.front().from = temporary;
  }
}

}  // namespace heddle::compiler
