#include "src/threads/monitor_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "src/base/check.h"
#include "src/base/flags.h"
#include "src/base/memory.h"
#include "src/object/roots.h"

namespace heddle {
namespace {

// Address space only: a page is backed when its first monitor is used.
constexpr uint32_t kCapacity = 1U << 23;
constexpr size_t kFewestForDeflation = 1U << 16;

constinit std::atomic<bool> deflation_due = false;

class MonitorSlots final : public RootProvider {
 public:
  bool Inflate(Ref object, LockWord word) {
    MutexLock lock(mutex_);
    if (free_.empty()) {
      if (touched_ == kCapacity) Fatal("more than {} monitors are held or waited on", kCapacity);
      free_.push_back(touched_++);
    }
    const uint32_t index = free_.back();
    ::new (&monitor_table[index]) FatMonitor(object, word.owner(), word.holds());
    if (!LockWord::Fat(index).TryReplace(object, word)) return false;
    free_.pop_back();
    in_use_.push_back(index);
    if (in_use_.size() >= deflation_threshold_) deflation_due.store(true, std::memory_order_relaxed);
    return true;
  }

  // Visits every monitor, and frees those for which `is_done` returns true.
  void Sweep(FunctionRef<bool(FatMonitor&)> is_done) {
    MutexLock lock(mutex_);
    size_t kept = 0;
    for (const uint32_t index : in_use_) {
      if (is_done(monitor_table[index])) {
        free_.push_back(index);
      } else {
        in_use_[kept++] = index;
      }
    }
    in_use_.resize(kept);
  }

  void ResetThreshold() {
    MutexLock lock(mutex_);
    const size_t headroom = (kCapacity - in_use_.size()) / 2;
    deflation_threshold_ = in_use_.size() + std::min(std::max(in_use_.size(), kFewestForDeflation), headroom);
    deflation_due.store(false, std::memory_order_relaxed);
  }

  // A thread that waits on a monitor or for it keeps the object alive, so nobody is left in a dead one.
  void VisitWeakRoots(RootVisitor visitor) override {
    Sweep([&](FatMonitor& monitor) {
      visitor(monitor.object());
      return !monitor.object().get();
    });
  }

 private:
  Mutex mutex_;
  std::vector<uint32_t> in_use_ HEDDLE_GUARDED_BY(mutex_);
  std::vector<uint32_t> free_ HEDDLE_GUARDED_BY(mutex_);
  uint32_t touched_ HEDDLE_GUARDED_BY(mutex_) = 0;
  size_t deflation_threshold_ HEDDLE_GUARDED_BY(mutex_) = kFewestForDeflation;
};

MonitorSlots& Slots() {
  static Immortal<MonitorSlots> slots;
  return *slots;
}

}  // namespace

bool TryInflate(Ref object, LockWord word) { return Slots().Inflate(object, word); }

void DeflateIdleMonitors() {
  // An object that has been contended or waited on is no candidate for bias.
  const LockWord deflated = LockWord::Unlocked(flags::StressLocks ? 0 : LockWord::kNeverBias);
  Slots().Sweep([&](FatMonitor& monitor) {
    if (!monitor.IsIdle()) return false;
    deflated.StoreIn(monitor.object().get());
    return true;
  });
  Slots().ResetThreshold();
}

bool IsDeflationDue() { return deflation_due.load(std::memory_order_relaxed); }

void InitializeMonitorTable() {
  constexpr size_t kBytes = size_t{kCapacity} * sizeof(FatMonitor);
  void* table = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (table == MAP_FAILED) Fatal("cannot reserve {} MiB of address space for monitors", kBytes / kMiB);
  monitor_table = static_cast<FatMonitor*>(table);
  AddRootProvider(Slots());
}

}  // namespace heddle
