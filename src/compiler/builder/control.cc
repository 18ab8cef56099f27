// Paths through a method: its entries, merges, loops, branches and returns.
#include <algorithm>
#include <cstddef>
#include <utility>

#include "src/base/flags.h"
#include "src/classfile/slot_kinds.h"
#include "src/compiler/builder/graph_builder.h"
#include "src/frames/interpreter_frame.h"

namespace heddle::compiler {
namespace {

// A branch must have gone one way this often before the other is left out.
constexpr uint64_t kMatureCount = 24;
// After this many recompilations a method is compiled with no more speculation than it must have.
constexpr uint32_t kMostRecompilations = 12;
constexpr double kLeastProbability = 1e-6;
constexpr size_t kFewestRangesForTable = 7;
constexpr int32_t kStressPeriod = 1021;

constinit int32_t stress_countdown = kStressPeriod;

bool TakesOneOperand(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return instruction.is_switch() || (opcode >= Opcode::kIfeq && opcode <= Opcode::kIfle) || opcode == Opcode::kIfnull ||
         opcode == Opcode::kIfnonnull;
}

double Share(double count, double total) { return (count + 0.01) / (total + 0.02); }

}  // namespace

const char* GraphBuilder::Build() {
  Scope root = {.method = *entry_.method};
  if (root.analysis.has_subroutines()) return "it has subroutines";
  scope_ = &root;
  block = graph.entry();
  entry_.bci == kNormalEntry ? EnterByCall() : EnterAtLoop();
  scope_ = nullptr;
  return refusal_;
}

void GraphBuilder::Refuse(const char* reason) {
  refusal_ = reason;
  block = nullptr;
}

void GraphBuilder::EnterByCall() {
  const Method& method = scope_->method;
  Vector<Node*> arguments;
  int slot = 0;
  const auto add = [&](Type type, const RefType& ref_type) {
    Node* parameter = arguments.emplace_back(graph.NewPhi(block, type, 0));
    parameter->op = Op::kParameter;
    parameter->imm = std::exchange(slot, slot + SlotsOf(type));
    parameter->ref_type = ref_type;
  };
  if (!method.is_static()) {
    RefType receiver = DeclaredType(method.holder);
    receiver.non_null = true;
    add(Type::kRef, receiver);
  }
  for (const std::string_view parameter : Parameters(method.descriptor->view())) {
    add(compiler::TypeOf(KindOf(parameter.front())), DeclaredType(*method.holder, parameter));
  }
  EnterMethod(arguments);
}

void GraphBuilder::EnterMethod(std::span<Node* const> arguments) {
  const Method& method = scope_->method;
  slots_.clear();
  monitors_.clear();
  for (Node* argument : arguments) Push(argument);
  slots_.resize(method.code().max_locals);
  if (method.is_synchronized()) {
    EnterMonitor(method.is_static() ? heap.MirrorOf(*method.holder) : arguments.front(), Resume::kExecute);
  }
  Parse(0);
}

void GraphBuilder::EnterAtLoop() {
  const Method& method = scope_->method;
  Node* frame = graph.NewPhi(block, Type::kLong, 0);
  frame->op = Op::kParameter;
  const auto load = [&](Kind kind, size_t slot) {
    return kind == Kind::kVoid ? nullptr : Load(kind, frame, sizeof(InterpreterFrame) + (slot * sizeof(Slot)));
  };
  const SlotKinds kinds = InferSlotKinds(method.holder->constants(), *method.info, entry_.bci);
  slots_.resize(method.code().max_locals);
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (scope_->analysis.IsLive(entry_.bci, static_cast<int>(i))) slots_[i] = load(kinds.locals[i], i);
  }
  for (size_t i = 0; i < kinds.stack.size(); ++i) slots_.push_back(load(kinds.stack[i], method.stack_base + i));
  for (int i = 0; i < entry_.monitor_count; ++i) {
    monitors_.push_back(load(Kind::kReference, method.monitor_base + i));
    monitors_.back()->ref_type.non_null = true;
  }
  memory = {};
  Parse(entry_.bci);
}

