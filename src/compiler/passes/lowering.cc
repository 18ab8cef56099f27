#include <algorithm>
#include <iterator>

#include "src/compiler/backend/target.h"
#include "src/compiler/passes/passes.h"

namespace heddle::compiler {
namespace {

constexpr size_t kMostHoistedAddresses = 4;

bool IsNullCheck(const Node& node) {
  return node.Is(Op::kGuard) && node.condition == Condition::kNotEqual && node.input(1)->is_null();
}

// Whether the node's first instruction faults if `object` is null.
bool FaultsOnNull(const Node& node, const Node* object) {
  if (node.inputs.empty() || node.input(0) != object || node.state != nullptr) return false;
  if (node.Is(Op::kClassOf) || node.Is(Op::kLength)) return true;
  return (node.Is(Op::kLoad) || node.Is(Op::kStore)) && node.input(1)->IsInteger(0) &&
         static_cast<uint64_t>(node.imm) < kNullGuardBytes / 2;
}

void FoldNullChecks(Block& block) {
  for (auto guard = block.nodes.begin(); guard != block.nodes.end(); ++guard) {
    if (!IsNullCheck(**guard)) continue;
    Node* access = *std::find_if(guard + 1, block.nodes.end(),
                                 [](const Node* node) { return !node->Has(kPure) || node->Has(kGuarded); });
    if (!FaultsOnNull(*access, (*guard)->input(0))) continue;
    access->reason = (*guard)->reason;
    access->state = (*guard)->state;
    access->snapshots = (*guard)->snapshots;
    *guard = nullptr;
  }
  std::erase(block.nodes, nullptr);
}

bool IsMaskedByte(const Node* node) {
  return node->Is(Op::kAnd) && node->input(1)->IsInteger(UINT8_MAX) && node->input(0)->Is(Op::kLoad) &&
         node->input(0)->kind == Kind::kByte;
}

// A byte that is only used masked is loaded as a boolean is, without its sign.
void LoadUnsignedBytes(Graph& graph) {
  Vector<Node*> masks;
  for (const Block* block : graph.blocks) std::ranges::copy_if(block->nodes, std::back_inserter(masks), IsMaskedByte);
  if (masks.empty()) return;
  BitSet needs_sign(graph.node_count());
  const auto note = [&needs_sign](const Node* value) { needs_sign.Add(value->id); };
  for (const Block* block : graph.blocks) {
    for (const Node* phi : block->phis) std::ranges::for_each(phi->inputs, note);
    for (const Node* node : block->nodes) {
      if (!IsMaskedByte(node)) std::ranges::for_each(node->inputs, note);
      ForEachStateValue(*node, note);
    }
  }
  for (Node* mask : masks) {
    if (needs_sign.Has(mask->input(0)->id)) continue;
    mask->replacement = mask->input(0);
    mask->replacement->kind = Kind::kBoolean;
  }
  graph.ApplyReplacements();
}

// An address has room for one scaled register, and both a reference and an index want to be it.
void HoistArrayAddresses(Graph& graph, const Loop& loop) {
  const auto leaves = [](const Node* node) { return node->Has(kCalls) && node->Has(kSafepoint); };
  if (std::ranges::any_of(loop.blocks, [&](const Block* block) { return std::ranges::any_of(block->nodes, leaves); }))
    return;
  Vector<Node*> addresses;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes) {
      if (!node->Has(kAccesses) || node->shift == 0 || node->input(0)->type != Type::kRef ||
          !loop.IsInvariant(node->input(0)))
        continue;
      auto address = std::ranges::find(addresses, node->input(0), [](const Node* known) { return known->input(0); });
      if (address == addresses.end()) {
        if (addresses.size() == kMostHoistedAddresses || block->frequency < 2 * loop.preheader()->frequency) continue;
        address = addresses.insert(address, graph.NewNode(Op::kAddress, Type::kLong, {node->input(0)}));
        loop.preheader()->InsertBeforeTerminator(*address);
      }
      node->inputs[0] = *address;
    }
  }
}

void LoadConstants(Graph& graph, Block& block, Vector<Node*>& old_nodes) {
  old_nodes.assign(block.nodes.begin(), block.nodes.end());
  block.nodes.clear();
  Node* copy = nullptr;  // The last one, which neighbours often share.
  for (Node* node : old_nodes) {
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      Node*& input = node->inputs[i];
      if (!input->is_constant() || !target::NeedsRegister(*node, i) || target::TakesImmediate(*node, i)) continue;
      if (copy == nullptr || copy->input(0) != input) {
        copy = block.nodes.emplace_back(graph.NewNode(Op::kCopy, input->type, {input}));
        copy->block = &block;
      }
      input = copy;
    }
    if (node->Has(kCalls)) copy = nullptr;
    block.nodes.push_back(node);
  }
}

}  // namespace

void SimplifyInitialization(Graph& graph) {
  Vector<int64_t> written;
  for (Block* block : graph.blocks) {
    const Node* young = nullptr;   // No safepoint has come since it was allocated.
    const Node* zeroed = nullptr;  // Nothing has been stored in it but at the offsets in `written`.
    std::erase_if(block->nodes, [&](Node* node) {
      if (node->Has(kSafepoint)) {
        young = zeroed = node->is_allocation() ? node : nullptr;
        written.clear();
      }
      if (!node->Has(kWrites)) return false;
      if (!node->Is(Op::kStore) || node->input(0) != zeroed || !node->input(1)->IsInteger(0) ||
          (node->field == nullptr && !node->is_element)) {
        zeroed = nullptr;
      }
      if (!node->Has(kAccesses)) return false;
      const Node* value = node->input(2);
      if (node->input(0) == young) node->has_barriers = false;
      if (zeroed == nullptr || node->ordering().observable) {
        zeroed = nullptr;
        return false;
      }
      const bool is_zero = value->is_constant() && (value->type == Type::kRef ? value->is_null() : value->imm == 0);
      if (is_zero && !std::ranges::contains(written, node->imm)) return true;
      written.push_back(node->imm);
      return false;
    });
  }
}

void Lower(Graph& graph) {
  LoadUnsignedBytes(graph);
  for (const Loop* loop : graph.loops) {
    if (loop->is_innermost) HoistArrayAddresses(graph, *loop);
  }
  Vector<Node*> scratch;
  for (Block* block : graph.blocks) {
    FoldNullChecks(*block);
    LoadConstants(graph, *block, scratch);
  }
}

}  // namespace heddle::compiler
