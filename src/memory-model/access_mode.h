// What each access mode and fence orders. The runtime's accesses and the compiler's passes both read this table.
#pragma once

#include <cstdint>

namespace heddle {

// For an atomic update, kAcquire and kRelease order only its read or only its write.
enum class AccessMode : uint8_t { kPlain, kOpaque, kAcquire, kRelease, kVolatile };

enum class FenceKind : uint8_t { kLoadLoad, kStoreStore, kAcquire, kRelease, kFull };

struct Ordering {
  bool observable = false;  // The access is really made, in program order for its location: never merged or hoisted.
  bool acquires = false;    // No later access moves above it.
  bool releases = false;    // No earlier access moves below it.
  bool sequential = false;  // It is part of the synchronisation order: a store stays above later loads.
};

constexpr Ordering LoadOrdering(AccessMode mode) {
  return {.observable = mode != AccessMode::kPlain,
          .acquires = mode == AccessMode::kAcquire || mode == AccessMode::kVolatile,
          .sequential = mode == AccessMode::kVolatile};
}

constexpr Ordering StoreOrdering(AccessMode mode) {
  return {.observable = mode != AccessMode::kPlain,
          .releases = mode == AccessMode::kRelease || mode == AccessMode::kVolatile,
          .sequential = mode == AccessMode::kVolatile};
}

constexpr Ordering UpdateOrdering(AccessMode mode) {
  return {.observable = true,
          .acquires = LoadOrdering(mode).acquires,
          .releases = StoreOrdering(mode).releases,
          .sequential = mode == AccessMode::kVolatile};
}

constexpr Ordering FenceOrdering(FenceKind kind) {
  return {.observable = true,
          .acquires = kind == FenceKind::kLoadLoad || kind == FenceKind::kAcquire || kind == FenceKind::kFull,
          .releases = kind == FenceKind::kStoreStore || kind == FenceKind::kRelease || kind == FenceKind::kFull,
          .sequential = kind == FenceKind::kFull};
}

// The end of a constructor that wrote a final field.
inline constexpr FenceKind kFinalFieldFreeze = FenceKind::kStoreStore;

}  // namespace heddle