void GraphBuilder::Parse(int entry_bci) {
  const Vector<BytecodeBlock*> blocks = FindBytecodeBlocks(scope_->method, entry_bci);
  if (blocks.empty()) return Refuse("its loops are too tangled");
  blocks.front()->incoming.push_back(Suspend());
  const Bytes bytecode = scope_->method.code().bytecode;
  for (BytecodeBlock* current : blocks) {
    if (current->incoming.empty() || refusal_ != nullptr) continue;
    scope_->block = current;
    current->is_loop_header ? BeginLoop(*current) : ContinueAt(current->incoming, current->start);
    for (int bci = current->start; is_reachable();) {
      const Instruction instruction = Instruction::Decode(bytecode, bci);
      Visit(instruction);
      bci = instruction.next();
      if (bci == current->end) Jump(bci);
    }
  }
  for (BytecodeBlock* current : blocks) {
    if (current->header != nullptr && refusal_ == nullptr) EndLoop(*current);
  }
}

Path GraphBuilder::Suspend() {
  return {std::exchange(block, nullptr), std::move(slots_), std::move(monitors_), std::move(memory)};
}

void GraphBuilder::Continue(Path path) {
  block = path.block;
  slots_ = std::move(path.slots);
  monitors_ = std::move(path.monitors);
  memory = std::move(path.memory);
}

// A path that returns next, or that brings a constant to a branch, takes that step before it is merged. So the result
// of an inlined predicate or a type test never becomes a value, and what its tests have shown still holds afterwards.
void GraphBuilder::ContinueAt(Paths& paths, int bci) {
  std::erase_if(paths, [](const Path& path) { return path.block == nullptr; });
  if (paths.size() > 1) {
    const Instruction next = Instruction::Decode(scope_->method.code().bytecode, bci);
    for (Path& path : paths) {
      if (!next.is_return() && !(TakesOneOperand(next) && path.slots.back()->is_constant())) continue;
      Continue(std::exchange(path, {}));
      is_threading_ = true;
      Visit(next);
      is_threading_ = false;
    }
  }
  Merge(paths);
}

void GraphBuilder::ContinueAfter(Paths& paths, const Instruction& instruction) {
  if (instruction.next() != scope_->block->end) return ContinueAt(paths, instruction.next());
  for (Path& path : paths) {
    Continue(std::move(path));
    Jump(instruction.next());
  }
}

void GraphBuilder::Merge(Paths& paths) {
  std::erase_if(paths, [](const Path& path) { return path.block == nullptr; });
  block = nullptr;
  if (paths.empty()) return;
  Path& first = paths.front();
  if (paths.size() > 1) {
    Block* merged = graph.NewBlock();
    Block* dominator = first.block;
    for (Path& path : paths) {
      if (path.monitors.size() != first.monitors.size()) return Refuse("its monitors are not balanced");
      dominator = CommonDominator(dominator, path.block);
      if (&path != &first) first.memory.KeepCommon(path.memory);
      Link(path.block, merged);
      block = path.block;
      End(Op::kGoto);
    }
    merged->SetDominator(dominator);
    MergeSlots(paths, merged, &Path::slots);
    MergeSlots(paths, merged, &Path::monitors);
    first.block = merged;
  }
  Continue(std::move(first));
}

void GraphBuilder::MergeSlots(Paths& paths, Block* merged, Vector<Node*> Path::* slots) {
  for (size_t slot = 0; slot < (paths.front().*slots).size(); ++slot) {
    Node*& value = (paths.front().*slots)[slot];
    bool differs = false;
    for (const Path& path : paths) {
      const Node* other = (path.*slots)[slot];
      if (other == nullptr || (value != nullptr && other->type != value->type)) value = nullptr;
      differs |= other != value;
    }
    if (value == nullptr || !differs) continue;
    Node* phi = graph.NewPhi(merged, value->type, paths.size());
    for (size_t i = 0; i < paths.size(); ++i) phi->inputs[i] = (paths[i].*slots)[slot];
    if (phi->type == Type::kRef) phi->ref_type = MergedType(*phi);
    value = phi;
  }
}

