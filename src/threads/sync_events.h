// The one stream of synchronisation events. It is chosen at start-up, and costs one predictable branch when off.
#pragma once

#include <cstdint>

#include "src/object/ref.h"

namespace heddle {

class Thread;

enum class SyncEvent : uint8_t {
  kLock,
  kUnlock,
  kWait,
  kNotify,
  kPark,
  kUnpark,
  kStart,
  kEnd,
  kJoin,
  kInterrupt,
  kClassInitialized,
  kClassInitializationSeen,
  kFreeze,
};

class SyncObserver {
 public:
  // `subject` is the monitor, the Thread, the mirror or the frozen object. It must reach no safepoint.
  virtual void OnEvent(Thread& self, SyncEvent event, Ref subject) = 0;

 protected:
  ~SyncObserver() = default;
};

inline constinit SyncObserver* sync_observer = nullptr;

inline void EmitSyncEvent(Thread& self, SyncEvent event, Ref subject) {
  if (sync_observer != nullptr) [[unlikely]]
    sync_observer->OnEvent(self, event, subject);
}

}  // namespace heddle
