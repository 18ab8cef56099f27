// The interpreter is direct-threaded. A method gets one cell for each byte of its bytecode, so a cell's index is a bci.
// An instruction's first cell holds its handler, and the rest hold its operands, decoded and resolved once. Handlers
// reach each other only by tail calls, so the native stack holds nothing but Java frames between two instructions.
//
// An instruction that needs linking starts with a handler that links it, writes the operands and then publishes the
// fast handler. Threads that race to do so write the same values.
#pragma once

#include <cstdint>

#include "src/classfile/instruction.h"
#include "src/frames/interpreter_frame.h"
#include "src/object/klass.h"
#include "src/object/slot.h"
#include "src/runtime/initialization.h"
#include "src/threads/thread.h"

// With preserve_none the four parameters stay in r12, r13, r14 and r15. `sp` is just above the top operand.
#define HEDDLE_HANDLER(name)                                                                     \
  __attribute__((preserve_none)) void name([[maybe_unused]] Cell* pc, [[maybe_unused]] Slot* sp, \
                                           [[maybe_unused]] InterpreterFrame* frame, [[maybe_unused]] Thread& self)

#define HEDDLE_GO(...) [[clang::musttail]] return (__VA_ARGS__)(pc, sp, frame, self)
// Runs the instruction at `target`.
#define HEDDLE_JUMP(target) \
  pc = (target);            \
  HEDDLE_GO(HandlerAt(pc))
#define HEDDLE_NEXT(length) HEDDLE_JUMP(pc + (length))
// The stubs take one value in the place of pc.
#define HEDDLE_STUB(stub, value, slots) \
  [[clang::musttail]] return stub(reinterpret_cast<Cell*>(value), slots, frame, self)

namespace heddle::interpreter {

using Cell = uint64_t;
using Handler = void(__attribute__((preserve_none)) *)(Cell*, Slot*, InterpreterFrame*, Thread&);

// Two cells come before a method's first instruction.
inline constexpr int kPrologueCell = -1;
inline constexpr int kExceptionMarksCell = -2;

// See x64/stubs.S.
extern "C" {
HEDDLE_HANDLER(heddle_interpreter_call);     // (Method*, arguments)
HEDDLE_HANDLER(heddle_interpreter_forward);  // (Method*, arguments): pops the frame, then calls.
HEDDLE_HANDLER(heddle_interpreter_replace);  // (code, the frame's copy): pops the frame, then jumps.
HEDDLE_HANDLER(heddle_interpreter_return);   // (result)
HEDDLE_HANDLER(heddle_interpreter_rethrow);  // Pops the frame and unwinds.
// Finds the handler for the pending exception, which was thrown at frame->pc.
HEDDLE_HANDLER(heddle_interpreter_catch);
void heddle_interpreter_return_address();
}

inline Handler HandlerAt(const Cell* pc) { return reinterpret_cast<Handler>(__atomic_load_n(pc, __ATOMIC_ACQUIRE)); }
inline void SetHandler(Cell* pc, Handler handler) {
  __atomic_store_n(pc, reinterpret_cast<Cell>(handler), __ATOMIC_RELEASE);
}

// T is an integer or a pointer.
template <typename T>
T Operand(const Cell* pc, int which) {
  return (T)__atomic_load_n(pc + which, __ATOMIC_ACQUIRE);  // NOLINT(google-readability-casting)
}

template <typename T>
void SetOperand(Cell* pc, int which, T value) {
  __atomic_store_n(pc + which, (Cell)value, __ATOMIC_RELEASE);  // NOLINT(google-readability-casting)
}

template <typename T>
T Pop(Slot*& sp) {
  sp -= kSlotsOf<T>;
  return FromSlot<T>(*sp);
}

template <typename T>
void Push(Slot*& sp, T value) {
  *sp = ToSlot(value);
  sp += kSlotsOf<T>;
}

inline Instruction InstructionAt(const Cell* pc, const InterpreterFrame* frame) {
  const Method& method = *frame->method;
  return Instruction::Decode(method.code().bytecode,
                             static_cast<int>(pc - method.cells.load(std::memory_order_relaxed)));
}

// Makes the frame walkable and runs `body`, which may reach a safepoint. The operands below `sp` are roots, so they
// must still be those that the instruction started with.
template <typename Body>
auto InRuntime(Cell* pc, Slot* sp, InterpreterFrame* frame, Thread& self, Body body) {
  frame->pc = pc;
  frame->stack_top = static_cast<uint32_t>(sp - frame->slots());
  self.top_frame = frame->anchor();
  const HandleScope scope(self);
  return body();
}

// Runs `expression` in the runtime and goes to the exception's handler if it throws.
#define HEDDLE_TRY(...)                                         \
  InRuntime(pc, sp, frame, self, [&] { (void)(__VA_ARGS__); }); \
  if (self.has_exception()) [[unlikely]]                        \
  HEDDLE_GO(heddle_interpreter_catch)

// The same for an expression that always throws.
#define HEDDLE_RAISE(...)                               \
  InRuntime(pc, sp, frame, self, [&] { __VA_ARGS__; }); \
  HEDDLE_GO(heddle_interpreter_catch)

HEDDLE_HANDLER(RaiseNullPointer);

// What the translator gives to each family of instructions.
struct Site {
  // Returns true, so that a family can `return site.Emit(...)`.
  template <typename... Operands>
  bool Emit(Handler handler, Operands... operands) const {
    [[maybe_unused]] int which = 0;
    (SetOperand(pc, ++which, operands), ...);
    SetHandler(pc, handler);
    return true;
  }
  Cell* CellAt(int bci) const { return pc + (bci - instruction.bci); }

