#include <cstdio>
#include <string>

#include "src/base/check.h"
#include "src/base/flags.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

// An object that was stored in a replaced one may be replaced in the next round.
constexpr int kEscapeRounds = 4;

struct Pass {
  std::string_view name;
  bool is_optional;
  void (*run)(Graph& graph, HeapView* heap);
};

template <auto pass>
void Run(Graph& graph, HeapView* /*heap*/) {
  pass(graph);
}

void Clean(Graph& graph, HeapView* heap) {
  Simplify(graph, heap);
  RemoveDeadCode(graph);
}

void AnalyzeEscapes(Graph& graph, HeapView* heap) {
  for (int round = 0; round < kEscapeRounds && ReplaceObjectsByScalars(graph); ++round) Clean(graph, heap);
}

void Finish(Graph& graph, HeapView* heap) {
  for (Block* block : graph.blocks)
    std::erase_if(block->nodes, [](const Node* node) { return node->Is(Op::kLoopEntry); });
  Simplify(graph, heap, /*is_last_pass=*/true);
  RemoveDeadCode(graph);
}

constexpr Pass kPipeline[] = {
    {"build", false, [](Graph& graph, HeapView* /*heap*/) { graph.Analyze(); }},
    {"simplify", true, Clean},
    {"escape", true, AnalyzeEscapes},
    {"select", true, Run<ConvertBranchesToSelects>},
    {"loops", true, Run<OptimizeLoops>},
    {"finish", false, Finish},
    {"initialization", true, Run<SimplifyInitialization>},
    {"lower", false, Run<Lower>},
    {"layout", false, Run<LayOutBlocks>},
};

}  // namespace

void Optimize(Graph& graph, HeapView* heap, std::string_view name) {
  const bool prints = !flags::PrintIR.empty() && name.contains(flags::PrintIR);
  for (const Pass& pass : kPipeline) {
    if (pass.is_optional && flags::DisablePasses.contains(pass.name)) continue;
    pass.run(graph, heap);
    if (prints) {
      fmt::print("--- {} after {}\n{}", name, pass.name, ToString(graph));
      std::fflush(stdout);
    }
    if (!kChecked && !flags::VerifyIR) continue;
    const std::string defect = FindDefect(graph);
    if (!defect.empty()) Fatal("bad IR for {} after the pass \"{}\": {}", name, pass.name, defect);
  }
}

}  // namespace heddle::compiler
