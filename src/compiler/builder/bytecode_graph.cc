#include "src/compiler/builder/bytecode_graph.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "src/compiler/code/method_record.h"
#include "src/interpreter/profile.h"

namespace heddle::compiler {
namespace {

bool IsLoad(Opcode opcode) { return opcode >= Opcode::kIload && opcode <= Opcode::kAload; }
bool IsStore(Opcode opcode) { return opcode >= Opcode::kIstore && opcode <= Opcode::kAstore; }

// In compiled code, where a monitor's exit cannot fail.
bool MayThrow(Opcode opcode) {
  return (opcode >= Opcode::kIaload && opcode <= Opcode::kSaload) ||
         (opcode >= Opcode::kIastore && opcode <= Opcode::kSastore) ||
         (opcode >= Opcode::kIdiv && opcode <= Opcode::kLrem) ||
         (opcode >= Opcode::kGetstatic && opcode <= Opcode::kMonitorenter) || opcode == Opcode::kMultianewarray;
}

bool Covers(const ExceptionHandler& handler, int bci) { return handler.start <= bci && bci < handler.end; }

template <typename Visitor>
void ForEachTarget(const Instruction& instruction, const Visitor& visitor) {
  if (instruction.target >= 0) visitor(instruction.target);
  if (!instruction.is_switch()) return;
  for (int i = 0; i < instruction.value; ++i) visitor(instruction.CaseTarget(i));
}

// A depth-first search that nests loops as it goes (Wei, Mao, Zou and Chen, SAS 2007). Where their algorithm would find
// a second entry into a loop, this one copies the block.
class BlockFinder {
 public:
  explicit BlockFinder(Method& method)
      : method_(method), analysis_(BytecodeAnalysis::Of(method)), bytecode_(method.code().bytecode) {
    for (const ExceptionHandler& handler : method.code().handlers) {
      if (profile::HasCaught(method, handler.handler)) handlers_.push_back(handler);
    }
  }

  Vector<BytecodeBlock*> Find(int entry_bci) {
    Search(entry_bci, RegionFor(entry_bci, bytecode_.size(), nullptr), 1);
    if (HasTooManyBlocks()) return {};
    std::ranges::reverse(order_);
    for (const BytecodeBlock* block : order_) NoteAssignments(*block);
    return std::move(order_);
  }

 private:
  // The rest of a loop that is entered in the middle, up to the jump back to its start, has blocks of its own. So each
  // loop around the entry is peeled once and then has its usual shape.
  //
  // The turns of a pattern switch after the first have a region too, inside the one around the switch.
  struct Region {
    BytecodeBlock*& BlockAt(int bci) const { return blocks[bci - start]; }

    int start;
    Region* outer;
    std::span<BytecodeBlock*> blocks;
  };

  bool HasTooManyBlocks() const { return order_.size() > bytecode_.size() + 64; }

  Region* RegionFor(int start, size_t end, Region* outer) {
    for (Region* region : regions_) {
      if (region->start == start && region->outer == outer) return region;
    }
    return regions_.emplace_back(New<Region>(start, outer, NewSpan<BytecodeBlock*>(end - start)));
  }

  // A switch on patterns is a loop that starts again, with a later case, when a guard fails. With the first turn peeled
  // off, the case to start from is a constant. Returns where such a loop ends; 0 for any other.
  int EndOfPatternSwitch(int header) const {
    Instruction instruction = Instruction::Decode(bytecode_, header);
    while (IsLoad(instruction.opcode)) instruction = Instruction::Decode(bytecode_, instruction.next());
    if (instruction.opcode != Opcode::kInvokedynamic || !Instruction::Decode(bytecode_, instruction.next()).is_switch())
      return 0;
    int end = 0;
    while (std::cmp_less(instruction.next(), bytecode_.size())) {
      instruction = Instruction::Decode(bytecode_, instruction.next());
      if (instruction.target == header) end = instruction.next();
    }
    return end;
  }

  Region* RegionOfTarget(const BytecodeBlock& from, int target, Region* region) {
    while (region->outer != nullptr && static_cast<size_t>(target - region->start) >= region->blocks.size())
      region = region->outer;
    if (target < region->start) return RegionFor(target, bytecode_.size(), nullptr);
    const int end = target <= from.start && target != region->start ? EndOfPatternSwitch(target) : 0;
    return end == 0 ? region : RegionFor(target, end, region);
  }

  BytecodeBlock* Search(int start, Region* region, int depth) {
    auto* block = region->BlockAt(start) = New<BytecodeBlock>();
    block->start = start;
    block->search_depth = depth;
    Instruction last;
    for (block->end = start; block->end == start || (last.falls_through() && !analysis_.StartsBlock(block->end));) {
      last = Instruction::Decode(bytecode_, block->end);
      block->end = last.next();
      for (const ExceptionHandler& handler : handlers_) {
        if (Covers(handler, last.bci) && MayThrow(last.opcode)) Follow(*block, handler.handler, region);
      }
    }
    ForEachTarget(last, [&](int target) { Follow(*block, target, region); });
    if (last.falls_through()) Follow(*block, block->end, region);
    block->search_depth = 0;
    order_.push_back(block);
    return block;
  }

