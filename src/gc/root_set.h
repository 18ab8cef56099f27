#pragma once

#include <cstddef>

#include "src/object/class_roots.h"
#include "src/object/ref.h"
#include "src/object/roots.h"

namespace heddle::gc {

// All references from outside the heap, while the world is stopped. Those of classes are in class_roots.h.
class RootSet {
 public:
  // The strong roots come in parts, which share no root and may be visited by different threads at once.
  virtual size_t part_count() const = 0;
  virtual void VisitStrong(size_t part, RootVisitor visitor) = 0;
  // For a marking: what keeps the classes of running code loaded. The visitor must not change these roots.
  virtual void VisitClassesInUse(size_t /*part*/, RootVisitor /*visitor*/) {}
  virtual void VisitWeak(RootVisitor visitor) = 0;
  // The head of the list of References that wait to be enqueued. It is one of the strong roots.
  virtual RefSlot& pending_references() = 0;

  void VisitAll(RootVisitor visitor) {
    for (size_t part = 0; part < part_count(); ++part) VisitStrong(part, visitor);
    VisitClassRoots(visitor);
    VisitWeak(visitor);
  }

 protected:
  ~RootSet() = default;
};

}  // namespace heddle::gc