Node* GraphBuilder::MergeValues(Node* value, Path other, Node* other_value) {
  slots_.push_back(value);
  other.slots.push_back(other_value);
  Paths paths;
  paths.push_back(Suspend());
  paths.push_back(std::move(other));
  Merge(paths);
  return is_reachable() ? Pop() : value;
}

void GraphBuilder::BeginLoop(BytecodeBlock& header) {
  Merge(header.incoming);
  if (!is_reachable()) return;
  Node* entry = graph.NewNode(Op::kLoopEntry, Type::kVoid);
  entry->state = StateAt(header.start);
  Append(entry);
  Block* preheader = block;
  End(Op::kGoto);
  header.header = block = NewSuccessor(preheader, 1);
  block->is_loop_header = true;
  memory.Forget(kAllMemory);
  const size_t locals = scope_->method.code().max_locals;
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot] == nullptr || (slot < locals && !header.assigned.Has(slot))) continue;
    Node* phi = graph.NewPhi(block, slots_[slot]->type, 2);
    phi->inputs[0] = slots_[slot];
    phi->inputs[1] = slots_[slot] = phi;
  }
  header.at_header = {block, slots_, monitors_, {}};
}

void GraphBuilder::EndLoop(BytecodeBlock& header) {
  Merge(header.back_edges);
  if (!is_reachable()) {
    for (Node* phi : header.header->phis) phi->inputs = phi->inputs.first(1);
    return;
  }
  if (monitors_ != header.at_header.monitors) return Refuse("a loop changes its monitors");
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    Node* phi = header.at_header.slots[slot];
    if (phi == nullptr || !phi->Is(Op::kPhi) || phi->block != header.header) continue;
    if (slots_[slot] != nullptr && slots_[slot]->type == phi->type) phi->inputs[1] = slots_[slot];
  }
  Node* poll = graph.NewNode(Op::kPoll, Type::kVoid);
  poll->state = StateAt(header.start);
  Append(poll);
  Link(block, header.header);
  End(Op::kGoto);
}

void GraphBuilder::Jump(int bci) {
  if (!is_reachable()) return;
  for (int local = 0; local < scope_->method.code().max_locals; ++local) {
    if (!scope_->analysis.IsLive(bci, local)) slots_[local] = nullptr;
  }
  BytecodeBlock* target = scope_->block->SuccessorAt(bci);
  (target->header != nullptr ? target->back_edges : target->incoming).push_back(Suspend());
}

Block* GraphBuilder::NewSuccessor(Block* from, double probability) {
  Block* successor = graph.NewBlock();
  successor->probability = std::clamp(probability, kLeastProbability, 1 - kLeastProbability);
  successor->SetDominator(from);
  Link(from, successor);
  return successor;
}

void GraphBuilder::End(Op op, std::initializer_list<Node*> inputs) {
  Append(graph.NewNode(op, Type::kVoid, inputs));
  block = nullptr;
}

Path GraphBuilder::BranchOff(Test test, double probability) {
  Path taken = {nullptr, slots_, monitors_, memory};
  if (const std::optional<bool> outcome = Decide(test)) {
    if (*outcome) std::swap(taken.block, block);
    return taken;
  }
  Node* branch = graph.NewNode(Op::kBranch, Type::kVoid, {nullptr, nullptr});
  branch->SetTest(test);
  Append(branch);
  taken.block = NewSuccessor(block, probability);
  block = NewSuccessor(block, 1 - probability);
  facts.Assume(test, taken.block);
  facts.Assume(!test, block);
  return taken;
}

FrameState* GraphBuilder::StateAt(int bci, Resume resume) {
  const int locals = scope_->method.code().max_locals;
  auto* state = New<FrameState>();
  state->method = &scope_->method;
  state->caller = scope_->caller_state;
  state->bci = bci;
  state->resume = resume;
  state->stack_size = slots_.size() - locals;
  state->monitor_count = monitors_.size();
  state->values = NewSpan<Node*>(slots_.size() + monitors_.size());
  std::ranges::copy(monitors_, std::ranges::copy(slots_, state->values.begin()).out);
  for (int local = 0; local < locals; ++local) {
    if (!scope_->analysis.IsLive(bci, local)) state->values[local] = nullptr;
  }
  return state;
}

