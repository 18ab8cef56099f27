// The Emitter's rewrites must keep every result, and its facts must hold for every input.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "src/compiler/ir/emitter.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

class FoldingTest : public testing::TestWithParam<Type> {
 protected:
  FoldingTest() {
    emit_.block = graph_.entry();
    emit_.is_last_pass = true;
  }

  Node* Parameter() {
    Node* parameter = graph_.NewPhi(graph_.entry(), GetParam(), 0);
    parameter->op = Op::kParameter;
    parameter->imm = parameter_count_++;
    return parameter;
  }

  Node* Constant(int64_t value) { return graph_.Constant(GetParam(), value); }

  // Mostly near a power of two, where rules go wrong.
  int64_t Interesting() {
    if (random_() % 4 == 0) return Constant(static_cast<int64_t>(random_()))->imm;
    const uint64_t near = (uint64_t{1} << (random_() % BitsOf(GetParam()))) + (random_() % 5) - 2;
    return Constant(static_cast<int64_t>(random_() % 2 == 0 ? near : -near))->imm;
  }

  Node* Evaluate(Node* node, const std::vector<int64_t>& arguments) {
    if (node->is_constant()) return node;
    if (node->Is(Op::kParameter)) return Constant(arguments[node->imm]);
    Node copy = *node;
    copy.inputs = Zone::arena().Copy(node->inputs);
    for (Node*& input : copy.inputs) input = Evaluate(input, arguments);
    if (!copy.Is(Op::kMulHigh)) return FoldConstants(graph_, copy);
    return Constant(static_cast<int64_t>(static_cast<__int128>(copy.input(0)->imm) * copy.input(1)->imm >> 64));
  }

  struct Expression {
    Node* plain;
    Node* folded;
  };

  Expression RandomExpression(const std::vector<Node*>& parameters, int depth) {
    if (depth == 0) {
      Node* leaf = random_() % 3 == 0 ? Constant(Interesting()) : parameters[random_() % parameters.size()];
      return {leaf, leaf};
    }
    constexpr Op kOps[] = {Op::kAdd, Op::kSub, Op::kMul, Op::kAnd, Op::kOr,  Op::kXor, Op::kMin,
                           Op::kMax, Op::kDiv, Op::kRem, Op::kShl, Op::kShr, Op::kUshr};
    const Op op = kOps[random_() % std::size(kOps)];
    const Expression left = RandomExpression(parameters, depth - 1);
    Expression right = RandomExpression(parameters, static_cast<int>(random_() % depth));
    if (op == Op::kDiv || op == Op::kRem)
      right.plain = right.folded = Constant(Interesting() | (int64_t{1} << random_() % 9));
    if (op >= Op::kShl && op <= Op::kUshr)
      right.plain = right.folded = graph_.Int(static_cast<int32_t>(random_() % 70));
    return {graph_.NewNode(op, GetParam(), {left.plain, right.plain}), emit_.Binary(op, left.folded, right.folded)};
  }

  Zone zone_;
  Graph graph_;
  Emitter emit_{graph_, nullptr};
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int parameter_count_ = 0;
};

TEST_P(FoldingTest, KeepsResultsAndBoundsThem) {
  const std::vector<Node*> parameters = {Parameter(), Parameter()};
  for (int round = 0; round < 1500; ++round) {
    const auto [plain, folded] = RandomExpression(parameters, 3);
    const Range range = emit_.RangeOf(folded);
    for (int run = 0; run < 6; ++run) {
      const std::vector<int64_t> arguments = {Interesting(), Interesting()};
      const int64_t expected = Evaluate(plain, arguments)->imm;
      ASSERT_EQ(Evaluate(folded, arguments)->imm, expected) << "round " << round;
      ASSERT_TRUE(range.Contains(expected)) << "round " << round;
    }
  }
}

