#include "src/compiler/x64/code_generator.h"

#include <algorithm>
#include <cstddef>
#include <new>

#include "src/compiler/code/code_cache.h"
#include "src/compiler/code/runtime_calls.h"
#include "src/compiler/x64/generate.h"
#include "src/compiler/x64/stubs.h"

namespace heddle::compiler::x64 {
namespace {

// A larger frame is counted in the stack check. A smaller one fits in the stack's reserve.
constexpr uint32_t kSmallFrameBytes = 512;
constexpr double kTripsWorthAlignment = 4;
constexpr size_t kLoopAlignment = 32;
constexpr size_t kMostPadding = 20;

size_t ExtraArgumentOffset(int slot) {
  return offsetof(ThreadContext, extra_arguments) + ((slot - kRegisterArguments) * sizeof(Slot));
}

bool CallsJava(const Graph& graph) {
  return std::ranges::any_of(
      graph.blocks, [](const Block* block) { return std::ranges::contains(block->nodes, Op::kCall, &Node::op); });
}

}  // namespace

CompiledCode& GenerateCode(Thread& self, const Graph& graph, EntryPoint& entry) {
  auto* code = new CompiledCode();
  code->entry = &entry;
  MethodGenerator(self, graph, *code).Generate();
  return *code;
}

MethodGenerator::MethodGenerator(Thread& self, const Graph& graph, CompiledCode& code)
    : Assembler(code_cache.free_code()),
      graph_(graph),
      code_(code),
      allocation_(graph),
      frame_bytes_((allocation_.slot_count() | 1) * sizeof(Slot)),
      sites_(self, allocation_, code, frame_bytes_),
      block_targets_(graph.block_count()) {}

void MethodGenerator::Generate() {
  OrderBlocks();
  EmitPrologue();
  const Loop* aligned = nullptr;
  for (size_t i = 0; i < order_.size(); ++i) {
    const Block& block = *order_[i];
    next_block_ = i + 1 < order_.size() ? order_[i + 1] : nullptr;
    const Loop* loop = block.loop;
    if (loop != nullptr && loop != aligned && !block.is_cold && loop->is_innermost &&
        loop->trips >= kTripsWorthAlignment) {
      aligned = loop;
      const size_t padding = -offset() % kLoopAlignment;
      if (padding <= kMostPadding) nop(padding);
    }
    EmitBlock(block);
    if (!block.is_cold) code_.hot_bytes = offset();
  }
  for (size_t i = 0; i < slow_paths_.size(); ++i) {  // NOLINT(modernize-loop-convert): a slow path may add another.
    SlowPath& path = *slow_paths_[i];
    Bind(path.entry);
    if (path.fault != 0) null_checks_.push_back({path.fault, offset()});
    (this->*path.emit)(path);
  }
  Bind(unwind_);
  add(rsp, frame_bytes_);
  jmp(stubs.unwind, T_NEAR);
  Finish();
}

void MethodGenerator::Finish() {
  CheckEncoding();
  for (const auto& [site, landing] : landings_) {
    const void* address = landing == nullptr ? stubs.deoptimize_on_exception : AddressOf(*landing);
    site->landing = static_cast<int32_t>(static_cast<const uint8_t*>(address) - reinterpret_cast<uint8_t*>(site));
  }
  for (const auto& [entry, target] : table_entries_) *entry = AddressOf(*target);
  code_.start = start_;
  code_.bytes = offset();
  code_.positions = code_cache.CopyData(sites_.positions());
  code_.return_addresses = code_cache.CopyData(return_addresses_);
  code_.null_checks = code_cache.CopyData(null_checks_);
  code_cache.CommitCode(offset());
  code_cache.Register(code_);
}

// A loop's test goes to its end, so that each turn takes one jump.
void MethodGenerator::OrderBlocks() {
  order_.assign(graph_.blocks.begin(), graph_.blocks.end());
  for (const Loop* loop : graph_.loops) {
    const Block* header = loop->header;
    const bool exits =
        std::ranges::any_of(header->successors, [loop](const Block* next) { return !loop->Contains(next); });
    if (loop->latch()->is_cold || !exits || !header->terminator()->Is(Op::kBranch)) continue;
    const auto first = std::ranges::find(order_, header);
    std::rotate(first, first + 1, std::ranges::find(order_, loop->latch()) + 1);
  }
  std::erase_if(order_, [this](const Block* block) { return IsEmpty(*block); });
}

bool MethodGenerator::IsEmpty(const Block& block) const {
  if (block.nodes.size() != 1 || !block.terminator()->Is(Op::kGoto) || &block == graph_.entry() || block.is_loop_header)
    return false;
  if (block.predecessors.size() == 1 && !allocation_.MovesOnEdge(*block.predecessors[0], block).empty()) return false;
  return allocation_.MovesOnEdge(block, *block.successors[0]).empty() &&
         std::ranges::all_of(block.phis, [this](const Node* phi) { return allocation_.SlotToFill(*phi) < 0; });
}

Target& MethodGenerator::TargetOf(const Block* block) {
  while (IsEmpty(*block)) block = block->successors[0];
  return block_targets_[block->id];
}

void MethodGenerator::JumpUnlessNext(const Block* block) {
  if (next_block_ == nullptr || &TargetOf(block) != &TargetOf(next_block_)) Jump(TargetOf(block));
}

// One comparison checks the stack and polls. If it fails, the interpreter takes this call and deals with both. A method
// that calls no other needs neither: it cannot recurse, and its loops poll.
void MethodGenerator::EmitPrologue() {
  const bool is_large = frame_bytes_ > kSmallFrameBytes;
  if (code_.entry->bci == kNormalEntry && (is_large || CallsJava(graph_))) {
    if (is_large) lea(rbx, ptr[rsp - frame_bytes_]);
    cmp(is_large ? rbx : rsp, qword[InThread(offsetof(ThreadContext, stack_trigger))]);
    jb(stubs.interpreter_entry);
  }
  sub(rsp, frame_bytes_);
  EmitParameters();
}

void MethodGenerator::EmitParameters() {
  Vector<Move> moves;
  for (const Node* parameter : graph_.entry()->phis) {
    const int reg = target::ArgumentRegister(static_cast<int>(parameter->imm));
    if (reg == target::kNoRegister) continue;
    const Location to = allocation_.LocationAt(parameter, 0);
    if (to != Location::Register(reg)) {
      moves.push_back({to, Location::Register(reg), parameter->type});
    } else if (parameter->type == Type::kInt) {
      mov(RegisterOf(reg, Type::kInt), RegisterOf(reg, Type::kInt));
    }
  }
  EmitMoves(moves);
  for (const Node* parameter : graph_.entry()->phis) {
    if (parameter->imm < kRegisterArguments) continue;
    mov(rax, qword[InThread(ExtraArgumentOffset(static_cast<int>(parameter->imm)))]);
    EmitMove({allocation_.LocationAt(parameter, 0), Location::Register(rax.getIdx()), parameter->type});
  }
}

void MethodGenerator::EmitBlock(const Block& block) {
  Bind(block_targets_[block.id]);
  if (block.predecessors.size() == 1) EmitMoves(allocation_.MovesOnEdge(*block.predecessors[0], block));
  for (const Node* phi : block.phis) FillSlot(*phi, allocation_.StartOf(block));
  for (const Node* node : block.nodes) {
    const int position = allocation_.PositionOf(*node);
    EmitMoves(allocation_.MovesAt(position));
    EmitMoves(allocation_.MovesAt(position + kLate));
    node->Has(kEndsBlock) ? EmitTerminator(*node) : EmitNode(*node);
    FillSlot(*node, position + kResult);
  }
  if (block.terminator()->Has(kCalls)) JumpUnlessNext(block.successors[0]);
}

void MethodGenerator::FillSlot(const Node& node, int position) {
  const int slot = allocation_.SlotToFill(node);
  if (slot >= 0) EmitMove({Location::Stack(slot), allocation_.LocationAt(&node, position), node.type});
}

void MethodGenerator::EmitNode(const Node& node) {
  if (node.Has(kCalls)) return EmitCall(node);
  switch (node.op) {
    case Op::kCopy:
      return EmitMove({Out(node), In(node, 0), node.type});
    case Op::kAddress:
      return lea(OutRegister(node), ptr[HeaderOf(node, 0)]);
    case Op::kConvert:
    case Op::kBitCast:
      return EmitConversion(node);
    case Op::kCompare:
      return EmitThreeWay(node);
    case Op::kSelect:
      return EmitSelect(node);
    case Op::kGuard:
      return JumpIf(node, false, AddSlowPath(node, &MethodGenerator::EmitTrapPath).entry);
    case Op::kClassOf:
      MarkNullCheck(node);
      return LoadClass(OutRegister(node), InRegister(node, 0));
    case Op::kLength:
      MarkNullCheck(node);
      return mov(OutRegister(node), dword[HeaderOf(node, kArrayLengthOffset)]);
    case Op::kLoad:
      return EmitLoad(node);
    case Op::kStore:
      return EmitStore(node);
    case Op::kFence:
      if (node.ordering().sequential) EmitFence();
      return;
    case Op::kNew:
    case Op::kNewArray:
    case Op::kBox:
      return EmitAllocation(node);
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
      return EmitMonitor(node);
    case Op::kSelectInterface:
      return EmitInterfaceSelection(node);
    case Op::kPoll: {
      SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitPollPath);
      cmp(rsp, qword[InThread(offsetof(ThreadContext, stack_trigger))]);
      Jump(path.entry, Cc::kB);
      return Bind(path.resume);
    }
    case Op::kPause:
      return pause();
    case Op::kKeepAlive:
      return;
    default:
      if (node.Has(kAccesses)) return EmitUpdate(node);
      return IsFloating(node.type) ? EmitFloating(node) : EmitInteger(node);
  }
}

