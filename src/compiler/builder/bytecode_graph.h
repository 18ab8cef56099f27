// The shape of a method's bytecode: which locals are live where, and its blocks and loops.
#pragma once

#include <cstdint>
#include <vector>

#include "src/base/memory.h"
#include "src/classfile/instruction.h"
#include "src/compiler/ir/facts.h"
#include "src/compiler/ir/graph.h"
#include "src/object/method.h"

namespace heddle::compiler {

// What does not depend on the profile. It is found once for each method.
class BytecodeAnalysis : public NativeObject {
 public:
  static const BytecodeAnalysis& Of(Method& method);

  // Whether the instruction at `bci`, a later one or a handler may read the local.
  bool IsLive(int bci, int local) const { return (live_[(bci * words_) + (local / 64)] >> (local % 64) & 1) != 0; }
  bool StartsBlock(int bci) const { return starts_block_[bci]; }
  bool has_subroutines() const { return has_subroutines_; }

 private:
  explicit BytecodeAnalysis(const Code& code);
  void FindLiveLocals(const Code& code, const std::vector<Instruction>& instructions);

  size_t words_;
  std::vector<uint64_t> live_;
  std::vector<bool> starts_block_;
  bool has_subroutines_ = false;
};

// Control on its way somewhere, in a block that is not ended yet, with the frame that it has there.
struct Path {
  Block* block = nullptr;  // Null if the path cannot be taken.
  Vector<Node*> slots;     // The locals, then the operand stack.
  Vector<Node*> monitors;
  MemoryFacts memory;
};

using Paths = Vector<Path>;

struct BytecodeBlock {
  // Null for a handler that is left to the interpreter.
  BytecodeBlock* SuccessorAt(int bci) const;

  int start = 0;
  int end = 0;
  Vector<BytecodeBlock*> successors;
  BytecodeBlock* loop = nullptr;  // The header of the innermost loop around it.
  bool is_loop_header = false;
  int search_depth = 0;  // 0 once the search has left it.
  BitSet assigned;       // For a header: the locals that its loop stores to.

  // The graph builder's.
  Paths incoming;
  Paths back_edges;
  Block* header = nullptr;
  Path at_header;
};

// The blocks that `entry_bci` reaches, in reverse postorder, with the handlers that have caught something. A block
// appears more than once where that gives each loop a single entry. Empty if that takes too many copies.
Vector<BytecodeBlock*> FindBytecodeBlocks(Method& method, int entry_bci);

}  // namespace heddle::compiler
