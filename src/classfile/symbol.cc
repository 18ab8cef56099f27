// Lookups take no lock. A slot is written once, with release, after its symbol is complete. A reader that misses,
// perhaps because it still probes a table that has been outgrown, looks again under the lock. Outgrown tables are kept
// for such readers; together they are smaller than the current one.
#include "src/classfile/symbol.h"

#include <atomic>
#include <cstring>
#include <span>

#include "src/base/arena.h"
#include "src/base/memory.h"
#include "src/base/mutex.h"

namespace heddle {

class SymbolTable {
 public:
  SymbolTable() : table_(NewTable(kFirstCapacity)) {}

  const Symbol* Intern(std::string_view text) {
    const auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(text));
    const Symbol* symbol = Probe(*table_.load(std::memory_order_acquire), text, hash).symbol;
    return symbol != nullptr ? symbol : Insert(text, hash);
  }

 private:
  // | high half of the hash : 16 | address : 48 |, so that a probe seldom touches another symbol. 0 if free.
  using Slot = std::atomic<uint64_t>;
  using Table = std::span<Slot>;
  struct Place {
    Slot* slot;
    const Symbol* symbol;
  };

  static constexpr int kAddressBits = 48;
  static constexpr size_t kFirstCapacity = 1 << 16;  // Start-up fits without growing.

  static uint64_t TagOf(uint32_t hash) { return hash >> 16; }
  static const Symbol* SymbolIn(uint64_t word) {
    return reinterpret_cast<const Symbol*>(word & ((uint64_t{1} << kAddressBits) - 1));
  }

  static Place Probe(Table table, std::string_view text, uint32_t hash) {
    for (size_t i = hash;; ++i) {
      Slot& slot = table[i & (table.size() - 1)];
      const uint64_t word = slot.load(std::memory_order_acquire);
      if (word == 0) return {&slot, nullptr};
      if (word >> kAddressBits == TagOf(hash) && SymbolIn(word)->view() == text) return {&slot, SymbolIn(word)};
    }
  }

  static Table* NewTable(size_t capacity) {
    return new Table(static_cast<Slot*>(AllocateNative(capacity * sizeof(Slot))), capacity);
  }

  const Symbol* Insert(std::string_view text, uint32_t hash) {
    MutexLock lock(mutex_);
    const Table table = *table_.load(std::memory_order_relaxed);
    const Place place = Probe(table, text, hash);
    if (place.symbol != nullptr) return place.symbol;
    auto* symbol = ::new (arena_.Allocate(sizeof(Symbol) + text.size() + 1)) Symbol(hash, text.size());
    text.copy(reinterpret_cast<char*>(symbol + 1), text.size());
    place.slot->store(TagOf(hash) << kAddressBits | reinterpret_cast<uintptr_t>(symbol), std::memory_order_release);
    if (++count_ > table.size() / 4 * 3) Grow(table);
    return symbol;
  }

  void Grow(Table old) HEDDLE_REQUIRES(mutex_) {
    Table* larger = NewTable(2 * old.size());
    for (const Slot& slot : old) {
      const uint64_t word = slot.load(std::memory_order_relaxed);
      if (word == 0) continue;
      Probe(*larger, SymbolIn(word)->view(), SymbolIn(word)->hash()).slot->store(word, std::memory_order_relaxed);
    }
    table_.store(larger, std::memory_order_release);
  }

  std::atomic<Table*> table_;
  Mutex mutex_;
  Arena arena_ HEDDLE_GUARDED_BY(mutex_);
  size_t count_ HEDDLE_GUARDED_BY(mutex_) = 0;
};

const Symbol* Symbol::Intern(std::string_view text) {
  static Immortal<SymbolTable> table;
  return table->Intern(text);
}

}  // namespace heddle
