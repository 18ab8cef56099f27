// Forward data flow over a method's bytecode, with one small fact for each local and operand slot.
#pragma once

#include <cstdint>
#include <vector>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/instruction.h"

namespace heddle {

// What an instruction does to the operand stack. Not for pop, dup, swap and their variants.
struct StackEffect {
  static StackEffect Of(const ConstantTable& constants, const Instruction& instruction);

  int popped_slots = 0;
  Kind pushed = Kind::kVoid;  // As StackKindOf gives it. A return address counts as an int.
};

// The code must not be empty, and must meet the static constraints. If it is ill-typed the facts mean nothing, but no
// access is out of bounds.
class DataFlow {
 public:
  using Fact = uint16_t;
  // Where paths disagree, and in the second slot of a long or a double.
  static constexpr Fact kUnknown = UINT16_MAX;

  struct State {
    // `depth` counts slots from the top of the stack.
    Fact Operand(size_t depth) const { return depth < stack.size() ? stack[stack.size() - 1 - depth] : kUnknown; }

    std::vector<Fact> locals;
    std::vector<Fact> stack;
  };

  // What the facts of one analysis mean. By default nothing is known, which leaves reachability and stack depths.
  struct Rules {
    // About the value that an instruction pushes.
    Fact (*pushed)(const Instruction&, Kind, const State& before) = nullptr;
    // Changes the locals as a store instruction does. Its operand is still on the stack.
    void (*store)(const Instruction&, State&) = nullptr;
    // About the exception at the start of a handler.
    Fact caught = kUnknown;
  };

  // Solves the whole method.
  DataFlow(const ConstantTable& constants, const Code& code, const Rules& rules, std::vector<Fact> entry_locals);

  // Just before the instruction at `bci`. If no path reaches it, the locals are unknown and the stack is empty.
  State StateAt(int bci) const;
  bool Reaches(int bci) const { return blocks_[BlockIndex(bci)].is_reached; }

 private:
  // Ends at a branch, a branch target or an end of a handler's range.
  struct Block {
    int start = 0;
    int end = 0;
    bool is_reached = false;
    bool is_queued = false;
    State entry;
  };
  // A jsr, and a ret that can come back behind it.
  struct SubroutineReturn {
    int jsr;
    int continuation;
    int ret;
  };

  void FindBlocks();
  void FindReturnsTo(const Instruction& jsr);
  size_t BlockIndex(int bci) const;
  void Enqueue(size_t index);
  void Merge(int bci, const std::vector<Fact>& locals, const std::vector<Fact>& stack);
  void MergeIntoHandlers(int bci, const std::vector<Fact>& locals);
  void FollowSubroutine(const Instruction& instruction, const State& state);
  void Run(const Block& block);
  void Apply(const Instruction& instruction, State& state) const;

  const ConstantTable& constants_;
  const Code& code_;
  const Rules rules_;
  std::vector<Block> blocks_;
  std::vector<SubroutineReturn> returns_;
  std::vector<size_t> queue_;  // A heap with the earliest block first, which settles most code in one sweep.
};

}  // namespace heddle
