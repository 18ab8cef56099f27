// Allocates registers for random graphs, then walks them with a machine whose registers and slots hold names of values.
#include "src/compiler/backend/allocation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

class RandomGraph {
 public:
  explicit RandomGraph(uint64_t seed) : random_(seed), block_(graph.entry()) {
    for (size_t i = 0; i < kVariables; ++i) variables_.push_back(Add(Op::kCopy, TypeOfVariable(i), {graph.Null()}));
    Statements(3);
    Add(Op::kLeafCall, Type::kVoid, variables_);
    Add(Op::kReturn, Type::kVoid, {});
    graph.Analyze();
    LayOutBlocks(graph);
  }

  Graph graph;

 private:
  // More than there are registers.
  static constexpr size_t kVariables = 24;

  static Type TypeOfVariable(size_t index) { return index % 3 == 0 ? Type::kRef : Type::kInt; }

  Node* Add(Op op, Type type, const std::vector<Node*>& inputs) {
    Node* node = block_->nodes.emplace_back(graph.NewNode(op, type, inputs));
    node->block = block_;
    return node;
  }

  Node* Any() { return variables_[random_() % kVariables]; }

  Block* Successor(Block* from, double probability) {
    Block* next = graph.NewBlock();
    next->probability = probability;
    Link(from, next);
    return next;
  }

  std::pair<Block*, Block*> Branch() {
    constexpr double kProbabilities[] = {0.001, 0.3, 0.5, 0.9};
    const double probability = kProbabilities[random_() % std::size(kProbabilities)];
    Add(Op::kBranch, Type::kVoid, {Any(), Any()});
    return {Successor(block_, probability), Successor(block_, 1 - probability)};
  }

  void Statements(int depth) {
    for (uint64_t left = 1 + (random_() % 6); left > 0; --left) {
      const size_t target = random_() % kVariables;
      const uint64_t choice = random_() % (depth == 0 ? 9 : 13);
      constexpr Op kOps[] = {Op::kAdd, Op::kAdd,      Op::kAdd,      Op::kFma,
                             Op::kFma, Op::kNewArray, Op::kLeafCall, Op::kRuntimeCall};
      if (choice < std::size(kOps)) {
        variables_[target] = Add(kOps[choice], TypeOfVariable(target), {Any(), Any(), Any()});
      } else if (choice == std::size(kOps)) {
        std::swap(variables_[target], variables_[(target + 3) % kVariables]);
      } else {
        choice % 2 == 0 ? Diamond(depth - 1) : WhileLoop(depth - 1);
      }
    }
  }

  void Diamond(int depth) {
    const auto [yes, no] = Branch();
    const std::vector<Node*> before = variables_;
    Block* merge = graph.NewBlock();
    std::vector<Node*> first;
    for (Block* side : {yes, no}) {
      first = std::exchange(variables_, before);
      block_ = side;
      Statements(depth);
      Add(Op::kGoto, Type::kVoid, {});
      Link(block_, merge);
    }
    for (size_t i = 0; i < kVariables; ++i) {
      if (first[i] == variables_[i]) continue;
      Node* phi = graph.NewPhi(merge, TypeOfVariable(i), 2);
      phi->inputs[0] = first[i];
      phi->inputs[1] = std::exchange(variables_[i], phi);
    }
    block_ = merge;
  }

  void WhileLoop(int depth) {
    Add(Op::kGoto, Type::kVoid, {});
    Block* header = block_ = Successor(block_, 1);
    std::map<size_t, Node*> phis;
    for (size_t i = random_() % 4; i < kVariables; i += 1 + (random_() % 4)) {
      phis[i] = graph.NewPhi(header, TypeOfVariable(i), 2);
      phis[i]->inputs[0] = std::exchange(variables_[i], phis[i]);
    }
    const auto [exit, body] = Branch();
    const std::vector<Node*> at_header = variables_;
    block_ = body;
    Statements(depth);
    for (const auto& [i, phi] : phis) phi->inputs[1] = variables_[i];
    Add(Op::kGoto, Type::kVoid, {});
    Link(block_, header);
    variables_ = at_header;
    block_ = exit;
  }

  std::mt19937_64 random_;
  Block* block_;
  std::vector<Node*> variables_;
};

