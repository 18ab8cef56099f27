// A method's control flow graph. It is reducible and has no critical edge: a block with several predecessors is
// reached by kGoto alone. A loop's header has two, the preheader and then the latch.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "src/compiler/ir/node.h"
#include "src/compiler/ir/zone.h"

namespace heddle::compiler {

struct Loop;

struct Block {
  Node* terminator() const { return nodes.back(); }
  size_t IndexOfPredecessor(const Block* predecessor) const;
  // Drops the phis' inputs too.
  void RemovePredecessor(size_t index);
  void InsertBeforeTerminator(Node* node);
  void SetDominator(Block* parent);
  bool Dominates(const Block* other) const;

  uint32_t id = 0;
  uint32_t order = 0;  // The index in Graph::blocks.
  Vector<Node*> phis;
  Vector<Node*> nodes;
  Vector<Block*> predecessors;
  Vector<Block*> successors;  // After a call: where it returns to, and where its exception lands.
  double probability = 1;     // That its only predecessor comes here.
  double frequency = 1;       // Runs for each call of the method.
  bool is_loop_header = false;
  bool is_cold = false;
  Loop* loop = nullptr;  // The innermost.
  Block* dominator = nullptr;
  Block* far_dominator = nullptr;  // A skew-binary skip pointer, which makes dominance queries logarithmic.
  uint32_t depth = 0;              // In the dominator tree.
};

Block* CommonDominator(Block* a, Block* b);
void Link(Block* from, Block* to);

struct Loop {
  Block* preheader() const { return header->predecessors[0]; }
  Block* latch() const { return header->predecessors[1]; }
  bool Contains(const Block* block) const;
  bool IsInvariant(const Node* node) const { return node->block == nullptr || !Contains(node->block); }

  Block* header = nullptr;
  Loop* parent = nullptr;
  Vector<Block*> blocks;  // In reverse postorder, with those of inner loops.
  Aliases clobbers = kNoMemory;
  double trips = 1;
  bool is_innermost = true;
};

class Graph {
 public:
  Graph();

  Block* NewBlock();
  Node* NewNode(Op op, Type type, std::span<Node* const> inputs);
  Node* NewNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return NewNode(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* NewPhi(Block* block, Type type, size_t inputs);

  Node* NewGuard(const Test& test, TrapReason reason, FrameState* state);

  Node* Constant(Type type, int64_t bits);
  Node* Int(int32_t value) { return Constant(Type::kInt, value); }
  Node* Long(int64_t value) { return Constant(Type::kLong, value); }
  Node* Null() { return Constant(Type::kRef, 0); }
  Node* Pointer(const void* pointer) { return Long(reinterpret_cast<int64_t>(pointer)); }
  Node* ClassId(const Klass& klass) { return Int(static_cast<int32_t>(klass.id())); }
  Node* thread() const { return thread_; }

  Block* entry() const { return blocks.front(); }
  uint32_t node_count() const { return node_count_; }
  uint32_t block_count() const { return block_count_; }
  // A value for FrameState::mark that none has yet.
  uint32_t NewMark() { return ++last_mark_; }

  // Rewrites every use of a replaced node, and takes such nodes out of their blocks.
  void ApplyReplacements();
  // Drops unreachable blocks, joins straight lines, sorts the rest into reverse postorder, and finds dominators, loops
  // and frequencies.
  void Analyze();

  Vector<Block*> blocks;
  Vector<Loop*> loops;  // An inner loop comes before the loops around it.

 private:
  void SortBlocks();
  void JoinBlocks();
  void FindLoops();
  void EstimateFrequencies();

  Vector<Node*> constants_;  // An open hash table.
  size_t constant_count_ = 0;
  Node* thread_;
  uint32_t node_count_ = 0;
  uint32_t block_count_ = 0;
  uint32_t last_mark_ = 0;
};

std::string ToString(const Node& node);
std::string ToString(const Graph& graph);

// What is wrong with the graph, which has been analysed; empty if nothing is.
std::string FindDefect(const Graph& graph);

}  // namespace heddle::compiler
