// Moves work from a loop to its preheader. A hoisted check may fail though the loop would not have reached it. It then
// deoptimises at the loop's start, and the next compilation leaves that loop's checks where they are.
#include <algorithm>
#include <optional>
#include <ranges>

#include "src/compiler/code/method_record.h"
#include "src/compiler/ir/emitter.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

// Fewer turns do not pay for a test of the whole range.
constexpr double kFewestTripsForPredicate = 5;
constexpr int kDeepestIndex = 3;
// A loop needs no poll if its nodes times its turns stay below this, which is a few milliseconds.
constexpr int64_t kMostWorkWithoutPoll = 1 << 24;

// An int phi that moves by a constant step, and a test that bounds it in every turn.
struct Counter {
  Node* phi;
  Node* first;  // As longs. They are in the wrong order if the loop ends at once.
  Node* last;
  int64_t step;
  const Block* bounded;  // The bound holds in the blocks that this dominates.
};

// An index as a function of the counter.
struct Slope {
  int sign = 1;  // 0 if it is not known.
  bool is_scaled = false;
};

class LoopOptimizer : Emitter {
 public:
  LoopOptimizer(Graph& graph, Loop& loop) : Emitter(graph, nullptr), graph_(graph), loop_(loop) {}

  void Run() {
    block = loop_.preheader();
    const auto entry = std::ranges::find(std::views::reverse(block->nodes), Op::kLoopEntry, &Node::op);
    if (entry == block->nodes.rend()) return;
    entry_ = *entry;
    Node* jump = block->terminator();
    block->nodes.pop_back();

    for (Block* inside : loop_.blocks) {
      std::erase_if(inside->nodes, [this](Node* node) { return TryHoist(*node); });
    }
    for (Node* phi : loop_.header->phis) {
      const std::optional<Counter> counter = FindCounter(phi);
      if (!counter) continue;
      if (counter->step > 0 && RangeOf(counter->first).low >= 0 && RangeOf(WrapMargin(*counter)).low >= 0) phi->imm = 1;
      RemoveBoundsChecks(*counter);
      RemovePoll(*counter);
    }
    block->nodes.push_back(jump);
  }

 private:
  bool MaySpeculate(TrapReason reason) const {
    return !MethodRecord::Of(*entry_->state->method).HasTrapped(entry_->state->bci, reason);
  }

  bool RunsInEveryTurn(const Block* inside) const { return inside->Dominates(loop_.latch()); }
  bool IsTested(const Node* value) const { return std::ranges::contains(tested_, value); }

  // False if the test cannot hold.
  bool Require(Test test, TrapReason reason) {
    const std::optional<bool> outcome = Decide(test);
    if (outcome || !MaySpeculate(reason)) return outcome == true;
    AppendGuard(test, reason);
    return true;
  }

  void AppendGuard(const Test& test, TrapReason reason) {
    Node* guard = graph_.NewGuard(test, reason, entry_->state);
    guard->snapshots = entry_->snapshots;
    Append(guard);
    facts.Assume(test, block);
  }

  bool TryHoist(Node& node) {
    const bool is_invariant =
        std::ranges::all_of(node.inputs, [this](const Node* input) { return loop_.IsInvariant(input); });
    const bool is_worth = node.block->loop == &loop_ && node.block->frequency > block->frequency;
    if (is_invariant && is_worth && Hoist(node)) return true;
    // What the loop finds out about an object may be why a later access to it is safe.
    if (node.Has(kTests) || node.Has(kCalls)) {
      for (const Node* input : node.inputs) {
        const Node* object = input->Is(Op::kClassOf) ? input->input(0) : input;
        if (object->type == Type::kRef && loop_.IsInvariant(object) && !IsTested(object)) tested_.push_back(object);
      }
    }
    return false;
  }

  bool Hoist(Node& node) {
    if (node.Is(Op::kGuard)) {
      const bool depends_on_path = node.reason == TrapReason::kUntakenBranch || node.reason == TrapReason::kBounds;
      return (!depends_on_path || RunsInEveryTurn(node.block)) && Require(node.test(), TrapReason::kHoisted);
    }
    if (node.Is(Op::kLoad) ? node.ordering().observable || (node.aliases & loop_.clobbers) != 0 : !node.Has(kPure)) {
      return false;
    }
    if (node.Has(kGuarded) && !MakeSafe(node)) return false;
    Append(&node);
    return true;
  }