void MethodGenerator::EmitTerminator(const Node& node) {
  const Block& block = *node.block;
  switch (node.op) {
    case Op::kGoto:
      if (block.successors[0]->predecessors.size() > 1) EmitMoves(allocation_.MovesOnEdge(block, *block.successors[0]));
      return JumpUnlessNext(block.successors[0]);
    case Op::kBranch:
      return EmitBranch(node);
    case Op::kSwitch:
      return EmitSwitch(node);
    case Op::kReturn:
      if (!node.inputs.empty()) LoadInput(rax, node, 0);
      add(rsp, frame_bytes_);
      return ret();
    case Op::kUnwind:
      LoadInput(rax, node, 0);
      mov(dword[InThread(offsetof(ThreadContext, pending_exception))], eax);
      return Jump(unwind_);
    case Op::kDeoptimize:
      return EmitTrap(node);
    default:
      return ud2();
  }
}

void MethodGenerator::EmitBranch(const Node& branch) {
  const Block* yes = branch.block->successors[0];
  const Block* no = branch.block->successors[1];
  const auto is_next = [this](const Block* block) {
    return next_block_ != nullptr && &TargetOf(block) == &TargetOf(next_block_);
  };
  const bool jumps_if = !is_next(yes) && (is_next(no) || yes->probability > no->probability);
  JumpIf(branch, jumps_if, TargetOf(jumps_if ? yes : no));
  JumpUnlessNext(jumps_if ? no : yes);
}