// Each run of a definition makes a new token, so a copy from an earlier turn of a loop does not pass for the value.
class Machine {
 public:
  explicit Machine(const Allocation& allocation) : allocation_(allocation) {}

  void Run(const Block& block) {
    for (const Node* node : block.nodes) {
      const int position = allocation_.PositionOf(*node);
      Move(allocation_.MovesAt(position));
      Move(allocation_.MovesAt(position + kLate));
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (node->input(i)->is_constant()) continue;
        const Location place = allocation_.LocationAt(node->input(i), position);
        ASSERT_EQ(At(place), tokens_[node->input(i)]) << ToString(*node);
        ASSERT_TRUE(place.is_register() || !target::NeedsRegister(*node, i)) << ToString(*node);
      }
      Destroy(*node);
      if (node->type == Type::kVoid) continue;
      const Location result = allocation_.LocationAt(node, position + kResult);
      ASSERT_TRUE(result.is_register());
      At(result) = tokens_[node] = {++last_token_, node->type};
      Fill(*node, result);
    }
  }

  void Follow(const Block& from, const Block& to) {
    Move(allocation_.MovesOnEdge(from, to));
    std::vector<Token> incoming;
    incoming.reserve(to.phis.size());
    for (const Node* phi : to.phis) incoming.push_back(tokens_[phi->input(to.IndexOfPredecessor(&from))]);
    for (size_t i = 0; i < to.phis.size(); ++i) {
      tokens_[to.phis[i]] = incoming[i];
      Fill(*to.phis[i], allocation_.LocationAt(to.phis[i], allocation_.StartOf(to)));
    }
  }

 private:
  using Token = std::pair<int, Type>;

  Token& At(const Location& place) { return contents_[{place.in, place.index}]; }

  void Move(std::span<const compiler::Move> moves) {
    SequenceMoves(moves, Location::Register(-1), [this](const compiler::Move& move) { At(move.to) = At(move.from); });
  }

  void Fill(const Node& node, const Location& place) {
    if (const int slot = allocation_.SlotToFill(node); slot >= 0) At(Location::Stack(slot)) = At(place);
  }

  // A call destroys registers, and a collection every reference that it is not told of.
  void Destroy(const Node& node) {
    for (auto& [key, token] : contents_) {
      const Location place = {key.first, key.second, nullptr};
      if (node.Has(kCalls) && place.is_register() && place.index >= 0 &&
          (target::ClobberedBy(node) >> place.index & 1) != 0)
        token = {};
      if (!node.Has(kSafepoint)) continue;
      const bool is_listed = std::ranges::contains(allocation_.LiveAcross(node).references, place);
      EXPECT_TRUE(!is_listed || token.second == Type::kRef) << ToString(node);
      if (!is_listed && token.second == Type::kRef) token = {};
    }
  }

  const Allocation& allocation_;
  std::map<std::pair<Location::In, int>, Token> contents_;
  std::map<const Node*, Token> tokens_;
  int last_token_ = 0;
};

TEST(AllocationTest, EveryUseFindsItsValueOnEveryPath) {
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Zone zone;
    const RandomGraph random_graph(seed);
    const Allocation allocation(random_graph.graph);
    std::mt19937_64 random(seed);
    for (int walk = 0; walk < 4; ++walk) {
      Machine machine(allocation);
      for (const Block* block = random_graph.graph.entry(); !HasFailure();) {
        machine.Run(*block);
        if (block->successors.empty()) break;
        const Block* next = block->successors[random() % block->successors.size()];
        machine.Follow(*std::exchange(block, next), *next);
      }
    }
  }
}

TEST(AllocationTest, BreaksACycleOfMovesWithTheTemporary) {
  const Zone zone;
  const auto reg = Location::Register;
  const Move moves[] = {{reg(0), reg(1), Type::kInt},
                        {reg(1), reg(2), Type::kInt},
                        {reg(2), reg(0), Type::kInt},
                        {reg(3), reg(0), Type::kInt}};
  std::vector<int> registers = {10, 11, 12, 13, 14};
  SequenceMoves(moves, reg(4), [&](const Move& move) { registers[move.to.index] = registers[move.from.index]; });
  registers.pop_back();
  EXPECT_EQ(registers, std::vector<int>({11, 12, 10, 10}));
}

}  // namespace
}  // namespace heddle::compiler