void GraphBuilder::Guard(const Test& test, TrapReason reason, FrameState* state) {
  Emit(graph.NewGuard(test, reason, state));
}

void GraphBuilder::Deoptimize(TrapReason reason, FrameState* state) {
  Node* exit = graph.NewNode(Op::kDeoptimize, Type::kVoid);
  exit->reason = reason;
  exit->state = state;
  Append(exit);
  block = nullptr;
}

bool GraphBuilder::MaySpeculateAt(int bci, TrapReason reason) const {
  return !scope_->record.HasTrapped(bci, reason) && entry_.recompilations.load() < kMostRecompilations;
}

void GraphBuilder::MaybeDeoptimizeForStress() {
  if (!flags::StressDeopt || (graph.node_count() * 0x9E3779B9U) >> 30 != 0) return;
  Node* address = graph.Pointer(&stress_countdown);
  Node* left = Binary(Op::kAdd, Load(Kind::kInt, address, 0, kVmMemory), -1);
  const Test is_due = {Condition::kLessEqual, left, graph.Int(0)};
  Emit(NewAccess(Op::kStore, Kind::kInt, address, 0, kVmMemory, {Select(is_due, graph.Int(kStressPeriod), left)}));
  Guard(!is_due, TrapReason::kStress);
}

bool GraphBuilder::IsPruned(int target, uint64_t count, uint64_t total) const {
  return count == 0 && total >= kMatureCount && !scope_->method.has(kInjectedProfile) &&
         MaySpeculateAt(target, TrapReason::kUntakenBranch);
}

// A side that is left out resumes at its target, so the state does not keep the test's operands.
void GraphBuilder::VisitBranch(const Instruction& instruction, Test test) {
  const auto [taken, not_taken] = profile::BranchAt(scope_->method, instruction.bci);
  const uint64_t total = uint64_t{taken} + not_taken;
  if (const std::optional<bool> outcome = Decide(test); outcome && !is_threading_) {
    return Jump(*outcome ? instruction.target : instruction.next());
  }
  if (IsPruned(instruction.target, taken, total)) {
    Guard(!test, TrapReason::kUntakenBranch, StateAt(instruction.target));
    return Jump(instruction.next());
  }
  if (IsPruned(instruction.next(), not_taken, total)) {
    Guard(test, TrapReason::kUntakenBranch, StateAt(instruction.next()));
    return Jump(instruction.target);
  }
  Path path = BranchOff(test, Share(taken, static_cast<double>(total)));
  Jump(instruction.next());
  Continue(std::move(path));
  Jump(instruction.target);
}

void GraphBuilder::VisitSwitch(const Instruction& instruction) {
  Node* key = Pop();
  const Range keys = RangeOf(key);
  Vector<SwitchRange> ranges;
  double total = 0;
  const auto add = [&](int64_t low, int64_t high, int target, double count) {
    total += count;
    if (low > high || high < keys.low || low > keys.high) return;
    if (ranges.empty() || ranges.back().target != target) ranges.push_back({static_cast<int32_t>(low), 0, target, 0});
    ranges.back().high = static_cast<int32_t>(high);
    ranges.back().count += count;
  };
  const double for_each_gap = profile::SwitchCount(scope_->method, instruction.bci, -1) / (instruction.value + 1.0);
  int64_t next = INT32_MIN;
  for (int i = 0; i < instruction.value; ++i) {
    const int64_t value = instruction.CaseKey(i);
    add(next, value - 1, instruction.target, for_each_gap);
    add(value, value, instruction.CaseTarget(i), profile::SwitchCount(scope_->method, instruction.bci, i));
    next = value + 1;
  }
  add(next, INT32_MAX, instruction.target, for_each_gap);
  DispatchSwitch(key, std::move(ranges), key->is_constant() && !is_threading_ ? 0 : total);
}

