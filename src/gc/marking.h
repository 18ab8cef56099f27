// Marks the live objects in the space's bitmap, with the world stopped or beside the mutators.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/gc/references.h"
#include "src/gc/root_set.h"
#include "src/gc/snapshot.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

class Marker;

class Marking {
 public:
  // The world is stopped for all but TraceConcurrently.
  Marking(Space& space, Snapshot::Scope scope, SoftPolicy soft_policy, Parallelism parallelism);
  ~Marking();

  Snapshot& snapshot() { return snapshot_; }

  // For a marking of everything.
  void Trace(RootSet& roots);

  // For a marking of the old objects. `young` are all the live objects outside the snapshot.
  void ShadeRoots(RootSet& roots, std::span<const uintptr_t> young);
  // Inside the gate. Returns when nothing is left to scan, though mutators may shade more.
  void TraceConcurrently(Gate& gate);

  // Scans what is left, settles References and weak roots, and unloads dead classes. Returns, for each region that was
  // there at the start, the bytes of the marked objects that start in it.
  std::vector<size_t> Finish(RootSet& roots);

 private:
  void ScanShaded(Parallelism parallelism);

  Space& space_;
  const Parallelism parallelism_;
  Snapshot snapshot_;
  std::vector<Marker> markers_;
};

}  // namespace heddle::gc
