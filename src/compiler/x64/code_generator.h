// Emits a method's code. The work is spread over code_generator.cc (blocks, moves and calls), arithmetic.cc, tests.cc
// and memory.cc.
//
// A frame is its spill slots and the return address. It has no frame pointer.
#pragma once

#include <cstdint>
#include <utility>

#include "src/compiler/backend/allocation.h"
#include "src/compiler/backend/site_writer.h"
#include "src/compiler/x64/assembler.h"

namespace heddle::compiler::x64 {

// A register or a place in memory.
class RegisterOrMemory {
 public:
  explicit RegisterOrMemory(const Xbyak::Reg& reg) : reg_(reg) {}
  explicit RegisterOrMemory(const Xbyak::Address& address) : address_(address), is_memory_(true) {}

  operator const Xbyak::Operand&() const {  // NOLINT(google-explicit-constructor)
    if (is_memory_) return address_;
    return reg_;
  }

 private:
  Xbyak::Reg reg_;
  Xbyak::Address address_;
  bool is_memory_ = false;
};

class MethodGenerator : Assembler {
 public:
  MethodGenerator(Thread& self, const Graph& graph, CompiledCode& code);

  void Generate();

 private:
  using Reg = Xbyak::Reg32e;
  using Xmm = Xbyak::Xmm;
  using Address = Xbyak::Address;

  // Code that is emitted after all blocks, for one node.
  struct SlowPath {
    const Node* node;
    void (MethodGenerator::*emit)(SlowPath&);
    Target entry = {};
    Target resume = {};
    uint32_t fault = 0;  // The offset of an instruction that comes here by faulting.
  };

  // code_generator.cc
  void OrderBlocks();
  bool IsEmpty(const Block& block) const;
  Target& TargetOf(const Block* block);
  void JumpUnlessNext(const Block* block);
  void EmitPrologue();
  void EmitParameters();
  void EmitBlock(const Block& block);
  void EmitNode(const Node& node);
  void EmitTerminator(const Node& node);
  void EmitBranch(const Node& branch);
  void EmitSwitch(const Node& node);
  void EmitCall(const Node& call);
  void EmitSite(const Node& node, Target* landing);
  void EmitTrap(const Node& node);
  void EmitTrapPath(SlowPath& path) { EmitTrap(*path.node); }
  void EmitPollPath(SlowPath& path);
  // Passes rdx, and leaves the result in rax.
  void CallSlowPath(const Node& node, Slot (*function)(Thread&, uint64_t));
  SlowPath& AddSlowPath(const Node& node, void (MethodGenerator::*emit)(SlowPath&));
  void EmitMoves(std::span<const Move> moves);
  // It leaves the flags alone, and uses rax only on the way from memory to memory.
  void EmitMove(const Move& move);
  void EmitConstant(const Location& to, const Node& constant);
  void FillSlot(const Node& node, int position);
  void Finish();

  // The operands of the node that is being emitted.
  Location In(const Node& node, size_t input) const {
    return allocation_.LocationAt(node.input(input), allocation_.PositionOf(node));
  }
  Location Out(const Node& node) const { return allocation_.LocationAt(&node, allocation_.PositionOf(node) + kResult); }
  static Reg RegisterOf(int index, Type type) { return Reg(index, BitsOf(type)); }
  Reg InRegister(const Node& node, size_t input) const;
  Reg OutRegister(const Node& node) const { return RegisterOf(Out(node).index, node.type); }
  Xmm InXmm(const Node& node, size_t input) const { return Xmm(In(node, input).index - kFirstXmm); }
  Xmm OutXmm(const Node& node) const { return Xmm(Out(node).index - kFirstXmm); }
  // A constant is put in memory.
  RegisterOrMemory OperandOf(const Location& location, Type type);
  RegisterOrMemory InOperand(const Node& node, size_t input) {
    return OperandOf(In(node, input), node.input(input)->type);
  }
  Address ConstantAddress(int64_t bits, Type type);
  Address SlotAddress(int slot, Type type) const { return (IsWide(type) ? qword : dword)[rsp + (slot * sizeof(Slot))]; }
  static bool IsImmediate(const Node* node);
  void LoadInput(const Xbyak::Reg& to, const Node& node, size_t input);
  void SetResult(const Node& node, const Xbyak::Reg& from);

  // arithmetic.cc
  void EmitInteger(const Node& node);
  void EmitTwoAddress(const Node& node, const Reg& result);
  bool TryEmitAddressArithmetic(const Node& node);
  void EmitDivision(const Node& node);
  void EmitDivisionByMinusOne(SlowPath& path);
  void EmitShift(const Node& node);
  void EmitMinMax(const Node& node);
  void EmitFloating(const Node& node);
  void EmitFloatingBinary(const Node& node);
  void EmitFloatingTie(SlowPath& path);
  void EmitConversion(const Node& node);
  void EmitSaturation(SlowPath& path);

  // tests.cc
  void JumpIf(const Node& node, bool outcome, Target& target);
  // For a test that one condition code decides.
  Cc EmitComparison(const Node& node);
  void CompareFloating(const Xmm& left, const Xbyak::Operand& right, Type type);
  void JumpIfSubtype(const Node& node, bool outcome, Target& target);
  void EmitSelect(const Node& node);
  void EmitThreeWay(const Node& node);

  // memory.cc
  // May use rdx.
  Xbyak::RegExp PlaceOf(const Node& access);
  Xbyak::RegExp HeaderOf(const Node& node, size_t offset) const;
  void MarkNullCheck(const Node& node);
  void LoadClass(const Reg& to, const Reg& object);
  void EmitLoad(const Node& load);
  void EmitStore(const Node& store);
  void EmitUpdate(const Node& update);
  void EmitFence();
  void EmitCardMark(const Node& access);
  void EmitCardPath(SlowPath& path);
  void EmitSnapshotBarrier(const Node& access);
  void EmitSnapshotPath(SlowPath& path);
  void EmitCachedBox(const Node& box, Target& done);
  void EmitAllocation(const Node& node);
  void EmitAllocationPath(SlowPath& path);
  void EmitMonitor(const Node& node);
  void EmitMonitorPath(SlowPath& path);
  void EmitInterfaceSelection(const Node& node);
  void EmitInterfacePath(SlowPath& path);

  const Graph& graph_;
  CompiledCode& code_;
  const Allocation allocation_;
  const uint32_t frame_bytes_;
  SiteWriter sites_;
  Vector<const Block*> order_;
  const Block* next_block_ = nullptr;
  Vector<Target> block_targets_;  // By id.
  Vector<SlowPath*> slow_paths_;
  Target unwind_;
  Vector<std::pair<ReturnSite*, const Target*>> landings_;
  Vector<std::pair<const void**, const Target*>> table_entries_;
  Vector<const int64_t*> constants_;
  Vector<uint32_t> return_addresses_;
  Vector<NullCheck> null_checks_;
};

}  // namespace heddle::compiler::x64
