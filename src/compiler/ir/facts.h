// What the tests on the way to a block have shown about values. A fact holds wherever its block dominates, so no
// table is copied at a branch or intersected at a merge. Within a block, facts must be added in the order of the code.
#pragma once

#include <cstdint>
#include <optional>

#include "src/compiler/ir/graph.h"

namespace heddle::compiler {

struct Range {
  static Range Of(Type type) { return type == Type::kLong ? Range{INT64_MIN, INT64_MAX} : Range{INT32_MIN, INT32_MAX}; }
  static Range Of(Kind kind);
  bool Within(const Range& other) const { return low >= other.low && high <= other.high; }
  bool Contains(int64_t value) const { return low <= value && value <= high; }

  int64_t low;
  int64_t high;
};

// Whether only the class itself is a subtype of it.
bool IsLeafClass(const Klass& klass);
// A value of a declared type, which may be null. The verifier does not vouch for interfaces, so they say nothing.
RefType DeclaredType(Klass* klass);
// A value that has one type or the other.
RefType Either(const RefType& a, const RefType& b);

class Facts {
 public:
  void Assume(const Test& test, Block* block);
  void Refine(Node* reference, const RefType& type, Block* block);

  std::optional<bool> Decide(const Test& test, const Block* block) const;
  RefType TypeOf(const Node* reference, const Block* block) const;
  Range RangeOf(const Node* integer, const Block* block) const { return RangeOf(integer, block, kRangeDepth); }

 private:
  static constexpr int kRangeDepth = 3;

  // Either `condition` holds between the value and `other`, or `other` is null and the value has `type`.
  struct Fact {
    Block* block;
    Fact* next;
    Node* other;
    Condition condition;
    RefType type;
  };

  const Fact* FirstFact(const Node* node) const { return node->id < facts_.size() ? facts_[node->id] : nullptr; }
  void Add(const Node* node, const Fact& fact);
  Range RangeOf(const Node* node, const Block* block, int depth) const;
  Range RangeByOperation(const Node* node, const Block* block, int depth) const;
  unsigned RecordedOutcomes(const Node* left, const Node* right, const Block* block) const;
  unsigned IntegerOutcomes(const Node* left, const Node* right, const Block* block) const;
  unsigned ReferenceOutcomes(const Node* left, const Node* right, const Block* block) const;
  std::optional<bool> DecideTypeTest(const Test& test, const Block* block) const;

  Vector<Fact*> facts_;  // By node id.
};

// The values that memory is known to hold on one path.
class MemoryFacts {
 public:
  // The value that `access` would find, before it is narrowed to the access's kind; null if that is not known.
  Node* Find(const Node& access) const;
  void Record(const Node* access, Node* value);
  void Forget(Aliases aliases);
  // Forgets what `store` may overwrite.
  void ForgetOverwritten(const Node& store);
  void KeepCommon(const MemoryFacts& other);

 private:
  static constexpr size_t kCapacity = 48;

  struct Entry {
    bool operator==(const Entry&) const = default;

    const Node* access;
    Node* value;
  };

  Vector<Entry> entries_;
};

}  // namespace heddle::compiler
