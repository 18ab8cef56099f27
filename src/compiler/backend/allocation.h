// Where each value lives, and the moves that keep it so.
//
// Every block's start and every node has a position, kStep apart. At a node's position the moves before it are made
// and its inputs are read. At kLate it has destroyed the registers that it destroys, and its state is read. At kResult
// it writes its result, which may share a register with any input. So its code must write the result last.
#pragma once

#include <cstdint>
#include <span>

#include "src/base/function_ref.h"
#include "src/compiler/backend/target.h"
#include "src/compiler/ir/graph.h"

namespace heddle::compiler {

inline constexpr int kStep = 4;
inline constexpr int kLate = 1;
inline constexpr int kResult = 2;

// The position of the node that `position` belongs to.
constexpr int GapOf(int position) { return position & -kStep; }

struct Location {
  enum class In : uint8_t { kRegister, kStack, kConstant };

  static Location Register(int index) { return {In::kRegister, index, nullptr}; }
  static Location Stack(int slot) { return {In::kStack, slot, nullptr}; }
  bool is_register() const { return in == In::kRegister; }
  bool is_stack() const { return in == In::kStack; }
  bool operator==(const Location&) const = default;

  In in;
  int index;
  const Node* constant;  // Also for kThread.
};

struct Move {
  Location to;
  Location from;
  Type type;
};

struct LiveRange {
  int from;
  int to;  // Exclusive.
};

struct Use {
  int position;
  bool needs_register;
};

struct Lifetime;

// The part of a lifetime that is spent in one place.
struct Interval {
  Lifetime* lifetime;
  int from;
  int to;
  int reg = target::kNoRegister;
  uint32_t cursor = 0;  // The allocator's: the first range that it has not passed.
};

struct Lifetime {
  const Interval& IntervalAt(int position) const;
  Location LocationOf(const Interval& interval) const {
    return interval.reg == target::kNoRegister ? Location::Stack(slot) : Location::Register(interval.reg);
  }

  const Node* value = nullptr;
  Vector<LiveRange> ranges;  // In ascending order, as are the next two.
  Vector<Use> uses;
  Vector<Interval*> intervals;
  const Lifetime* partner = nullptr;  // It saves a move to share this one's register at `partner_position`.
  int partner_position = 0;
  int wanted_register = target::kNoRegister;
  int slot = -1;
  // The slot is written once, where the value is defined. Otherwise it is written whenever a register is given up.
  bool is_stored_at_definition = false;
};

// What is live across one node.
struct LiveSet {
  Vector<Location> references;
  Vector<Location> addresses;  // Those of the references that the code keeps as addresses.
  target::RegisterSet registers = 0;
};

class Allocation {
 public:
  // The graph has been lowered and laid out.
  explicit Allocation(const Graph& graph);

  int PositionOf(const Node& node) const { return positions_[node.id]; }
  int StartOf(const Block& block) const { return block_starts_[block.order]; }
  int EndOf(const Block& block) const { return block_starts_[block.order + 1]; }
  int slot_count() const { return slot_count_; }

  Location LocationAt(const Node* value, int position) const;
  // The slot to copy a node's result to at once; -1 if there is none.
  int SlotToFill(const Node& node) const;
  // Each list is one parallel move. Before a node come those at its position, and then those at kLate.
  std::span<const Move> MovesAt(int position) const;
  std::span<const Move> MovesOnEdge(const Block& from, const Block& to) const;
  // For a safepoint, or a node that saves the live registers.
  const LiveSet& LiveAcross(const Node& node) const;

 private:
  friend class LinearScan;

  // lifetimes.cc
  void NumberNodes();
  void FindLiveValues();
  void BuildLifetimes();
  void AddUses(const Node& node, int block_start);
  void KeepWantedInLoops();
  Lifetime* LifetimeOf(const Node* node) const { return node->block == nullptr ? nullptr : lifetimes_[node->id]; }

  // resolution.cc
  void AssignSlots();
  void ChooseStores();
  void FindMoves();
  void FindLiveSets();
  template <typename Visitor>
  void ForEachTransition(const Visitor& visitor) const;
  const Block& BlockAt(int position) const;

  const Graph& graph_;
  Vector<int> positions_;         // By node id.
  Vector<int> block_starts_;      // By order, with the end of the last.
  Vector<Lifetime*> lifetimes_;   // By node id.
  Vector<Lifetime*> values_;      // In the order of their definitions.
  Vector<uint32_t> value_index_;  // By node id.
  Vector<BitSet> live_in_;        // By order, as sets of indices in values_. Without the block's own phis.
  Vector<const Node*> calls_;
  Vector<int> call_positions_;  // Their kLate.
  Vector<int> move_positions_;  // Ascending, and parallel to the next.
  Vector<Move> moves_;
  Vector<Vector<Move>> edge_moves_;
  Vector<int> live_set_positions_;
  Vector<LiveSet> live_sets_;
  int cold_start_ = 0;
  int slot_count_ = 0;
};

// Makes `moves` as if all at once. To break a cycle it uses `temporary`, which none of them names.
void SequenceMoves(std::span<const Move> moves, Location temporary, FunctionRef<void(const Move&)> emit);

}  // namespace heddle::compiler