  Method& method;
  const Instruction& instruction;
  Cell* pc;
};

// The first handler of an instruction that needs linking. `link` throws, or returns the handler to run now.
template <Handler (*link)(Thread&, const Site&)>
HEDDLE_HANDLER(LinkAndRun) {
  const auto linked =
      InRuntime(pc, sp, frame, self, [&] { return link(self, Site{*frame->method, InstructionAt(pc, frame), pc}); });
  HEDDLE_GO(linked != nullptr ? linked : heddle_interpreter_catch);
}

// The end of a `link` for an instruction that initialises `klass`, which may be null. While the class's initialiser
// is still running the handler is not published, because other threads must go on waiting for it.
inline Handler PublishOnceInitialized(Thread& self, const Site& site, Klass* klass, Handler handler) {
  if (klass != nullptr && !EnsureInitialized(self, *klass)) return nullptr;
  if (klass == nullptr || klass->is_initialized()) site.Emit(handler);
  return handler;
}

// Each writes the cells of an instruction of its own family, and returns false for any other.
bool TranslateStackOperation(const Site& site);
bool TranslateArithmetic(const Site& site);
bool TranslateBranch(const Site& site);
bool TranslateConstant(const Site& site);
bool TranslateFieldAccess(const Site& site);
bool TranslateArrayAccess(const Site& site);
bool TranslateObjectOperation(const Site& site);
bool TranslateInvoke(const Site& site);
bool TranslateExit(const Site& site);

Handler PrologueFor(const Method& method);
// The one instruction of a method that does not run bytecode.
Handler BodyFor(const Method& method);

inline uint8_t ResultSlotsOf(const Method& method, const Instruction& invoke) {
  return InfoOf(KindOf(ReturnType(method.holder->constants().Member(invoke.index).descriptor).front())).slots;
}

// Exits the monitors that the frame still holds. False unless that was just a synchronized method's own.
bool ReleaseMonitors(Thread& self, InterpreterFrame& frame);

// The instruction's cells if the method is prepared, else null.
inline const Cell* CellsAt(const Method& method, int bci) {
  const Cell* cells = method.cells.load(std::memory_order_acquire);
  return cells == nullptr ? nullptr : cells + bci;
}

}  // namespace heddle::interpreter
