#include "src/classfile/data_flow.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

namespace heddle {
namespace {

using enum Opcode;
using Fact = DataFlow::Fact;

Kind KindOfType(std::string_view descriptor) { return StackKindOf(KindOf(descriptor.front())); }

Kind KindOfConstant(const ConstantTable& constants, int index) {
  switch (constants.tag(index)) {
    case Tag::kInteger:
      return Kind::kInt;
    case Tag::kFloat:
      return Kind::kFloat;
    case Tag::kLong:
      return Kind::kLong;
    case Tag::kDouble:
      return Kind::kDouble;
    case Tag::kDynamic:
      return KindOfType(constants.Member(index).descriptor);
    default:
      return Kind::kReference;
  }
}

StackEffect EffectInTable(Opcode opcode) {
  StackEffect effect;
  const char* letter = InfoOf(opcode).effect;
  for (; *letter != ':'; ++letter) effect.popped_slots += InfoOf(KindOf(*letter)).slots;
  if (letter[1] != '\0') effect.pushed = KindOf(letter[1]);
  return effect;
}

// From pop to swap: how many slots go, and which of them come back, by their depth before.
struct Shuffle {
  size_t popped;
  std::string_view pushed;
};
constexpr Shuffle kShuffles[] = {{1, ""},     {2, ""},      {1, "00"},     {2, "010"}, {3, "0210"},
                                 {2, "1010"}, {3, "10210"}, {4, "103210"}, {2, "01"}};

void Pop(std::vector<Fact>& stack, size_t slots) { stack.resize(stack.size() - std::min(slots, stack.size())); }

void ApplyShuffle(const Shuffle& shuffle, DataFlow::State& state) {
  const Fact top[] = {state.Operand(0), state.Operand(1), state.Operand(2), state.Operand(3)};
  Pop(state.stack, shuffle.popped);
  for (const char depth : shuffle.pushed) state.stack.push_back(top[depth - '0']);
}

// True if `known` has changed.
bool Meet(std::vector<Fact>& known, const std::vector<Fact>& incoming) {
  Fact changes = 0;
  const size_t count = std::min(known.size(), incoming.size());
  for (size_t i = 0; i < count; ++i) {
    const Fact met = known[i] == incoming[i] ? known[i] : DataFlow::kUnknown;
    changes |= met ^ known[i];
    known[i] = met;
  }
  return changes != 0;
}

bool Covers(const ExceptionHandler& handler, int bci) { return bci >= handler.start && bci < handler.end; }

}  // namespace

StackEffect StackEffect::Of(const ConstantTable& constants, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (instruction.is_invoke()) {
    const std::string_view descriptor = constants.Member(instruction.index).descriptor;
    const int receiver = opcode == kInvokestatic || opcode == kInvokedynamic ? 0 : 1;
    return {receiver + ParameterSlots(descriptor), KindOfType(ReturnType(descriptor))};
  }
  if (opcode >= kGetstatic && opcode <= kPutfield) {
    const Kind kind = KindOfType(constants.Member(instruction.index).descriptor);
    const int receiver = opcode == kGetfield || opcode == kPutfield ? 1 : 0;
    if (opcode == kGetstatic || opcode == kGetfield) return {receiver, kind};
    return {receiver + InfoOf(kind).slots, Kind::kVoid};
  }
  if (opcode == kLdc) return {0, KindOfConstant(constants, instruction.index)};
  if (opcode == kJsr) return {0, Kind::kInt};
  if (opcode == kMultianewarray) return {instruction.value, Kind::kReference};
  return EffectInTable(opcode);
}

DataFlow::DataFlow(const ConstantTable& constants, const Code& code, const Rules& rules, std::vector<Fact> entry_locals)
    : constants_(constants), code_(code), rules_(rules) {
  FindBlocks();
  entry_locals.resize(code.max_locals, kUnknown);
  Merge(0, entry_locals, {});
  while (!queue_.empty()) {
    std::ranges::pop_heap(queue_, std::greater());
    Block& block = blocks_[queue_.back()];
    queue_.pop_back();
    block.is_queued = false;
    Run(block);
  }
}

DataFlow::State DataFlow::StateAt(int bci) const {
  const Block& block = blocks_[BlockIndex(bci)];
  if (!block.is_reached) return {std::vector<Fact>(code_.max_locals, kUnknown), {}};
  State state = block.entry;
  for (int at = block.start; at < std::min(bci, block.end);) {
    const Instruction instruction = Instruction::Decode(code_.bytecode, at);
    Apply(instruction, state);
    at = instruction.next();
  }
  return state;
}

void DataFlow::FindBlocks() {
  const auto size = static_cast<int>(code_.bytecode.size());
  std::vector<int> bounds = {0, size};
  for (const ExceptionHandler& handler : code_.handlers) {
    bounds.insert(bounds.end(), {handler.start, handler.end, handler.handler});
  }
  for (int bci = 0; bci < size;) {
    const Instruction instruction = Instruction::Decode(code_.bytecode, bci);
    bci = instruction.next();
    instruction.ForEachTarget([&](int target) { bounds.push_back(target); });
    if (instruction.is_conditional() || !instruction.falls_through()) bounds.push_back(bci);
    if (instruction.opcode == kJsr) FindReturnsTo(instruction);
  }
  std::ranges::sort(bounds);
  for (size_t i = 1; i < bounds.size(); ++i) {
    if (bounds[i - 1] != bounds[i]) blocks_.push_back({.start = bounds[i - 1], .end = bounds[i], .entry = {}});
  }
}

// A subroutine that starts by storing its return address is left only through that local, perhaps from inside another
// subroutine. For any other, each ret at its own level counts.
void DataFlow::FindReturnsTo(const Instruction& jsr) {
  const Instruction first = Instruction::Decode(code_.bytecode, jsr.target);
  const bool knows_local = first.opcode == kAstore;
  std::vector<bool> seen(code_.bytecode.size());
  std::vector<int> pending;
  const auto reach = [&](int bci) {
    if (std::cmp_greater_equal(bci, seen.size()) || seen[bci]) return;
    seen[bci] = true;
    pending.push_back(bci);
  };
  reach(jsr.target);
  while (!pending.empty()) {
    const Instruction instruction = Instruction::Decode(code_.bytecode, pending.back());
    pending.pop_back();
    if (instruction.opcode == kRet && (!knows_local || instruction.index == first.index)) {
      returns_.push_back({jsr.bci, jsr.next(), instruction.bci});
    }
    // Once the local is overwritten, no ret can lead back.
    if (knows_local && instruction.is_store() && instruction.index == first.index && instruction.bci != first.bci) {
      continue;
    }
    if (instruction.falls_through() || instruction.opcode == kJsr) reach(instruction.next());
    if (knows_local || instruction.opcode != kJsr) instruction.ForEachTarget(reach);
    for (const ExceptionHandler& handler : code_.handlers) {
      if (Covers(handler, instruction.bci)) reach(handler.handler);
    }
  }
}

size_t DataFlow::BlockIndex(int bci) const {
  return std::ranges::upper_bound(blocks_, bci, std::less(), &Block::start) - blocks_.begin() - 1;
}

void DataFlow::Enqueue(size_t index) {
  if (std::exchange(blocks_[index].is_queued, true)) return;
  queue_.push_back(index);
  std::ranges::push_heap(queue_, std::greater());
}

void DataFlow::Merge(int bci, const std::vector<Fact>& locals, const std::vector<Fact>& stack) {
  if (std::cmp_greater_equal(bci, code_.bytecode.size())) return;
  const size_t index = BlockIndex(bci);
  Block& block = blocks_[index];
  if (std::exchange(block.is_reached, true)) {
    const bool locals_changed = Meet(block.entry.locals, locals);
    if (!Meet(block.entry.stack, stack) && !locals_changed) return;
  } else {
    block.entry = {locals, stack};
  }
  Enqueue(index);
}

void DataFlow::MergeIntoHandlers(int bci, const std::vector<Fact>& locals) {
  for (const ExceptionHandler& handler : code_.handlers) {
    if (Covers(handler, bci)) Merge(handler.handler, locals, {rules_.caught});
  }
}

// The code behind a jsr is reached once both the jsr and one of its rets are, in either order.
void DataFlow::FollowSubroutine(const Instruction& instruction, const State& state) {
  for (const SubroutineReturn& edge : returns_) {
    if (edge.jsr == instruction.bci && Reaches(edge.ret)) Enqueue(BlockIndex(edge.ret));
    if (edge.ret == instruction.bci && Reaches(edge.jsr)) Merge(edge.continuation, state.locals, state.stack);
  }
}

void DataFlow::Run(const Block& block) {
  State state = block.entry;
  Instruction instruction;
  bool has_new_locals = true;
  for (int bci = block.start; bci < block.end; bci = instruction.next()) {
    // A handler sees the locals before an instruction, never those after the last one in its range.
    if (has_new_locals) MergeIntoHandlers(bci, state.locals);
    instruction = Instruction::Decode(code_.bytecode, bci);
    Apply(instruction, state);
    has_new_locals = instruction.is_store();
  }
  instruction.ForEachTarget([&](int target) { Merge(target, state.locals, state.stack); });
  if (instruction.falls_through()) Merge(block.end, state.locals, state.stack);
  if (instruction.opcode == kJsr || instruction.opcode == kRet) FollowSubroutine(instruction, state);
}

void DataFlow::Apply(const Instruction& instruction, State& state) const {
  if (instruction.opcode >= kPop && instruction.opcode <= kSwap) {
    ApplyShuffle(kShuffles[static_cast<int>(instruction.opcode) - static_cast<int>(kPop)], state);
    return;
  }
  const StackEffect effect = StackEffect::Of(constants_, instruction);
  const int pushed_slots = InfoOf(effect.pushed).slots;
  const Fact pushed =
      pushed_slots == 0 || rules_.pushed == nullptr ? kUnknown : rules_.pushed(instruction, effect.pushed, state);
  if (instruction.is_store() && rules_.store != nullptr) rules_.store(instruction, state);
  Pop(state.stack, effect.popped_slots);
  if (pushed_slots >= 1) state.stack.push_back(pushed);
  if (pushed_slots == 2) state.stack.push_back(kUnknown);
}

}  // namespace heddle
