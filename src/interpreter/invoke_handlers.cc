// Operand 1 is the CallSite, and operand 2 the TypeCounters of a call that dispatches. invokedynamic keeps the outcome
// of its linking in operand 3.
#include <algorithm>

#include "src/interpreter/counters.h"
#include "src/interpreter/handler.h"
#include "src/object/class_group.h"
#include "src/runtime/calls.h"
#include "src/runtime/dynamic_linking.h"
#include "src/runtime/member_lookup.h"
#include "src/runtime/method_handles.h"
#include "src/runtime/resolution.h"

namespace heddle::interpreter {
namespace {

struct CallSite {
  CallLink link;
  Counter calls;
  uint8_t result_slots = 0;
  uint8_t length = 0;
};

CallSite& SiteOf(const Cell* pc) { return *Operand<CallSite*>(pc, 1); }

[[gnu::noinline]] HEDDLE_HANDLER(CallWithExtraArguments) {
  const auto* callee = reinterpret_cast<const Method*>(pc);
  std::copy(sp + kRegisterArguments, sp + callee->argument_slots, self.extra_arguments);
  HEDDLE_GO(heddle_interpreter_call);
}

// Pops the arguments and calls.
#define HEDDLE_CALL(callee)                                                                           \
  site.calls.Increment();                                                                             \
  sp -= site.link.argument_slots;                                                                     \
  frame->pc = pc;                                                                                     \
  frame->stack_top = static_cast<uint32_t>(sp - frame->slots());                                      \
  frame->result_slots = site.result_slots;                                                            \
  frame->advance = site.length;                                                                       \
  if ((callee)->argument_slots > kRegisterArguments) HEDDLE_STUB(CallWithExtraArguments, callee, sp); \
  HEDDLE_STUB(heddle_interpreter_call, callee, sp)

Ref ReceiverOf(const CallSite& site, const Slot* sp) { return FromSlot<Ref>(sp[-site.link.argument_slots]); }

template <bool has_receiver>
HEDDLE_HANDLER(InvokeDirect) {
  CallSite& site = SiteOf(pc);
  if (has_receiver && !ReceiverOf(site, sp)) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  Method* callee = site.link.method;
  HEDDLE_CALL(callee);
}

HEDDLE_HANDLER(InvokeWithAppendix) {
  CallSite& site = SiteOf(pc);
  *sp = ToSlot(site.link.appendix);
  if (site.link.has_receiver) HEDDLE_GO(InvokeDirect<true>);
  HEDDLE_GO(InvokeDirect<false>);
}

HEDDLE_HANDLER(InvokeLinker) {
  CallSite& site = SiteOf(pc);
  Method* callee = InRuntime(pc, sp, frame, self,
                             [&] { return LinkerTarget(self, *site.link.method, sp - site.link.argument_slots); });
  if (callee == nullptr) [[unlikely]]
    HEDDLE_GO(heddle_interpreter_catch);
  HEDDLE_CALL(callee);
}

[[gnu::noinline]] HEDDLE_HANDLER(RaiseSelectionError) {
  const CallLink& link = SiteOf(pc).link;
  Klass& receiver = *KlassOf(ReceiverOf(SiteOf(pc), sp));
  HEDDLE_RAISE(receiver.IsSubtypeOf(*link.named_class) ? void(SelectOrThrow(self, receiver, *link.method))
                                                       : ThrowNotImplemented(self, receiver, *link.named_class));
}

HEDDLE_HANDLER(InvokeVirtual) {
  CallSite& site = SiteOf(pc);
  const Ref receiver = ReceiverOf(site, sp);
  if (!receiver) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  const Klass& klass = *KlassOf(receiver);
  Operand<TypeCounters*>(pc, 2)->Record(klass);
  Method* callee = klass.vtable()[site.link.method->vtable_index];
  HEDDLE_CALL(callee);
}

// invokeinterface of any method, and invokevirtual of an interface's.
HEDDLE_HANDLER(InvokeThroughInterface) {
  CallSite& site = SiteOf(pc);
  const Ref receiver = ReceiverOf(site, sp);
  if (!receiver) [[unlikely]]
    HEDDLE_GO(RaiseNullPointer);
  Klass& klass = *KlassOf(receiver);
  Operand<TypeCounters*>(pc, 2)->Record(klass);
  Method* callee = SelectMethod(klass, *site.link.method);
  if (callee == nullptr || !klass.IsSubtypeOf(*site.link.named_class)) [[unlikely]]
    HEDDLE_GO(RaiseSelectionError);
  HEDDLE_CALL(callee);
}

Handler HandlerFor(const CallLink& link) {
  if (link.appendix.slot() != nullptr) return InvokeWithAppendix;
  if (link.method->linker != Linker::kNone) return InvokeLinker;
  if (link.checks_receiver || link.dispatch == Dispatch::kInterface) return InvokeThroughInterface;
  if (link.dispatch == Dispatch::kVirtual) return InvokeVirtual;
  return link.has_receiver ? InvokeDirect<true> : InvokeDirect<false>;
}

CallSite* NewCallSite(Thread& self, const Site& site) {
  const Instruction& instruction = site.instruction;
  Klass& from = *site.method.holder;
  CallLink link;
  const bool linked = instruction.opcode == Opcode::kInvokedynamic
                          ? LinkInvokeDynamic(self, from, instruction.index, link)
                          : LinkCall(self, from, instruction.index, instruction.opcode, link);
  if (!linked) return nullptr;
  auto* call = from.group->arena().New<CallSite>();
  call->link = link;
  call->result_slots = ResultSlotsOf(site.method, instruction);
  call->length = static_cast<uint8_t>(instruction.length);
  return call;
}

Handler LinkInvoke(Thread& self, const Site& site) {
  ClassGroup& group = *site.method.holder->group;
  auto* call = Operand<CallSite*>(site.pc, 1);
  if (call == nullptr) {
    const auto link = [&]() -> void* { return NewCallSite(self, site); };
    auto& outcome = *reinterpret_cast<std::atomic<void*>*>(site.pc + 3);
    const bool is_dynamic = site.instruction.opcode == Opcode::kInvokedynamic;
    call = static_cast<CallSite*>(is_dynamic ? ResolveOnce(self, group, outcome, link) : link());
    if (call == nullptr) return nullptr;
    SetOperand(site.pc, 1, call);
  }
  const auto handler = HandlerFor(call->link);
  if (handler == InvokeVirtual || handler == InvokeThroughInterface) {
    SetOperand(site.pc, 2, TypeCounters::New(group));
  }
  const bool initializes = site.instruction.opcode == Opcode::kInvokestatic;
  return PublishOnceInitialized(self, site, initializes ? call->link.method->holder : nullptr, handler);
}

const CallSite* CallSiteAt(const Method& method, int bci) {
  const Cell* pc = CellsAt(method, bci);
  return pc == nullptr ? nullptr : Operand<CallSite*>(pc, 1);
}

}  // namespace

bool TranslateInvoke(const Site& site) { return site.instruction.is_invoke() && site.Emit(LinkAndRun<LinkInvoke>); }

}  // namespace heddle::interpreter

namespace heddle::profile {

const CallLink* CallAt(const Method& method, int bci) {
  const auto* site = interpreter::CallSiteAt(method, bci);
  return site == nullptr ? nullptr : &site->link;
}

uint32_t CallCount(const Method& method, int bci) {
  const auto* site = interpreter::CallSiteAt(method, bci);
  return site == nullptr ? 0 : site->calls.get();
}

}  // namespace heddle::profile
