// Appends nodes to a block, folding each on the way: constants, algebra, value numbering, tests that the path has
// decided already, and loads whose value is known. The graph builder emits through it, and so does the pass that
// simplifies a finished graph. Blocks must be filled in reverse postorder, each with its dominator set.
#pragma once

#include <initializer_list>
#include <optional>

#include "src/compiler/ir/facts.h"
#include "src/compiler/ir/graph.h"
#include "src/compiler/ir/heap_view.h"

namespace heddle::compiler {

class Emitter {
 public:
  // Without `heap` no load from a constant object is folded.
  Emitter(Graph& graph, HeapView* heap) : graph_(graph), heap_(heap), values_(kValueBuckets) {}

  // Returns `node`, now at the end of the block, or what stands for it. A guard that cannot pass ends the block.
  Node* Emit(Node* node);
  Node* Emit(Op op, Type type, std::initializer_list<Node*> inputs) { return Emit(graph_.NewNode(op, type, inputs)); }
  Node* Binary(Op op, Node* left, Node* right) { return Emit(op, left->type, {left, right}); }
  // With a constant of the left operand's type, or a shift count.
  Node* Binary(Op op, Node* left, int64_t right);
  Node* Convert(Type type, Node* value) { return Emit(Op::kConvert, type, {value}); }
  // An int as a variable of `kind` would hold it. Other values pass through.
  Node* Narrow(Kind kind, Node* value);
  Node* ClassOf(Node* object) { return Emit(Op::kClassOf, Type::kInt, {object}); }
  Node* Length(Node* array) { return Emit(Op::kLength, Type::kInt, {array}); }
  Node* Select(const Test& test, Node* if_true, Node* if_false);
  // Appends without folding.
  void Append(Node* node);

  // Puts `test` into its canonical form, and gives its outcome here if that is certain.
  std::optional<bool> Decide(Test& test);
  RefType TypeOf(const Node* reference) const { return block == nullptr ? RefType() : facts.TypeOf(reference, block); }
  Range RangeOf(const Node* value) const {
    return block == nullptr ? Range::Of(value->type) : facts.RangeOf(value, block);
  }
  // The type of a phi's inputs, each at the end of its predecessor.
  RefType MergedType(const Node& phi) const;

  Block* block = nullptr;  // Null in code that cannot be reached, where nothing is appended.
  MemoryFacts memory;
  Facts facts;
  bool is_last_pass = false;  // Allows the rewrites that would hide something from a later pass.

 private:
  static constexpr size_t kValueBuckets = 1024;

  struct NumberedValue {
    Node* node;
    NumberedValue* next;
  };

  Node* EmitPure(Node* node);
  Node* EmitGuard(Node* guard);
  bool StrengthenSubtypeGuard(const Test& test);
  Node* EmitLoad(Node* load);
  Node* EmitStore(Node* store);
  void FoldAddress(Node& access);
  Node* FoldMetadataLoad(const Node& load);
  void Canonicalize(Test& test);
  bool Unwrap(Test& test);

  // These are in algebra.cc. They return null if they find nothing simpler.
  Node* Simplify(Node& node);
  Node* SimplifyInteger(Node& node);
  Node* SimplifyWithConstant(Node& node, int64_t constant);
  Node* SimplifyRotation(const Node& node);
  Node* SimplifyFloating(const Node& node);
  Node* SimplifyConversion(const Node& node);
  Node* SimplifySelect(Node& node);
  Node* SimplifyExact(const Node& node);
  Node* DivideByConstant(Node* dividend, int64_t divisor);

  Graph& graph_;
  HeapView* heap_;
  Vector<NumberedValue*> values_;
};

// The result of a pure operation whose inputs are all constants; null if it is not computed ahead of time.
Node* FoldConstants(Graph& graph, const Node& node);

// The class id that `mirror` was loaded from, if it is the result of getClass; otherwise null.
Node* ClassIdOfMirror(const Node* mirror);

}  // namespace heddle::compiler
