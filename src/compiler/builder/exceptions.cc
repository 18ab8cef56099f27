// Checks, and the way from a throw to its handler. An exception costs compiled code nothing until it has happened at
// that bytecode: the first one deoptimises, and the next compilation has an edge for it.
#include <cstddef>
#include <utility>

#include "src/compiler/builder/graph_builder.h"
#include "src/compiler/code/runtime_calls.h"
#include "src/runtime/resolution.h"

namespace heddle::compiler {
namespace {

constexpr double kThrowProbability = 0.005;

}  // namespace

Node* GraphBuilder::NewNativeCall(Op op, int64_t function, Type type, std::span<Node* const> arguments,
                                  Aliases writes) {
  Node* call = graph.NewNode(op, type, arguments);
  call->imm = function;
  call->aliases = writes;
  return call;
}

void GraphBuilder::Check(const Test& test, TrapReason reason, FunctionRef<Node*()> thrower) {
  if (!scope_->record.HasTrapped(scope_->bci, reason)) return Guard(test, reason);
  Path passed = BranchOff(test, 1 - kThrowProbability);
  if (is_reachable()) {
    slots_.resize(scope_->method.code().max_locals);
    EmitThrowingCall(thrower(), StateAt(scope_->bci), /*always_throws=*/true);
    End(Op::kUnreachable);
  }
  Continue(std::move(passed));
}

void GraphBuilder::CheckNotNull(Node* reference) {
  if (TypeOf(reference).non_null) return;
  Check(!IsNull(reference), TrapReason::kNull,
        [this] { return NewRuntimeCall(calls::ThrowNull, Type::kVoid, {graph.thread()}); });
}

// Whether an exception here needs more than the frame's removal.
bool GraphBuilder::NeedsLanding() const {
  if (!monitors_.empty()) return true;
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->caller) {
    if (!scope->caller_frame.monitors.empty()) return true;
    for (const ExceptionHandler& handler : scope->method.code().handlers) {
      if (handler.start <= scope->bci && scope->bci < handler.end) return true;
    }
  }
  return false;
}

Node* GraphBuilder::EmitThrowingCall(Node* call, FrameState* state, bool always_throws) {
  call->state = state;
  Emit(call);
  if (!is_reachable() || !NeedsLanding()) return call;
  if (!always_throws && !profile::HasThrown(scope_->method, scope_->bci) &&
      !scope_->record.HasTrapped(scope_->bci, TrapReason::kException)) {
    call->traps_on_exception = true;
    return call;
  }
  const double probability = always_throws ? 1 : kThrowProbability;
  Path returned = {NewSuccessor(block, 1 - probability), slots_, monitors_, memory};
  block = NewSuccessor(block, probability);
  constexpr size_t kPending = offsetof(ThreadContext, pending_exception);
  Node* exception = Load(Kind::kReference, graph.thread(), kPending, kVmMemory);
  exception->ref_type.non_null = true;
  Emit(NewAccess(Op::kStore, Kind::kReference, graph.thread(), kPending, kVmMemory, {graph.Null()}));
  Throw(exception);
  Continue(std::move(returned));
  return call;
}

void GraphBuilder::Throw(Node* exception) {
  Scope* const thrower = scope_;
  while (is_reachable()) {
    const Method& method = scope_->method;
    slots_.resize(method.code().max_locals);
    Push(exception);
    TryHandlers(exception);
    if (!is_reachable()) break;
    if (monitors_.size() != (method.is_synchronized() ? 1 : 0)) {
      Deoptimize(TrapReason::kUnusual, StateAt(scope_->bci, Resume::kThrow));
      break;
    }
    if (method.is_synchronized()) ExitMonitor();
    if (scope_->caller == nullptr) {
      End(Op::kUnwind, {exception});
      break;
    }
    slots_ = scope_->caller_frame.slots;
    monitors_ = scope_->caller_frame.monitors;
    scope_ = scope_->caller;
  }
  scope_ = thrower;
}

// Goes on where no handler of the current scope takes the exception.
void GraphBuilder::TryHandlers(Node* exception) {
  const int bci = scope_->bci;
  for (const ExceptionHandler& handler : scope_->method.code().handlers) {
    if (bci < handler.start || bci >= handler.end || !is_reachable()) continue;
    Path missed;
    if (handler.catch_type != 0) {
      const Klass* caught = ResolvedClass(*scope_->method.holder, handler.catch_type);
      if (caught == nullptr) return Deoptimize(TrapReason::kUnreached, StateAt(bci, Resume::kThrow));
      missed = BranchOff({Condition::kNotSubtype, ClassOf(exception), graph.ClassId(*caught)}, 0.5);
    }
    if (scope_->block->SuccessorAt(handler.handler) != nullptr) {
      Jump(handler.handler);
    } else {
      Deoptimize(TrapReason::kUnreached, StateAt(bci, Resume::kThrow));
    }
    Continue(std::move(missed));
  }
}

}  // namespace heddle::compiler
