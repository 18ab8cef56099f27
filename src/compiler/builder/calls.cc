// Finding out where a call goes, and whether to inline it.
#include <algorithm>
#include <cstddef>
#include <utility>

#include "src/base/flags.h"
#include "src/compiler/builder/graph_builder.h"
#include "src/compiler/builder/intrinsics.h"
#include "src/compiler/code/compiled_code.h"
#include "src/compiler/code/runtime_calls.h"
#include "src/object/well_known.h"
#include "src/runtime/member_lookup.h"

namespace heddle::compiler {
namespace {

// Sizes of bytecode: what is inlined wherever it runs, where it is not rare, and where it is hot.
constexpr size_t kTrivialBytes = 12;
constexpr size_t kSmallBytes = 40;
constexpr size_t kHotBytes = 330;
constexpr double kRareFrequency = 0.005;
constexpr double kHotFrequency = 0.15;
// A callee whose own machine code is larger gains too little from another copy.
constexpr size_t kLargeCodeBytes = 2000;
constexpr int kDeepestInlining = 14;
constexpr int kDeepestForcedInlining = 100;
// Sizes of the graph at which inlining stops: of hot methods, of small ones, and of those that ask for it.
constexpr uint32_t kHotNodeBudget = 5000;
constexpr uint32_t kSmallNodeBudget = 9000;
constexpr uint32_t kForcedNodeBudget = 30000;
// The share of a call's receivers that earns a class its own test.
constexpr double kMajorShare = 0.3;
constexpr double kMinorShare = 0.1;

bool IsForced(const Method& method) { return method.has(kForceInline) || method.has(kLambdaFormCompiled); }

// What the call runs for a receiver of this class; null if it throws.
Method* TargetFor(Klass& receiver, Method& declared, const Klass* checked_class) {
  if (!receiver.is_linked() && !receiver.is_array()) return nullptr;
  if (!receiver.IsSubtypeOf(*declared.holder)) return nullptr;
  if (checked_class != nullptr && !receiver.IsSubtypeOf(*checked_class)) return nullptr;
  Method* target = SelectMethod(receiver, declared);
  return target == nullptr || target->is_abstract() ? nullptr : target;
}

// Method handles are erased, so their linkers promise less about the types than the verifier does.
bool Fits(const Method& target, const Method& linker, std::span<Node* const> arguments) {
  size_t index = target.is_static() ? 0 : 1;
  if (TypeOf(target.result) != TypeOf(linker.result)) return false;
  for (const std::string_view parameter : Parameters(target.descriptor->view())) {
    if (index >= arguments.size() || arguments[index]->type != TypeOf(KindOf(parameter.front()))) return false;
    ++index;
  }
  return index == arguments.size();
}

bool IsKnownObject(const Node* node) { return node->is_constant() && !node->is_null(); }

Invocation Retargeted(Invocation invocation, Method* target, double share = 1) {
  invocation.target = target;
  invocation.frequency *= share;
  return invocation;
}

}  // namespace

void GraphBuilder::VisitInvoke(const Instruction& instruction) {
  const Method& method = scope_->method;
  const CallLink* link = Linked(profile::CallAt(method, instruction.bci));
  if (link == nullptr) return;
  Vector<Node*> arguments(slots_.end() - link->argument_slots, slots_.end());
  std::erase(arguments, nullptr);
  slots_.resize(slots_.size() - link->argument_slots);
  if (link->appendix.slot() != nullptr) arguments.push_back(heap.Constant(link->appendix));
  if (link->has_receiver) CheckNotNull(arguments.front());
  if (link->dispatch == Dispatch::kStatic && link->method->linker == Linker::kNone &&
      instruction.opcode == Opcode::kInvokestatic) {
    CheckInitialized(*link->method->holder);
  }
  if (!is_reachable()) return;

  if (link->method->is_constructor()) arguments.front() = Reallocate(arguments.front());

  // Forced methods are shared by unrelated callers, so their counts say little about this one.
  const double for_each_call = IsForced(method) ? 1
                                                : profile::CallCount(method, instruction.bci) /
                                                      static_cast<double>(scope_->record.interpreted_calls());
  Paths results;
  const Invocation invocation = {link->method, arguments, scope_->frequency * for_each_call, &results};
  Klass* checked_class = link->checks_receiver ? link->named_class : nullptr;
  if (link->method->linker != Linker::kNone) {
    InvokeLinker(invocation);
  } else if (link->dispatch == Dispatch::kVirtual || link->dispatch == Dispatch::kInterface) {
    if (instruction.opcode == Opcode::kInvokevirtual && link->named_class != nullptr) {
      facts.Refine(arguments.front(), DeclaredType(link->named_class), block);
    }
    InvokeVirtual(invocation, checked_class, heap.TypesAt(method, instruction.bci));
  } else {
    if (checked_class != nullptr) CheckReceiver(arguments.front(), checked_class);
    InvokeDirect(invocation);
  }
  ContinueAfter(results, instruction);
}

void GraphBuilder::CheckReceiver(Node* receiver, Klass* checked_class) {
  Guard({Condition::kSubtype, ClassOf(receiver), graph.ClassId(*checked_class)}, TrapReason::kUnusual);
}

Method* GraphBuilder::FindOnlyTarget(Method& declared, Node* receiver, Klass* checked_class) {
  const RefType type = TypeOf(receiver);
  if (type.exact) return TargetFor(*type.klass, declared, checked_class);
  const bool is_bounded =
      type.klass != nullptr && !type.klass->is_interface() && type.klass->IsSubtypeOf(*declared.holder);
  Klass& bound = is_bounded ? *type.klass : *declared.holder;
  if (bound.is_interface()) return nullptr;
  Method* target = TargetFor(bound, declared, checked_class);
  if (target != nullptr && (target->is_final() || bound.is_array() || heap.AssumeNotOverridden(*target))) return target;
  Klass* only = heap.AssumeOneConcreteSubtype(bound);
  if (only == nullptr) return nullptr;
  facts.Refine(receiver, {only, true, true}, block);
  return TargetFor(*only, declared, checked_class);
}

void GraphBuilder::InvokeVirtual(const Invocation& invocation, Klass* checked_class, const profile::Types& seen) {
  Method& declared = *invocation.target;
  Node* receiver = invocation.argument(0);
  if (Method* target = FindOnlyTarget(declared, receiver, checked_class)) {
    return InvokeDirect(Retargeted(invocation, target));
  }
  InvokeByProfile(invocation, checked_class, seen);
  if (!is_reachable()) return;
  const bool is_selected = declared.holder->is_interface() && !declared.is_private();
  if (checked_class != nullptr && !(is_selected && checked_class == declared.holder))
    CheckReceiver(receiver, checked_class);
  if (declared.vtable_index != Method::kNoVtableIndex) {
    return Call(invocation,
                Load(Kind::kLong, ClassOf(receiver), sizeof(Klass) + (declared.vtable_index * sizeof(Method*))));
  }
  if (!is_selected) return InvokeDirect(invocation);
  Node* selected = graph.NewNode(Op::kSelectInterface, Type::kLong, {ClassOf(receiver)});
  selected->method = &declared;
  selected->reason = TrapReason::kUnusual;
  selected->state = scope_->before;
  Call(invocation, Emit(selected));
}

// Tests for the receivers that the profile has seen most, and goes on with the others unless it has seen none.
void GraphBuilder::InvokeByProfile(const Invocation& invocation, Klass* checked_class, const profile::Types& seen) {
  struct Receiver {
    Klass* klass;
    Method* target;
    double count;
  };
  Node* receiver = invocation.argument(0);
  const Klass* bound = TypeOf(receiver).klass;
  Vector<Receiver> receivers;
  double total = seen.others;
  for (int row = 0; row < profile::Types::kRows; ++row) {
    Klass* klass = seen.classes[row];
    if (klass == nullptr || seen.counts[row] == 0 || (bound != nullptr && !klass->IsSubtypeOf(*bound))) continue;
    total += seen.counts[row];
    Method* target = TargetFor(*klass, *invocation.target, checked_class);
    if (target != nullptr) receivers.push_back({klass, target, static_cast<double>(seen.counts[row])});
  }
  std::ranges::sort(receivers, std::ranges::greater(), &Receiver::count);
  const bool is_complete = seen.others == 0 && receivers.size() <= 2;
  double untested = total;
  for (const Receiver& one : receivers) {
    const double share = one.count / total;
    const Invocation direct = Retargeted(invocation, one.target, share);
    const double needed = one.target->code().bytecode.size() <= kSmallBytes ? kMinorShare : kMajorShare;
    if (!is_complete && (share < needed || ReasonNotToInline(direct) != nullptr)) continue;
    const Test is_this_class = {Condition::kEqual, ClassOf(receiver), graph.ClassId(*one.klass)};
    if (is_complete && &one == &receivers.back() && MaySpeculate(TrapReason::kProfiledClass)) {
      Guard(is_this_class, TrapReason::kProfiledClass);
      return InvokeDirect(direct);
    }
    Path others = BranchOff(!is_this_class, std::max(1 - (one.count / untested), 0.03));
    untested -= one.count;
    InvokeDirect(direct);
    Continue(std::move(others));
  }
}

void GraphBuilder::InvokeLinker(const Invocation& invocation) {
  const Linker linker = invocation.target->linker;
  if (linker == Linker::kToNative) return Call(invocation);
  const auto follow = [this](Node* holder, uint32_t offset, Kind kind) {
    if (IsKnownObject(holder)) return heap.Read(holder, offset, kind);
    Node* load = NewAccess(Op::kLoad, kind, holder, offset, kVmMemory);
    load->mode = AccessMode::kOpaque;
    return Emit(load);
  };
  Invocation call = invocation;
  Node* member = invocation.arguments.back();
  if (linker == Linker::kInvokeBasic) {
    Node* form = follow(invocation.argument(0), known_offsets.handle_form, Kind::kReference);
    member = follow(form, known_offsets.form_entry, Kind::kReference);
  } else {
    call.arguments = call.arguments.first(call.arguments.size() - 1);
    if (linker != Linker::kToStatic) CheckNotNull(call.argument(0));
  }
  Node* method = follow(member, known_offsets.member_target, Kind::kLong);
  if (!is_reachable()) return;
  auto* target = method->is_constant() ? reinterpret_cast<Method*>(method->imm) : nullptr;
  if (target != nullptr && Fits(*target, *invocation.target, call.arguments)) {
    return InvokeMember(Retargeted(call, target), linker);
  }
  if (linker == Linker::kToVirtual || linker == Linker::kToInterface) {
    method = EmitThrowingCall(
        NewRuntimeCall(calls::SelectForCall, Type::kLong, {graph.thread(), call.argument(0), method}), scope_->before);
  }
  Call(call, method);
}

void GraphBuilder::InvokeMember(const Invocation& invocation, Linker linker) {
  if (invocation.target->linker != Linker::kNone) return InvokeLinker(invocation);
  if (linker != Linker::kToVirtual && linker != Linker::kToInterface) return InvokeDirect(invocation);
  InvokeVirtual(invocation, nullptr, {});
}

void GraphBuilder::InvokeDirect(const Invocation& invocation) {
  if (!is_reachable()) return;
  const bool is_expanded =
      !scope_->record.HasTrapped(scope_->bci, TrapReason::kIntrinsic) && ExpandIntrinsic(*this, invocation);
  const char* refusal = is_expanded ? "intrinsic" : ReasonNotToInline(invocation);
  if (flags::PrintInlining) {
    int depth = 0;
    for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller) ++depth;
    fmt::print("{:{}}@{} {} ({} bytes, x{:.3f}): {}\n", "", 2 * depth, scope_->bci, invocation.target->QualifiedName(),
               invocation.target->code().bytecode.size(), invocation.frequency,
               refusal == nullptr ? "inlined" : refusal);
  }
  if (!is_expanded) refusal == nullptr ? Inline(invocation) : Call(invocation);
}