// The key lies in one of the ranges, which are in order. The gaps between them have been dealt with.
void GraphBuilder::DispatchSwitch(Node* key, Vector<SwitchRange> ranges, double total) {
  if (!is_reachable()) return;
  double here = 0;
  for (const SwitchRange& range : ranges) here += range.count;
  const int first = ranges.front().target;
  if (std::ranges::all_of(ranges, [first](const SwitchRange& range) { return range.target == first; })) {
    if (!IsPruned(first, here > 0 ? 1 : 0, static_cast<uint64_t>(total))) return Jump(first);
    return Deoptimize(TrapReason::kUntakenBranch, StateAt(first));
  }
  const auto hottest = std::ranges::max_element(ranges, {}, &SwitchRange::count);
  Vector<SwitchRange> split_off;
  Path path;
  if (ranges.size() < kFewestRangesForTable || hottest->count > here / 2) {
    const SwitchRange range = split_off.emplace_back(*hottest);
    const Test test = range.low == range.high ? Test{Condition::kEqual, key, graph.Int(range.low)}
                                              : Test{Condition::kBelowEqual, Binary(Op::kSub, key, range.low),
                                                     graph.Constant(Type::kInt, int64_t{range.high} - range.low)};
    path = BranchOff(test, Share(range.count, here));
    ranges.erase(hottest);
  } else if (const auto inner = std::span(ranges).subspan(1, ranges.size() - 2);
             std::cmp_less(int64_t{inner.back().high} - inner.front().low, (8 * ranges.size()) + 64)) {
    split_off = {ranges.front(), ranges.back()};
    Node* index = Binary(Op::kSub, key, inner.front().low);
    path = BranchOff({Condition::kAbove, index, graph.Int(inner.back().high - inner.front().low)},
                     Share(ranges.front().count + ranges.back().count, here));
    DispatchByTable(index, inner, total);
  } else {
    const auto middle = ranges.begin() + static_cast<ptrdiff_t>(ranges.size() / 2);
    double above = 0;
    for (auto range = middle; range != ranges.end(); ++range) above += split_off.emplace_back(*range).count;
    path = BranchOff({Condition::kGreaterEqual, key, graph.Int(middle->low)}, Share(above, here));
    ranges.erase(middle, ranges.end());
  }
  DispatchSwitch(key, std::move(ranges), total);
  Continue(std::move(path));
  DispatchSwitch(key, std::move(split_off), total);
}

void GraphBuilder::DispatchByTable(Node* index, std::span<const SwitchRange> ranges, double total) {
  if (!is_reachable()) return;
  Vector<SwitchRange> cases;
  auto* targets = New<Vector<uint32_t>>();
  double here = 0;
  for (const SwitchRange& range : ranges) {
    const size_t which = std::ranges::find(cases, range.target, &SwitchRange::target) - cases.begin();
    if (which == cases.size()) cases.push_back({0, 0, range.target, 0});
    cases[which].count += range.count;
    here += range.count;
    targets->resize(range.high - ranges.front().low + 1, which);
  }
  if (cases.size() == 1) return DispatchSwitch(index, cases, total);
  Node* table = graph.NewNode(Op::kSwitch, Type::kVoid, {index});
  table->targets = targets;
  Append(table);
  const Path from = Suspend();
  for (const SwitchRange& one : cases) {
    Continue(from);
    block = NewSuccessor(from.block, (one.count + 0.01) / (here + (0.01 * static_cast<double>(cases.size()))));
    DispatchSwitch(index, {one}, total);
  }
}

void GraphBuilder::VisitReturn(const Instruction& instruction) {
  const Method& method = scope_->method;
  if (monitors_.size() != (method.is_synchronized() ? 1 : 0))
    return Deoptimize(TrapReason::kUnusual, StateAt(instruction.bci));
  Node* result = instruction.opcode == Opcode::kReturn ? nullptr : Narrow(method.result, Pop());
  if (method.is_synchronized()) ExitMonitor();
  if (scope_->caller == nullptr) return result == nullptr ? End(Op::kReturn) : End(Op::kReturn, {result});
  slots_ = scope_->caller_frame.slots;
  monitors_ = scope_->caller_frame.monitors;
  if (result != nullptr) Push(result);
  scope_->returns->push_back(Suspend());
}

}  // namespace heddle::compiler