  // Repeats the node's checks in the preheader. Most will turn out to have been made already.
  bool MakeSafe(const Node& node) {
    if (node.Is(Op::kDiv) || node.Is(Op::kRem)) {
      return IsFloating(node.type) || (node.input(1)->is_constant() && node.input(1)->imm != 0);
    }
    Node* base = node.input(0);
    if (base->type != Type::kRef) return base->Is(Op::kThread) || (base->Is(Op::kClassOf) && !IsTested(base->input(0)));
    if (IsTested(base) || (node.Is(Op::kLoad) && node.field == nullptr && !node.is_element)) return false;
    if (node.is_element && !RunsInEveryTurn(node.block)) return false;
    if (!Require({Condition::kNotEqual, base, graph_.Null()}, TrapReason::kHoisted)) return false;
    if (!node.is_element) return true;
    const int64_t folded = (node.imm - static_cast<int64_t>(ElementOffset(node.kind, 0))) / InfoOf(node.kind).bytes;
    return Require({Condition::kBelow, Binary(Op::kAdd, node.input(1), folded), Length(base)}, TrapReason::kHoisted);
  }

  std::optional<Counter> FindCounter(Node* phi) {
    const Node* next = phi->input(1);
    if (phi->type != Type::kInt || !next->Is(Op::kAdd) || next->input(0) != phi || !next->input(1)->is_constant()) {
      return std::nullopt;
    }
    const int64_t step = next->input(1)->imm;
    for (const Block* inside : loop_.blocks) {
      const Node* branch = inside->terminator();
      if (!branch->Is(Op::kBranch) || inside->loop != &loop_ || IsTypeTest(branch->condition)) continue;
      const Block* stays = inside->successors[RunsInEveryTurn(inside->successors[0]) ? 0 : 1];
      Test test = stays == inside->successors[0] ? branch->test() : !branch->test();
      if (test.right == phi) test = {Mirrored(test.condition), phi, test.left};
      if (!RunsInEveryTurn(stays) || test.left != phi || !loop_.IsInvariant(test.right)) continue;
      const Condition rising = step > 0 ? test.condition : Mirrored(test.condition);
      if (rising != Condition::kLess && rising != Condition::kLessEqual) continue;
      Node* last = Convert(Type::kLong, test.right);
      if (rising == Condition::kLess) last = Binary(Op::kAdd, last, step > 0 ? -1 : 1);
      return Counter{phi, Convert(Type::kLong, phi->input(0)), last, step, stays};
    }
    return std::nullopt;
  }

  // Null unless the index is linear in the counter.
  std::optional<Slope> SlopeOf(const Node* index, const Node* phi, int depth = kDeepestIndex) const {
    if (index == phi) return Slope();
    if (depth == 0 || !(index->Is(Op::kAdd) || index->Is(Op::kSub) || index->Is(Op::kMul) || index->Is(Op::kShl))) {
      return std::nullopt;
    }
    const size_t varying = loop_.IsInvariant(index->input(0)) ? 1 : 0;
    const Node* other = index->input(1 - varying);
    std::optional<Slope> slope = SlopeOf(index->input(varying), phi, depth - 1);
    if (!slope || !loop_.IsInvariant(other)) return std::nullopt;
    if (index->Is(Op::kSub) && varying == 1) slope->sign = -slope->sign;
    if (index->Is(Op::kAdd) || index->Is(Op::kSub)) return slope;
    // One small factor, or a factor of the counter itself, cannot overflow a long.
    const bool is_small = varying == 0 && other->is_constant() && Range{1, 16}.Contains(other->imm);
    if (slope->is_scaled || !(is_small || (index->Is(Op::kMul) && index->input(varying) == phi))) return std::nullopt;
    return Slope{is_small ? slope->sign : 0, true};
  }

  // Without wrapping.
  Node* ValueAt(Node* index, const Node* phi, Node* counter) {
    if (index == phi) return counter;
    if (loop_.IsInvariant(index)) return Convert(Type::kLong, index);
    Node* left = ValueAt(index->input(0), phi, counter);
    return Binary(index->op, left, index->Is(Op::kShl) ? index->input(1) : ValueAt(index->input(1), phi, counter));
  }

