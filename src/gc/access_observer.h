// The hook on the door to the heap. It is chosen at start-up, and costs one predictable branch when off.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/classfile/descriptor.h"
#include "src/memory-model/access_mode.h"
#include "src/object/ref.h"
#include "src/object/slot.h"

namespace heddle {

class Thread;

namespace heap {

enum class Operation : uint8_t { kLoad, kStore, kCompareExchange, kExchange, kFetchAdd };

// One access to one field or element. A bulk copy is observed as a load and a store for each element.
struct Access {
  Operation operation;
  Kind kind;
  AccessMode mode;
  Ref holder;  // Null if the offset is an absolute address.
  size_t offset;
  Slot operand = 0;   // What is stored or added.
  Slot expected = 0;  // For kCompareExchange.
};

// No object may move during these calls, although other threads may run.
class AccessObserver {
 public:
  virtual void BeforeAccess(Thread& self, const Access& access) = 0;
  // `found` is what the access read, or 0 for a store. The program sees the result in its place.
  virtual Slot AfterAccess(Thread& self, const Access& access, Slot found) = 0;
  virtual void OnFence(Thread& self, FenceKind kind) = 0;

 protected:
  ~AccessObserver() = default;
};

inline constinit AccessObserver* access_observer = nullptr;

}  // namespace heap
}  // namespace heddle
