#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/check.h"
#include "src/object/address_space.h"

namespace heddle {

#ifdef HEDDLE_CHECKED
uint32_t CurrentRefEpoch();
// Call wherever the collector could run. Every Ref that this thread holds traps from then on.
void InvalidateRefs();
#else
inline void InvalidateRefs() {}
#endif

// A raw reference to a Java object, valid until the thread's next safepoint. Keep it in a Handle across anything that
// allocates, blocks, throws, loads a class or calls Java.
class Ref {
 public:
  constexpr Ref() = default;
  static Ref FromBits(uint32_t bits) { return Ref(bits); }
  static Ref FromAddress(uintptr_t address) { return Ref(static_cast<uint32_t>(address >> kRefShift)); }

  uint32_t bits() const {
#ifdef HEDDLE_CHECKED
    if (bits_ != 0 && epoch_ != CurrentRefEpoch()) Fatal("a raw reference was used after a possible collection");
#endif
    return bits_;
  }
  uintptr_t address() const { return uintptr_t{bits()} << kRefShift; }
  // For the collector and the heap's door. Java fields are read and written through src/gc/access.h.
  template <typename T = std::byte>
  T* At(size_t offset) const {
    return reinterpret_cast<T*>(address() + offset);
  }

  explicit operator bool() const { return bits_ != 0; }
  bool operator==(const Ref& other) const { return bits() == other.bits(); }

 private:
  explicit Ref(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = 0;
#ifdef HEDDLE_CHECKED
  uint32_t epoch_ = bits_ == 0 ? 0 : CurrentRefEpoch();
#endif
};

// A reference as it lies in memory. One outside the heap is a root, which something must show to the collector.
class RefSlot {
 public:
  // Acquire and release, so that whoever sees a reference also sees the object's header and final fields.
  Ref get() const { return Ref::FromBits(__atomic_load_n(&bits_, __ATOMIC_ACQUIRE)); }
  void set(Ref value) { __atomic_store_n(&bits_, value.bits(), __ATOMIC_RELEASE); }

 private:
  uint32_t bits_ = 0;
};

// A reference that survives collections: the address of a root. JNI's jobject is the same address.
class Handle {
 public:
  constexpr Handle() = default;
  explicit Handle(RefSlot* slot) : slot_(slot) {}

  Ref get() const { return slot_ == nullptr ? Ref() : slot_->get(); }
  Ref operator*() const { return get(); }
  void set(Ref value) const { slot_->set(value); }
  explicit operator bool() const { return static_cast<bool>(get()); }
  RefSlot* slot() const { return slot_; }

 private:
  RefSlot* slot_ = nullptr;
};

}  // namespace heddle