void MethodGenerator::EmitSwitch(const Node& node) {
  auto* table = static_cast<const void**>(code_cache.AllocateData(node.targets->size() * sizeof(void*)));
  lea(rax, ptr[rip + static_cast<const void*>(table)]);
  jmp(ptr[rax + InRegister(node, 0).cvt64() * sizeof(void*)]);
  for (const uint32_t successor : *node.targets)
    table_entries_.emplace_back(table++, &TargetOf(node.block->successors[successor]));
}

void MethodGenerator::EmitCall(const Node& call) {
  Vector<Move> moves;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const int slot = target::ArgumentSlot(call, i);
    const int reg = slot < 0 ? rax.getIdx() : target::ArgumentRegister(slot);
    if (reg == target::kNoRegister) {
      LoadInput(rax, call, i);
      mov(qword[InThread(ExtraArgumentOffset(slot))], rax);
    } else if (In(call, i) != Location::Register(reg)) {
      moves.push_back({Location::Register(reg), In(call, i), call.input(i)->type});
    }
  }
  EmitMoves(moves);
  if (call.Is(Op::kLeafCall)) {
    CallFar(reinterpret_cast<const void*>(call.imm));
  } else {
    if (call.Is(Op::kCall)) {
      Assembler::call(ptr[rax + offsetof(Method, entry)]);
    } else {
      mov(rax, call.imm);
      Assembler::call(stubs.runtime_call);
    }
    Target* landing = call.traps_on_exception ? nullptr : &unwind_;
    EmitSite(call, &call == call.block->terminator() ? &TargetOf(call.block->successors[1]) : landing);
  }
  if (call.type != Type::kVoid) SetResult(call, rax);
}