TEST_P(FoldingTest, DividesByAConstantWithoutDividing) {
  Node* dividend = Parameter();
  for (const int64_t divisor : {2, 3, 7, 10, 641, 1 << 30, INT32_MAX, -2, -7}) {
    Node* quotient = emit_.Binary(Op::kDiv, dividend, divisor);
    const Range all = Range::Of(GetParam());
    for (const int64_t value :
         {all.low, all.low + 1, -divisor, int64_t{-1}, int64_t{0}, divisor - 1, divisor, all.high}) {
      EXPECT_EQ(Evaluate(quotient, {value})->imm, value / divisor) << value << " / " << divisor;
    }
  }
  EXPECT_FALSE(std::ranges::contains(graph_.entry()->nodes, Op::kDiv, &Node::op));
}

TEST_P(FoldingTest, DecidesOnlyWhatFollowsFromTheTestsBefore) {
  const auto holds = [&](const compiler::Test& test, const std::vector<int64_t>& arguments) {
    const compiler::Test known = {test.condition, Evaluate(test.left, arguments), Evaluate(test.right, arguments)};
    const int64_t a = known.left->imm;
    const int64_t b = known.right->imm;
    const bool outcomes[] = {a == b, a<b, a> b, static_cast<uint64_t>(a) < static_cast<uint64_t>(b),
                             static_cast<uint64_t>(a) > static_cast<uint64_t>(b)};
    return outcomes[static_cast<int>(test.condition) / 2] == (static_cast<int>(test.condition) % 2 == 0);
  };
  int decided = 0;
  for (int round = 0; round < 4000; ++round) {
    parameter_count_ = 0;
    const std::vector<Node*> parameters = {Parameter(), Parameter()};
    const std::vector<int64_t> arguments = {Interesting(), Interesting()};
    for (int step = 0; step < 5; ++step) {
      const compiler::Test test = {static_cast<Condition>(random_() % 10),
                                   RandomExpression(parameters, step % 2).folded,
                                   RandomExpression(parameters, 0).folded};
      const bool outcome = holds(test, arguments);
      const std::optional<bool> decision = emit_.facts.Decide(test, emit_.block);
      ASSERT_EQ(decision.value_or(outcome), outcome) << "round " << round;
      decided += decision ? 1 : 0;
      emit_.facts.Assume(outcome ? test : !test, emit_.block);
    }
  }
  EXPECT_GT(decided, 2000);
}

TEST_P(FoldingTest, NumbersEqualValuesOnce) {
  Node* a = Parameter();
  Node* b = Parameter();
  EXPECT_EQ(emit_.Binary(Op::kMul, a, b), emit_.Binary(Op::kMul, a, b));
  EXPECT_EQ(emit_.Binary(Op::kSub, emit_.Binary(Op::kAdd, a, 5), 5), a);
}

TEST_P(FoldingTest, ForwardsAStoreUntilAnAcquire) {
  Node* address = emit_.Convert(Type::kLong, Parameter());
  const Kind kind = GetParam() == Type::kInt ? Kind::kInt : Kind::kLong;
  const auto access = [&](Op op, int64_t offset, AccessMode mode, Node* value = nullptr) {
    Node* node = value == nullptr ? graph_.NewNode(op, GetParam(), {address, graph_.Int(0)})
                                  : graph_.NewNode(op, Type::kVoid, {address, graph_.Int(0), value});
    node->kind = kind;
    node->imm = offset;
    node->mode = mode;
    node->aliases = kVmMemory;
    return emit_.Emit(node);
  };
  Node* value = Parameter();
  access(Op::kStore, 0, AccessMode::kPlain, value);
  access(Op::kStore, 8, AccessMode::kRelease, Constant(1));
  access(Op::kLoad, 8, AccessMode::kOpaque);
  EXPECT_EQ(access(Op::kLoad, 0, AccessMode::kPlain), value);
  EXPECT_NE(access(Op::kLoad, 0, AccessMode::kOpaque), value);
  access(Op::kLoad, 8, AccessMode::kAcquire);
  EXPECT_NE(access(Op::kLoad, 0, AccessMode::kPlain), value);
}

INSTANTIATE_TEST_SUITE_P(Integers, FoldingTest, testing::Values(Type::kInt, Type::kLong));

}  // namespace
}  // namespace heddle::compiler
