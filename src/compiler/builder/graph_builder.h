// Turns bytecode into SSA by abstract interpretation, one block at a time in reverse postorder. It inlines as it goes,
// so a callee is folded with all that is known about its arguments. Whatever the profile has never seen is left to the
// interpreter.
//
// The work is spread over control.cc (paths, loops and branches), instructions.cc, objects.cc, calls.cc, exceptions.cc
// and the intrinsics, which use the public helpers.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "src/classfile/instruction.h"
#include "src/compiler/builder/bytecode_graph.h"
#include "src/compiler/code/method_record.h"
#include "src/compiler/ir/emitter.h"
#include "src/interpreter/profile.h"

namespace heddle::compiler {

// An invoke instruction, on its way to being inlined, expanded or called.
struct Invocation {
  Node* argument(size_t index) const { return arguments[index]; }

  Method* target;
  std::span<Node*> arguments;  // One for each value, the receiver first.
  double frequency;            // Runs for each call of the method that is being compiled.
  Paths* results;              // Gathers the ways in which it returns, each with the result pushed.
};

class GraphBuilder : public Emitter {
 public:
  GraphBuilder(Graph& graph, HeapView& heap, const EntryPoint& entry)
      : Emitter(graph, &heap), graph(graph), heap(heap), entry_(entry) {}

  // Returns why the method cannot be compiled, or null.
  const char* Build();

  bool is_reachable() const { return block != nullptr; }
  // Splits off the path on which `test` holds, and goes on with the other.
  Path BranchOff(Test test, double probability);
  Path Suspend();
  void Continue(Path path);
  void Merge(Paths& paths);
  // Makes one value of those that two paths end with: the current one and `other`.
  Node* MergeValues(Node* value, Path other, Node* other_value);

  // These run the current instruction again in the interpreter.
  void Guard(const Test& test, TrapReason reason) { Guard(test, reason, scope_->before); }
  void Deoptimize(TrapReason reason) { Deoptimize(reason, scope_->before); }
  bool MaySpeculate(TrapReason reason) const { return MaySpeculateAt(scope_->bci, reason); }
  Test IsNull(Node* reference) { return {Condition::kEqual, reference, graph.Null()}; }

  Node* NewAccess(Op op, Kind kind, Node* base, int64_t offset, Aliases aliases,
                  std::initializer_list<Node*> values = {});
  Node* NewFieldAccess(Op op, const Field& field, Node* holder, std::initializer_list<Node*> values = {});
  Node* NewElementAccess(Op op, Kind kind, Node* array, Node* index, std::initializer_list<Node*> values = {});
  // From an object, from metadata by its address, or from the thread.
  Node* Load(Kind kind, Node* base, size_t offset, Aliases aliases = kNoMemory) {
    return Emit(NewAccess(Op::kLoad, kind, base, static_cast<int64_t>(offset), aliases));
  }
  Node* MirrorOf(Node* class_id);
  Node* ClassIdOf(Node* mirror);
  Node* AllocateObject(Klass& klass);
  // The length is not negative.
  Node* AllocateArray(Node* class_id, Kind element, Node* length);
  // Goes on where `object` is an instance of the class, and adds the other paths to `failures`.
  void BranchOnInstance(Node* object, Node* class_id, double probability, Paths& failures);

  template <typename Function>
  Node* CallLeaf(Function* function, Type type, std::span<Node* const> arguments, Aliases writes = kNoMemory) {
    return Emit(NewNativeCall(Op::kLeafCall, reinterpret_cast<int64_t>(function), type, arguments, writes));
  }
  template <typename Function>
  Node* CallLeaf(Function* function, Type type, std::initializer_list<Node*> arguments, Aliases writes = kNoMemory) {
    return CallLeaf(function, type, std::span(arguments.begin(), arguments.size()), writes);
  }
  // Calls the target as it is.
  void Call(const Invocation& invocation) { Call(invocation, graph.Pointer(invocation.target)); }
  // Ends the current path as one of the invocation's results. `result` is null or of no type for a void method.
  void Finish(const Invocation& invocation, Node* result);
  FrameState* state() const { return scope_->before; }

  Graph& graph;
  HeapView& heap;

 private:
  // The method that is being compiled, or one that is inlined.
  struct Scope {
    Method& method;
    MethodRecord& record = MethodRecord::Of(method);
    const BytecodeAnalysis& analysis = BytecodeAnalysis::Of(method);
    Scope* caller = nullptr;
    FrameState* caller_state = nullptr;
    Path caller_frame = {};
    Paths* returns = nullptr;
    double frequency = 1;
    int depth = 0;  // Without the methods that must be inlined.
    BytecodeBlock* block = nullptr;
    int bci = 0;
    FrameState* before = nullptr;  // At the start of the current instruction, if that can deoptimise.
  };

