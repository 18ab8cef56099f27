// References that live outside the heap, and how the collector finds them.
#pragma once

#include <vector>

#include "src/base/function_ref.h"
#include "src/base/mutex.h"
#include "src/object/ref.h"

namespace heddle {

// Updates a root whose object has moved. It may be given a null root, and the same root twice. For a weak root whose
// object has died it stores null.
using RootVisitor = FunctionRef<void(RefSlot&)>;

// Roots with stable addresses. Thread-safe; reaches no safepoint.
class RootTable {
 public:
  constexpr RootTable() = default;
  ~RootTable();
  RootTable(const RootTable&) = delete;
  RootTable& operator=(const RootTable&) = delete;

  Handle Add(Ref value);
  void Remove(Handle root);
  bool Contains(Handle root);
  void Visit(RootVisitor visitor);

 private:
  struct Chunk;

  Mutex mutex_;
  Chunk* newest_ HEDDLE_GUARDED_BY(mutex_) = nullptr;
  std::vector<RefSlot*> free_ HEDDLE_GUARDED_BY(mutex_);
};

RootTable& GlobalRoots();
RootTable& WeakGlobalRoots();

// A part of the VM that keeps roots in structures of its own. Called while the world is stopped.
class RootProvider {
 public:
  virtual void VisitStrongRoots(RootVisitor /*visitor*/) {}
  // Called after tracing, finalization included.
  virtual void VisitWeakRoots(RootVisitor /*visitor*/) {}

 protected:
  ~RootProvider() = default;
};

// `provider` must live for good.
void AddRootProvider(RootProvider& provider);

// All roots but those of threads: the two global tables and the providers.
void VisitStrongVmRoots(RootVisitor visitor);
void VisitWeakVmRoots(RootVisitor visitor);

}  // namespace heddle
