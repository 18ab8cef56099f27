// What a compilation reads from the heap and from the class hierarchy, and what it thereby comes to depend on.
#pragma once

#include <cstdint>

#include "src/compiler/code/dependency.h"
#include "src/compiler/ir/graph.h"
#include "src/interpreter/profile.h"
#include "src/threads/thread.h"

namespace heddle::compiler {

// The thread is safe, and has a HandleScope open for the whole compilation. It runs only inside these functions.
class HeapView {
 public:
  HeapView(Thread& self, Graph& graph) : self_(self), graph_(graph) {}

  Node* Constant(Handle root);
  Node* MirrorOf(const Klass& klass) { return Constant(klass.mirror_root); }
  // What a constant object holds now.
  Node* Read(const Node* holder, uint32_t offset, Kind kind);
  // The primitive in a box.
  Node* Unboxed(const Node* box);
  // The value of a load from a constant object, if it can never change; otherwise null.
  Node* FoldLoad(const Node& load);

  // These return whether the hierarchy allows the assumption, and record it if so.
  bool AssumeNotOverridden(Method& method);
  // Returns that subtype, or null.
  Klass* AssumeOneConcreteSubtype(Klass& klass);

  // The profile and the hierarchy keep no class loaded, so what is read from them is kept here.
  profile::Types TypesAt(const Method& method, int bci);
  // The owners of those classes that can unload.
  const Vector<Handle>& kept_classes() const { return kept_classes_; }

  const Vector<Dependency>& dependencies() const { return dependencies_; }

 private:
  void KeepLoaded(const Klass& klass);
  Node* Intern(Ref object);
  Node* FoldField(const Node* holder, const Field& field);

  Thread& self_;
  Graph& graph_;
  Vector<Node*> objects_;
  Vector<Handle> kept_classes_;
  Vector<Dependency> dependencies_;
};

// Whether the field keeps the value that its constructor or class initialiser gave it.
bool IsImmutable(const Field& field);

// The field of `klass`, or with `is_static` of its mirror, that lies at `offset`; null if there is none.
const Field* FieldAtOffset(const Klass& klass, int64_t offset, bool is_static);

// What a descriptor in `context` says about a reference. It loads no class.
RefType DeclaredType(const Klass& context, std::string_view descriptor);

}  // namespace heddle::compiler