  struct SwitchRange {
    int32_t low;
    int32_t high;
    int target;
    double count;
  };

  // control.cc
  void Refuse(const char* reason);
  void EnterByCall();
  void EnterAtLoop();
  void EnterMethod(std::span<Node* const> arguments);
  void Parse(int entry_bci);
  void ContinueAt(Paths& paths, int bci);
  void ContinueAfter(Paths& paths, const Instruction& instruction);
  void MergeSlots(Paths& paths, Block* merged, Vector<Node*> Path::* slots);
  void BeginLoop(BytecodeBlock& header);
  void EndLoop(BytecodeBlock& header);
  void Jump(int bci);
  bool IsPruned(int target, uint64_t count, uint64_t total) const;
  void VisitBranch(const Instruction& instruction, Test test);
  void VisitSwitch(const Instruction& instruction);
  void DispatchSwitch(Node* key, Vector<SwitchRange> ranges, double total);
  void DispatchByTable(Node* key, std::span<const SwitchRange> ranges, double total);
  void VisitReturn(const Instruction& instruction);
  Block* NewSuccessor(Block* from, double probability);
  void End(Op op, std::initializer_list<Node*> inputs = {});
  FrameState* StateAt(int bci, Resume resume = Resume::kExecute);
  void Guard(const Test& test, TrapReason reason, FrameState* state);
  void Deoptimize(TrapReason reason, FrameState* state);
  bool MaySpeculateAt(int bci, TrapReason reason) const;
  void MaybeDeoptimizeForStress();

  // instructions.cc
  void Visit(const Instruction& instruction);
  bool VisitSimple(const Instruction& instruction);
  void VisitArithmetic(Opcode opcode);
  void VisitDivision(Opcode opcode);
  void VisitStackOperation(Opcode opcode);
  void VisitConditional(const Instruction& instruction);
  void VisitConstant(const Instruction& instruction);
  void Push(Node* value);
  Node* Pop();
  void SetLocal(int index, Node* value);

  // objects.cc
  void VisitField(const Instruction& instruction);
  void VisitArrayLoad(Kind kind);
  void VisitArrayStore(Kind kind);
  void CheckIndex(Node* array, Node* index);
  void CheckStore(Node* array, Node* value);
  void VisitNew();
  Node* Reallocate(Node* object);
  void VisitNewArray(const Instruction& instruction);
  void VisitNewArrays(const Instruction& instruction);
  void VisitTypeTest(const Instruction& instruction);
  void SpeculateOnOperand(Node* object, const profile::Types& seen);
  void EnterMonitor(Node* object, Resume resume);
  void ExitMonitor();
  void VisitMonitorExit();
  void CheckInitialized(Klass& klass);
  // Null, and the path ends, if the interpreter has never run the current instruction.
  template <typename T>
  T* Linked(T* link) {
    if (link == nullptr) Deoptimize(TrapReason::kUnreached);
    return link;
  }

  // calls.cc
  void VisitInvoke(const Instruction& instruction);
  void InvokeVirtual(const Invocation& invocation, Klass* checked_class, const profile::Types& seen);
  Method* FindOnlyTarget(Method& declared, Node* receiver, Klass* checked_class);
  void InvokeByProfile(const Invocation& invocation, Klass* checked_class, const profile::Types& seen);
  void CheckReceiver(Node* receiver, Klass* checked_class);
  void InvokeLinker(const Invocation& invocation);
  void InvokeMember(const Invocation& invocation, Linker linker);
  void InvokeDirect(const Invocation& invocation);
  const char* ReasonNotToInline(const Invocation& invocation) const;
  void Inline(const Invocation& invocation);
  void Call(const Invocation& invocation, Node* method);

  // exceptions.cc
  Node* NewNativeCall(Op op, int64_t function, Type type, std::span<Node* const> arguments, Aliases writes);
  template <typename Function>
  Node* NewRuntimeCall(Function* function, Type type, std::initializer_list<Node*> arguments) {
    return NewNativeCall(Op::kRuntimeCall, reinterpret_cast<int64_t>(function), type, arguments, kAllMemory);
  }
  Node* EmitThrowingCall(Node* call, FrameState* state, bool always_throws = false);
  // Makes the call that `thrower` returns if the test fails.
  void Check(const Test& test, TrapReason reason, FunctionRef<Node*()> thrower);
  void CheckNotNull(Node* reference);
  bool NeedsLanding() const;
  void Throw(Node* exception);
  void TryHandlers(Node* exception);

  const EntryPoint& entry_;
  Scope* scope_ = nullptr;
  Vector<Node*> slots_;
  Vector<Node*> monitors_;
  bool is_threading_ = false;  // The current instruction is being run for one of several paths that reach it.
  const char* refusal_ = nullptr;
};

}  // namespace heddle::compiler