  void Follow(BytecodeBlock& from, int target, Region* region) {
    if (from.SuccessorAt(target) != nullptr || HasTooManyBlocks()) return;
    region = RegionOfTarget(from, target, region);
    BytecodeBlock* to = region->BlockAt(target);
    if (to == nullptr || (to->loop != nullptr && to->search_depth == 0 && to->loop->search_depth == 0)) {
      to = Search(target, region, from.search_depth + 1);
    }
    from.successors.push_back(to);
    to->is_loop_header |= to->search_depth != 0;
    PutInLoop(&from, to->search_depth != 0 ? to : to->loop);
  }

  // Weaves `header` into the chain of loops around `block`, which is ordered by depth in the search.
  static void PutInLoop(BytecodeBlock* block, BytecodeBlock* header) {
    while (header != nullptr && header != block && block->loop != header) {
      if (block->loop == nullptr || block->loop->search_depth < header->search_depth) std::swap(block->loop, header);
      block = block->loop;
    }
  }

  void NoteAssignments(const BytecodeBlock& block) {
    auto* innermost = const_cast<BytecodeBlock*>(block.is_loop_header ? &block : block.loop);
    if (innermost == nullptr) return;
    if (block.is_loop_header) innermost->assigned = BitSet(method_.code().max_locals);
    for (int bci = block.start; bci < block.end;) {
      const Instruction instruction = Instruction::Decode(bytecode_, bci);
      bci = instruction.next();
      if (!IsStore(instruction.opcode) && instruction.opcode != Opcode::kIinc) continue;
      for (BytecodeBlock* loop = innermost; loop != nullptr; loop = loop->loop) loop->assigned.Add(instruction.index);
    }
  }

  Method& method_;
  const BytecodeAnalysis& analysis_;
  Bytes bytecode_;
  Vector<ExceptionHandler> handlers_;
  Vector<Region*> regions_;
  Vector<BytecodeBlock*> order_;
};

}  // namespace

const BytecodeAnalysis& BytecodeAnalysis::Of(Method& method) {
  const BytecodeAnalysis*& analysis = MethodRecord::Of(method).analysis;
  if (analysis == nullptr) analysis = new BytecodeAnalysis(method.code());
  return *analysis;
}

BytecodeAnalysis::BytecodeAnalysis(const Code& code)
    : words_(BitSet::WordsFor(code.max_locals)), starts_block_(code.bytecode.size() + 1) {
  std::vector<Instruction> instructions;
  for (int bci = 0; std::cmp_less(bci, code.bytecode.size()); bci = instructions.back().next()) {
    const Instruction& instruction = instructions.emplace_back(Instruction::Decode(code.bytecode, bci));
    has_subroutines_ |= instruction.opcode == Opcode::kJsr;
    ForEachTarget(instruction, [this](int target) { starts_block_[target] = true; });
    if (instruction.target >= 0 || !instruction.falls_through()) starts_block_[instruction.next()] = true;
  }
  starts_block_.back() = true;
  for (const ExceptionHandler& handler : code.handlers) starts_block_[handler.handler] = true;
  if (!has_subroutines_) FindLiveLocals(code, instructions);
}

void BytecodeAnalysis::FindLiveLocals(const Code& code, const std::vector<Instruction>& instructions) {
  live_.resize((code.bytecode.size() + 1) * words_);
  const auto live_at = [this](int bci) { return BitSet(std::span(live_).subspan(bci * words_, words_)); };
  BitSet live(code.max_locals);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Instruction& instruction : std::views::reverse(instructions)) {
      live.Clear();
      if (instruction.falls_through()) live.AddAll(live_at(instruction.next()));
      ForEachTarget(instruction, [&](int target) { live.AddAll(live_at(target)); });
      if (IsStore(instruction.opcode)) live.Remove(instruction.index);
      if (IsLoad(instruction.opcode) || instruction.opcode == Opcode::kIinc) live.Add(instruction.index);
      for (const ExceptionHandler& handler : code.handlers) {
        if (Covers(handler, instruction.bci)) live.AddAll(live_at(handler.handler));
      }
      changed |= live_at(instruction.bci).AddAll(live);
    }
  }
}

BytecodeBlock* BytecodeBlock::SuccessorAt(int bci) const {
  const auto found = std::ranges::find(successors, bci, &BytecodeBlock::start);
  return found == successors.end() ? nullptr : *found;
}

Vector<BytecodeBlock*> FindBytecodeBlocks(Method& method, int entry_bci) { return BlockFinder(method).Find(entry_bci); }

}  // namespace heddle::compiler