  // Each margin must not be negative. Those that cannot be are left out.
  void AddMargin(Vector<Node*>& margins, Node* margin) {
    if (RangeOf(margin).low < 0 && !std::ranges::contains(margins, margin)) margins.push_back(margin);
  }

  Node* WrapMargin(const Counter& counter) {
    Node* beyond = Binary(Op::kAdd, counter.last, counter.step);
    return counter.step > 0 ? Binary(Op::kSub, graph_.Long(INT32_MAX), beyond) : Binary(Op::kSub, beyond, INT32_MIN);
  }

  void RemovePoll(const Counter& counter) {
    Vector<Node*>& at_end = loop_.latch()->nodes;
    const auto poll = std::ranges::find(at_end, Op::kPoll, &Node::op);
    if (!loop_.is_innermost || poll == at_end.end() || RangeOf(WrapMargin(counter)).low < 0) return;
    int64_t size = 0;
    for (const Block* inside : loop_.blocks) {
      if (std::ranges::any_of(inside->nodes, [](const Node* node) { return node->Has(kCalls); })) return;
      size += std::ssize(inside->nodes);
    }
    Node* span = counter.step > 0 ? Binary(Op::kSub, counter.last, counter.first)
                                  : Binary(Op::kSub, counter.first, counter.last);
    const int64_t most = kMostWorkWithoutPoll / size;
    const bool is_likely = loop_.trips >= kFewestTripsForPredicate && 256 * loop_.trips < static_cast<double>(most);
    if (RangeOf(span).high > most && !is_likely) return;
    if (Require({Condition::kLessEqual, span, graph_.Long(most)}, TrapReason::kLongLoop)) at_end.erase(poll);
  }

  Vector<Node*> MarginsOf(const Node& guard, const Counter& counter, const Slope& slope) {
    Vector<Node*> margins;
    const bool rises = counter.step > 0;
    AddMargin(margins, WrapMargin(counter));
    Node* top = Binary(Op::kAdd, Convert(Type::kLong, guard.input(1)), -1);
    for (const bool at_last : {false, true}) {
      Node* index = ValueAt(guard.input(0), counter.phi, at_last ? counter.last : counter.first);
      const bool is_largest = (at_last == rises) == (slope.sign > 0);
      if (slope.sign == 0 || !is_largest) AddMargin(margins, index);
      if (slope.sign == 0 || is_largest) AddMargin(margins, Binary(Op::kSub, top, index));
    }
    return margins;
  }

  void RemoveBoundsChecks(const Counter& counter) {
    const bool may_predicate = loop_.trips >= kFewestTripsForPredicate && MaySpeculate(TrapReason::kPredicate);
    Vector<Node*> all_margins;
    for (Block* inside : loop_.blocks) {
      if (!counter.bounded->Dominates(inside)) continue;
      std::erase_if(inside->nodes, [&](const Node* node) {
        if (!node->Is(Op::kGuard) || node->input(0)->type != Type::kInt || !loop_.IsInvariant(node->input(1)))
          return false;
        const std::optional<Slope> slope = SlopeOf(node->input(0), counter.phi);
        if (!slope || node->condition != Condition::kBelow) return false;
        const Vector<Node*> margins = MarginsOf(*node, counter, *slope);
        if (!margins.empty() && !(may_predicate && RunsInEveryTurn(inside))) return false;
        for (Node* margin : margins) AddMargin(all_margins, margin);
        return true;
      });
    }
    if (all_margins.empty()) return;
    Node* signs = graph_.Long(0);
    for (Node* margin : all_margins) signs = Binary(Op::kOr, signs, margin);
    const Test runs = {counter.step > 0 ? Condition::kLessEqual : Condition::kGreaterEqual, counter.first,
                       counter.last};
    AppendGuard({Condition::kGreaterEqual, Select(runs, signs, graph_.Long(0)), graph_.Long(0)},
                TrapReason::kPredicate);
  }

  Graph& graph_;
  Loop& loop_;
  const Node* entry_ = nullptr;
  Vector<const Node*> tested_;
};

}  // namespace

void OptimizeLoops(Graph& graph) {
  for (Loop* loop : graph.loops) LoopOptimizer(graph, *loop).Run();
}

}  // namespace heddle::compiler
