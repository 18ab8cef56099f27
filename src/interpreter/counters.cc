#include "src/interpreter/counters.h"

#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/object/class_group.h"
#include "src/object/class_space.h"

namespace heddle::interpreter {

// A profile keeps no class alive, so the rows that name one which can unload are listed, and cleared when it does.
class TypeCounters::WeakRows final : public UnloadListener {
 public:
  WeakRows() { AddUnloadListener(*this); }

  void Add(TypeCounters& counters, Row& row) {
    MutexLock lock(mutex_);
    entries_.push_back({&counters.home_, &row});
  }

  void OnGroupsDied() override {
    MutexLock lock(mutex_);
    std::erase_if(entries_, [](const Entry& entry) {
      if (entry.home->is_dead()) return true;
      const uint32_t id = entry.row->id.load(std::memory_order_relaxed);
      if (id != 0 && !KlassWithId(id).group->is_dead()) return false;
      entry.row->id.store(0, std::memory_order_relaxed);
      entry.row->count.Reset();
      return true;
    });
  }

 private:
  struct Entry {
    const ClassGroup* home;
    Row* row;
  };

  Mutex mutex_;
  std::vector<Entry> entries_ HEDDLE_GUARDED_BY(mutex_);
};

uint32_t TypeCounters::Claim(Row& row, const Klass& klass) {
  if (uint32_t taken = 0; !row.id.compare_exchange_strong(taken, klass.id())) return taken;
  if (klass.group != &home_ && klass.group->can_unload()) {
    static Immortal<WeakRows> weak_rows;
    weak_rows->Add(*this, row);
  }
  return klass.id();
}

}  // namespace heddle::interpreter