const char* GraphBuilder::ReasonNotToInline(const Invocation& invocation) const {
  Method& target = *invocation.target;
  if (!target.runs_bytecode()) return "no bytecode";
  if (target.has(kDontInline) || target.has(kChangesCurrentThread)) return "annotated";
  if (target.cells.load(std::memory_order_acquire) == nullptr) return "never run";
  int levels = 0;
  int recursions = 0;
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller) {
    ++levels;
    if (&scope->method == &target) ++recursions;
  }
  const size_t bytes = target.code().bytecode.size();
  if (levels > kDeepestForcedInlining || graph.node_count() > kForcedNodeBudget) return "the graph is full";
  if (!IsForced(target) && bytes > kHotBytes) return "too large";
  if (BytecodeAnalysis::Of(target).has_subroutines()) return "subroutines";
  if (IsForced(target)) return nullptr;
  if (MethodRecord::Of(target).EntryAt(kNormalEntry).state.load() == EntryPoint::State::kRefused)
    return "not compilable";
  // Wrappers around wrappers, as a stream's stages are, end with the objects that this compilation made.
  const bool is_wrapper = bytes <= kSmallBytes && !target.is_static() && invocation.argument(0)->is_allocation();
  if (recursions > (is_wrapper ? 3 : 1)) return "recursive";
  if (bytes <= kTrivialBytes && graph.node_count() <= 2 * kSmallNodeBudget && recursions == 0) return nullptr;
  if (scope_->depth >= kDeepestInlining) return "too deep";
  if (target.is_constructor() && target.holder->IsSubtypeOf(*known_classes.throwable)) return "makes an exception";
  if (invocation.frequency < (bytes <= kSmallBytes ? kRareFrequency : kHotFrequency)) return "too rare";
  if (graph.node_count() > (bytes <= kSmallBytes ? kSmallNodeBudget : kHotNodeBudget)) return "the graph is large";
  const CompiledCode* code = MethodRecord::Of(target).EntryAt(kNormalEntry).code.load();
  const bool may_spare_object = std::ranges::any_of(invocation.arguments, &Node::is_allocation);
  if (code == nullptr || code->hot_bytes <= kLargeCodeBytes * (may_spare_object ? 2 : 1)) return nullptr;
  return "its own code is large";
}