// A null landing deoptimises.
void MethodGenerator::EmitSite(const Node& node, Target* landing) {
  const bool is_trap = !node.Has(kSafepoint);
  ReturnSite& site = sites_.Write(node, is_trap);
  if (!is_trap) return_addresses_.push_back(offset());
  landings_.emplace_back(&site, landing);
  const ptrdiff_t distance = reinterpret_cast<uint8_t*>(&site) - getCurr();
  dd(0x00841F0F);
  dd(static_cast<uint32_t>(distance));
}

void MethodGenerator::EmitTrap(const Node& node) {
  call(stubs.trap);
  EmitSite(node, nullptr);
}

void MethodGenerator::CallSlowPath(const Node& node, Slot (*function)(Thread&, uint64_t)) {
  mov(rax, reinterpret_cast<uint64_t>(function));
  if (!node.Has(kSafepoint)) return call(stubs.slow_path);
  // The collector knows only references.
  const Vector<Location>& addresses = allocation_.LiveAcross(node).addresses;
  for (const Location& address : addresses) shr(OperandOf(address, Type::kLong), kRefShift);
  call(stubs.slow_path);
  EmitSite(node, nullptr);
  for (const Location& address : addresses) shl(OperandOf(address, Type::kLong), kRefShift);
}

void MethodGenerator::EmitPollPath(SlowPath& path) {
  CallSlowPath(*path.node, calls::Poll);
  Jump(path.resume);
}

MethodGenerator::SlowPath& MethodGenerator::AddSlowPath(const Node& node, void (MethodGenerator::*emit)(SlowPath&)) {
  return *slow_paths_.emplace_back(New<SlowPath>(&node, emit));
}

void MethodGenerator::EmitMoves(std::span<const Move> moves) {
  if (!moves.empty())
    SequenceMoves(moves, Location::Register(kScratchXmm), [this](const Move& move) { EmitMove(move); });
}

