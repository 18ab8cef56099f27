// The order is topological apart from back edges and the edges that return from cold blocks, so a value's definition
// still comes before all its uses.
#include <algorithm>
#include <utility>

#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

// Of the runs of its loop's header, or of the method.
constexpr double kColdShare = 0.015;

std::span<Block* const> ForwardPredecessors(const Block& block) {
  return std::span(block.predecessors).first(block.is_loop_header ? 1 : block.predecessors.size());
}

// The loop among whose blocks this one is placed. A header stands for its whole loop.
const Loop* HomeOf(const Block& block) { return block.is_loop_header ? block.loop->parent : block.loop; }

class Layout {
 public:
  explicit Layout(Graph& graph) : graph_(graph), waiting_for_(graph.block_count()), ready_(graph.block_count()) {}

  void Run() {
    for (Block* block : std::span(graph_.blocks).subspan(1)) {
      const Loop* home = HomeOf(*block);
      const double runs = block->is_loop_header ? block->loop->preheader()->frequency : block->frequency;
      const auto hot = std::ranges::count(ForwardPredecessors(*block), false, &Block::is_cold);
      const bool is_rare = runs < kColdShare * (home == nullptr ? 1 : home->header->frequency);
      const bool leads_to_much = block->successors.size() == 1 && block->successors[0]->is_loop_header &&
                                 block->successors[0]->frequency > 4 * runs / kColdShare;
      block->is_cold = hot == 0 || (is_rare && !leads_to_much && !block->is_loop_header && !StaysHot(*block));
      waiting_for_[block->id] = hot;
    }
    Place(graph_.entry());
    Drain(nullptr);
    for (Block* block : graph_.blocks) {
      if (block->is_cold) order_.push_back(block);
    }
    graph_.blocks = std::move(order_);
    for (uint32_t i = 0; i < graph_.blocks.size(); ++i) graph_.blocks[i]->order = i;
  }

 private:
  // A case of a wide switch, or the likeliest way on from a hot block, is rare without being exceptional.
  static bool StaysHot(const Block& block) {
    return block.predecessors.size() > 1 ||
           block.probability * static_cast<double>(block.predecessors[0]->successors.size()) > 0.5;
  }

  Vector<Block*>& ReadyIn(const Loop* loop) { return ready_[(loop == nullptr ? graph_.entry() : loop->header)->id]; }

  void Place(Block* block) {
    order_.push_back(block);
    Vector<Block*> successors = block->successors;
    std::ranges::sort(successors, {}, &Block::probability);
    for (Block* successor : successors) {
      if (successor->is_cold || successor->order <= block->order || --waiting_for_[successor->id] > 0) continue;
      ReadyIn(HomeOf(*successor)).push_back(successor);
    }
  }

  void Drain(const Loop* loop) {
    for (Vector<Block*>& ready = ReadyIn(loop); !ready.empty();) {
      Block* block = ready.back();
      ready.pop_back();
      Place(block);
      if (block->is_loop_header) Drain(block->loop);
    }
  }

  Graph& graph_;
  Vector<int64_t> waiting_for_;
  Vector<Vector<Block*>> ready_;  // By the id of the loop's header.
  Vector<Block*> order_;
};

}  // namespace

void LayOutBlocks(Graph& graph) { Layout(graph).Run(); }

}  // namespace heddle::compiler