void GraphBuilder::Inline(const Invocation& invocation) {
  Method& target = *invocation.target;
  size_t index = 0;
  const auto declare = [&](FunctionRef<RefType()> type) {
    Node* argument = invocation.argument(index++);
    if (argument->type == Type::kRef && TypeOf(argument).klass == nullptr) facts.Refine(argument, type(), block);
  };
  if (!target.is_static()) declare([&] { return DeclaredType(target.holder); });
  for (const std::string_view parameter : Parameters(target.descriptor->view())) {
    declare([&] { return DeclaredType(*target.holder, parameter); });
  }
  Scope callee = {.method = target,
                  .caller = scope_,
                  .caller_state = StateAt(scope_->bci, Resume::kAfterCall),
                  .caller_frame = {nullptr, slots_, monitors_, {}},
                  .returns = invocation.results,
                  .frequency = invocation.frequency,
                  .depth = scope_->depth + (IsForced(target) || target.holder->is_hidden ? 0 : 1)};
  scope_ = &callee;
  EnterMethod(invocation.arguments);
  scope_ = callee.caller;
}

void GraphBuilder::Call(const Invocation& invocation, Node* method) {
  if (!is_reachable()) return;
  const Method& target = *invocation.target;
  Vector<Node*> inputs = {method};
  inputs.insert(inputs.end(), invocation.arguments.begin(), invocation.arguments.end());
  Node* call = graph.NewNode(Op::kCall, compiler::TypeOf(target.result), inputs);
  call->kind = target.result;
  call->method = &target;
  call->aliases = kAllMemory;
  if (call->type == Type::kRef) call->ref_type = DeclaredType(*target.holder, ReturnType(target.descriptor->view()));
  Finish(invocation, EmitThrowingCall(call, StateAt(scope_->bci, Resume::kAfterCall)));
}

void GraphBuilder::Finish(const Invocation& invocation, Node* result) {
  if (!is_reachable()) return;
  if (invocation.target->result != Kind::kVoid) Push(result);
  invocation.results->push_back(Suspend());
}

}  // namespace heddle::compiler