void MethodGenerator::EmitMove(const Move& move) {
  const auto& [to, from, type] = move;
  if (to == from) return;
  if (from.in == Location::In::kConstant) return EmitConstant(to, *from.constant);
  const bool from_xmm = from.is_register() && from.index >= kFirstXmm;
  if (to.is_stack()) {
    const Address slot = SlotAddress(to.index, Type::kLong);
    if (from_xmm) return movsd(slot, Xmm(from.index - kFirstXmm));
    if (from.is_stack()) mov(rax, SlotAddress(from.index, Type::kLong));
    return mov(slot, from.is_stack() ? rax : Xbyak::Reg64(from.index));
  }
  if (to.index >= kFirstXmm) {
    const Xmm xmm(to.index - kFirstXmm);
    if (from.is_stack()) return movsd(xmm, SlotAddress(from.index, Type::kLong));
    return from_xmm ? movaps(xmm, Xmm(from.index - kFirstXmm)) : movq(xmm, Xbyak::Reg64(from.index));
  }
  if (!from_xmm)
    return mov(RegisterOf(to.index, type),
               from.is_stack() ? OperandOf(from, type) : RegisterOrMemory(RegisterOf(from.index, type)));
  const Xmm xmm(from.index - kFirstXmm);
  IsWide(type) ? movq(Xbyak::Reg64(to.index), xmm) : movd(Xbyak::Reg32(to.index), xmm);
}

void MethodGenerator::EmitConstant(const Location& to, const Node& constant) {
  const Location from = {Location::In::kConstant, 0, &constant};
  if (to.is_stack()) {
    if (IsImmediate(&constant)) return mov(SlotAddress(to.index, Type::kLong), constant.imm);
    EmitConstant(Location::Register(rax.getIdx()), constant);
    return mov(SlotAddress(to.index, Type::kLong), rax);
  }
  if (to.index >= kFirstXmm) {
    const Xmm xmm(to.index - kFirstXmm);
    return constant.imm == 0 ? xorps(xmm, xmm) : movsd(xmm, ConstantAddress(constant.imm, Type::kDouble));
  }
  const Reg reg = RegisterOf(to.index, constant.type);
  if (constant.Is(Op::kThread)) return mov(reg, r15);
  if (constant.type == Type::kRef && !constant.is_null()) return mov(reg, OperandOf(from, Type::kRef));
  mov(reg, IsWide(constant.type) ? constant.imm : static_cast<uint32_t>(constant.imm));
}

MethodGenerator::Reg MethodGenerator::InRegister(const Node& node, size_t input) const {
  if (node.input(input)->Is(Op::kThread)) return r15;
  const Location location = In(node, input);
  HEDDLE_CHECK(location.is_register());
  return RegisterOf(location.index, node.input(input)->type);
}

RegisterOrMemory MethodGenerator::OperandOf(const Location& location, Type type) {
  if (location.is_stack()) return RegisterOrMemory(SlotAddress(location.index, type));
  if (location.is_register()) {
    if (location.index >= kFirstXmm) return RegisterOrMemory(Xmm(location.index - kFirstXmm));
    return RegisterOrMemory(RegisterOf(location.index, type));
  }
  const Node& constant = *location.constant;
  if (type != Type::kRef || constant.is_null()) return RegisterOrMemory(ConstantAddress(constant.imm, type));
  return RegisterOrMemory(dword[rip + static_cast<const void*>(sites_.RootOf(constant))]);
}

Xbyak::Address MethodGenerator::ConstantAddress(int64_t bits, Type type) {
  const auto known = std::ranges::find_if(constants_, [bits](const int64_t* constant) { return *constant == bits; });
  const void* address = known != constants_.end()
                            ? *known
                            : constants_.emplace_back(::new (code_cache.AllocateData(sizeof(bits))) int64_t(bits));
  return (IsWide(type) ? qword : dword)[rip + address];
}

bool MethodGenerator::IsImmediate(const Node* node) {
  if (!node->is_constant()) return false;
  return node->type == Type::kRef ? node->is_null() : node->imm == static_cast<int32_t>(node->imm);
}

void MethodGenerator::LoadInput(const Xbyak::Reg& to, const Node& node, size_t input) {
  EmitMove({Location::Register(to.getIdx() + (to.isXMM() ? kFirstXmm : 0)), In(node, input), node.input(input)->type});
}

void MethodGenerator::SetResult(const Node& node, const Xbyak::Reg& from) {
  EmitMove({Out(node), Location::Register(from.getIdx() + (from.isXMM() ? kFirstXmm : 0)), node.type});
}

}  // namespace heddle::compiler::x64
