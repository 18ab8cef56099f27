// Unsafe's loads, stores, atomic updates and fences. The library writes all but the plain and the volatile ones in
// Java, as stronger or slower operations, so those are replaced too.
#include <cstdint>

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/builtins.h"

namespace heddle {
namespace {

using enum AccessMode;

template <typename T, AccessMode mode>
T Get(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset) {
  const T value = heap::Load<T>(self, holder, offset, mode);
  // It may be a Reference's referent.
  if constexpr (std::is_same_v<T, Ref>) {
    if (offset == known_offsets.reference_referent) heap::KeepAlive(self, value);
  }
  return value;
}

template <typename T, AccessMode mode>
void Put(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, T value) {
  heap::Store<T>(self, holder, offset, value, mode);
}

template <typename T, AccessMode mode>
T CompareAndExchange(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, T expected, T value) {
  return heap::CompareExchange<T>(self, holder, offset, expected, value, mode);
}

template <typename T, AccessMode mode>
bool CompareAndSet(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, T expected, T value) {
  return heap::CompareExchange<T>(self, holder, offset, expected, value, mode) == expected;
}

template <typename T, AccessMode mode>
T GetAndSet(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, T value) {
  return heap::Exchange<T>(self, holder, offset, value, mode);
}

template <typename T, AccessMode mode>
T GetAndAdd(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, T delta) {
  return heap::FetchAdd<T>(self, holder, offset, delta, mode);
}

template <FenceKind kind>
void Fence(Thread& self) {
  heap::Fence(self, kind);
}

// The descriptors tell these from the overloads that take an address or a byte order.
#define HEDDLE_PLAIN(T, name, type)                               \
  Bind<Get<T, kPlain>>("get" name, "(Ljava/lang/Object;J)" type), \
      Bind<Put<T, kPlain>>("put" name, "(Ljava/lang/Object;J" type ")V")

#define HEDDLE_ACCESSES(T, name, type)                                                                                 \
  HEDDLE_PLAIN(T, name, type), Bind<Get<T, kOpaque>>("get" name "Opaque"), Bind<Put<T, kOpaque>>("put" name "Opaque"), \
      Bind<Get<T, kAcquire>>("get" name "Acquire"), Bind<Put<T, kRelease>>("put" name "Release"),                      \
      Bind<Get<T, kVolatile>>("get" name "Volatile"), Bind<Put<T, kVolatile>>("put" name "Volatile")

#define HEDDLE_UPDATE(Function, T, name)                                           \
  Bind<Function<T, kVolatile>>(name), Bind<Function<T, kAcquire>>(name "Acquire"), \
      Bind<Function<T, kRelease>>(name "Release")

#define HEDDLE_EXCHANGES(T, name)                                       \
  Bind<CompareAndSet<T, kVolatile>>("compareAndSet" name),              \
      Bind<CompareAndSet<T, kPlain>>("weakCompareAndSet" name "Plain"), \
      HEDDLE_UPDATE(CompareAndSet, T, "weakCompareAndSet" name),        \
      HEDDLE_UPDATE(CompareAndExchange, T, "compareAndExchange" name), HEDDLE_UPDATE(GetAndSet, T, "getAndSet" name)

const BuiltinTable kUnsafe("jdk/internal/misc/Unsafe", {HEDDLE_ACCESSES(bool, "Boolean", "Z"),
                                                        HEDDLE_ACCESSES(int8_t, "Byte", "B"),
                                                        HEDDLE_ACCESSES(uint16_t, "Char", "C"),
                                                        HEDDLE_ACCESSES(int16_t, "Short", "S"),
                                                        HEDDLE_ACCESSES(int32_t, "Int", "I"),
                                                        HEDDLE_ACCESSES(int64_t, "Long", "J"),
                                                        HEDDLE_ACCESSES(float, "Float", "F"),
                                                        HEDDLE_ACCESSES(double, "Double", "D"),
                                                        HEDDLE_ACCESSES(Ref, "Reference", "Ljava/lang/Object;"),
                                                        HEDDLE_PLAIN(uint16_t, "CharUnaligned", "C"),
                                                        HEDDLE_PLAIN(int16_t, "ShortUnaligned", "S"),
                                                        HEDDLE_PLAIN(int32_t, "IntUnaligned", "I"),
                                                        HEDDLE_PLAIN(int64_t, "LongUnaligned", "J"),
                                                        HEDDLE_EXCHANGES(int32_t, "Int"),
                                                        HEDDLE_EXCHANGES(int64_t, "Long"),
                                                        HEDDLE_EXCHANGES(Ref, "Reference"),
                                                        HEDDLE_UPDATE(GetAndAdd, int32_t, "getAndAddInt"),
                                                        HEDDLE_UPDATE(GetAndAdd, int64_t, "getAndAddLong"),
                                                        Bind<Fence<FenceKind::kLoadLoad>>("loadLoadFence"),
                                                        Bind<Fence<FenceKind::kStoreStore>>("storeStoreFence"),
                                                        Bind<Fence<FenceKind::kAcquire>>("loadFence"),
                                                        Bind<Fence<FenceKind::kRelease>>("storeFence"),
                                                        Bind<Fence<FenceKind::kFull>>("fullFence")});

#undef HEDDLE_EXCHANGES
#undef HEDDLE_UPDATE
#undef HEDDLE_ACCESSES
#undef HEDDLE_PLAIN

}  // namespace
}  // namespace heddle
