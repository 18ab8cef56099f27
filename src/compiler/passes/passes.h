// The passes. Each takes an analysed graph and leaves one. pipeline.cc has their order.
#pragma once

#include <string_view>

#include "src/compiler/ir/graph.h"
#include "src/compiler/ir/heap_view.h"

namespace heddle::compiler {

// Runs them all on a graph that has just been built. `name` is for dumps and failures.
void Optimize(Graph& graph, HeapView* heap, std::string_view name);

// Emits every node again, with what is known now that loops are closed.
void Simplify(Graph& graph, HeapView* heap, bool is_last_pass = false);
void RemoveDeadCode(Graph& graph);
// Replaces objects that do not escape by their fields, and drops their locking. True if it found any.
bool ReplaceObjectsByScalars(Graph& graph);
// Hoists what is invariant, and the bounds checks of counted loops. Short counted loops lose their polls.
void OptimizeLoops(Graph& graph);
// Turns short branches that are hard to predict into kSelect.
void ConvertBranchesToSelects(Graph& graph);
// Drops the barriers and the stores that a new object does not need.
void SimplifyInitialization(Graph& graph);
// Fits the nodes to the machine: unsigned loads, arrays' addresses, null checks by faulting, constants in registers.
void Lower(Graph& graph);
// Orders the blocks for the code: each loop in one piece, likely successors next, and cold blocks last.
void LayOutBlocks(Graph& graph);

}  // namespace heddle::compiler
