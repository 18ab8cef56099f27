#include "src/runtime/strings.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/classfile/modified_utf8.h"
#include "src/gc/access.h"
#include "src/object/roots.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/exceptions.h"

namespace heddle {
namespace {

enum Coder : int8_t { kLatin1, kUtf16 };

// A string as Java stores it. Text that fits is always in Latin-1, so equal strings have equal contents.
struct Contents {
  bool operator==(const Contents&) const = default;
  uint32_t Hash() const { return static_cast<uint32_t>(std::hash<std::string_view>()(bytes)); }

  Coder coder;
  std::string_view bytes;
};

// Valid until the next safepoint. A string's bytes never change, so reading them needs neither order nor an observer.
Contents ContentsOf(Thread& self, Ref string) {
  const Ref value = heap::Load<Ref>(self, string, known_offsets.string_value);
  if (!value) return {kLatin1, {}};
  return {static_cast<Coder>(heap::Load<int8_t>(self, string, known_offsets.string_coder)),
          {value.At<char>(ElementOffset(Kind::kByte, 0)), static_cast<size_t>(LengthOf(value))}};
}

// Calls `use` with the contents that a string of this text has.
template <typename Use>
Ref WithContents(std::u16string_view text, Use use) {
  if (std::ranges::any_of(text, [](char16_t unit) { return unit > UINT8_MAX; })) {
    return use({kUtf16, {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t)}});
  }
  const std::string narrow(text.begin(), text.end());
  return use({kLatin1, narrow});
}

template <typename Use>
Ref WithContents(std::string_view text, Use use) {
  return IsPlainAscii(text) ? use({kLatin1, text}) : WithContents(DecodeModifiedUtf8(text), use);
}

// Needs java.lang.String to be loaded, but not initialised. `contents` lie outside the heap.
Ref MakeString(Thread& self, Contents contents) {
  const size_t length = contents.bytes.size();
  if (length > size_t{kLongestArray}) {
    ThrowOutOfMemory(self, "Requested array size exceeds VM limit");
    return {};
  }
  HandleScope scope(self);
  const Handle value = self.Keep(NewByteArray(self, {reinterpret_cast<const uint8_t*>(contents.bytes.data()), length}));
  if (!value) return {};
  const Ref string = NewInstance(self, *known_classes.string);
  if (!string) return {};
  heap::Store<int8_t>(self, string, known_offsets.string_coder, contents.coder);
  heap::Store<Ref>(self, string, known_offsets.string_value, *value);
  return string;
}

// One lock's share of the string table, with open addressing. Nothing under the lock reaches a safepoint, so the
// collector never finds it held. An entry whose string has died stays as a tombstone until the next rebuild.
class alignas(64) Shard {
 public:
  // The string with these contents. If there is none, `candidate`, which may be null, takes that place.
  Ref FindOrAdd(Thread& self, Contents contents, uint32_t hash, Ref candidate) {
    hash |= kUsed;
    MutexLock lock(mutex_);
    if (used_ >= entries_.size() / 4 * 3) Rebuild();
    Entry& entry = Probe(hash, [&](Ref string) { return string && ContentsOf(self, string) == contents; });
    if (entry.hash == 0 && candidate) Fill(entry, hash, candidate);
    heap::KeepAlive(self, entry.string.get());
    return entry.string.get();
  }

  void Visit(RootVisitor visitor) {
    MutexLock lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.string.get()) visitor(entry.string);
    }
  }

 private:
  static constexpr uint32_t kUsed = uint32_t{1} << 31;
  static constexpr size_t kSmallestCapacity = 256;

  struct Entry {
    uint32_t hash = 0;  // With kUsed; 0 if the entry is free.
    RefSlot string;
  };

  template <typename Predicate>
  Entry& Probe(uint32_t hash, Predicate matches) HEDDLE_REQUIRES(mutex_) {
    for (size_t i = hash;; ++i) {
      Entry& entry = entries_[i & (entries_.size() - 1)];
      if (entry.hash == 0 || (entry.hash == hash && matches(entry.string.get()))) return entry;
    }
  }

  void Fill(Entry& entry, uint32_t hash, Ref string) HEDDLE_REQUIRES(mutex_) {
    entry.hash = hash;
    entry.string.set(string);
    ++used_;
  }

  void Rebuild() HEDDLE_REQUIRES(mutex_) {
    const auto is_live = [](const Entry& entry) { return static_cast<bool>(entry.string.get()); };
    const size_t live = std::ranges::count_if(entries_, is_live);
    const std::vector<Entry> old =
        std::exchange(entries_, std::vector<Entry>(std::max(kSmallestCapacity, std::bit_ceil(2 * live))));
    used_ = 0;
    for (const Entry& entry : old) {
      if (is_live(entry)) Fill(Probe(entry.hash, [](Ref) { return false; }), entry.hash, entry.string.get());
    }
  }

  Mutex mutex_;
  std::vector<Entry> entries_ HEDDLE_GUARDED_BY(mutex_);
  size_t used_ HEDDLE_GUARDED_BY(mutex_) = 0;  // Tombstones included.
};

class StringTable final : public RootProvider {
 public:
  StringTable() { AddRootProvider(*this); }

  static StringTable& Get() {
    static Immortal<StringTable> table;
    return *table;
  }

  Ref FindOrAdd(Thread& self, Contents contents, uint32_t hash, Ref candidate) {
    return shards_[hash >> (32 - kShardBits)].FindOrAdd(self, contents, hash, candidate);
  }

  void VisitWeakRoots(RootVisitor visitor) override {
    for (Shard& shard : shards_) shard.Visit(visitor);
  }

 private:
  static constexpr int kShardBits = 4;

  Shard shards_[1 << kShardBits];
};

Ref Intern(Thread& self, Contents contents) {
  StringTable& table = StringTable::Get();
  const uint32_t hash = contents.Hash();
  if (const Ref known = table.FindOrAdd(self, contents, hash, {})) return known;
  const Ref made = MakeString(self, contents);
  return made ? table.FindOrAdd(self, contents, hash, made) : made;
}

std::u16string Widened(Contents contents) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(contents.bytes.data());
  if (contents.coder == kLatin1) return {bytes, bytes + contents.bytes.size()};
  return {reinterpret_cast<const char16_t*>(bytes), contents.bytes.size() / sizeof(char16_t)};
}

}  // namespace

Ref NewString(Thread& self, std::string_view text) {
  return WithContents(text, [&](Contents contents) { return MakeString(self, contents); });
}

Ref NewString(Thread& self, std::u16string_view text) {
  return WithContents(text, [&](Contents contents) { return MakeString(self, contents); });
}

std::string ToUtf8(Thread& self, Ref string) {
  const Contents contents = ContentsOf(self, string);
  if (contents.coder == kLatin1 && IsPlainAscii(contents.bytes)) return std::string(contents.bytes);
  return EncodeModifiedUtf8(Widened(contents));
}

std::u16string ToUtf16(Thread& self, Ref string) { return Widened(ContentsOf(self, string)); }

Ref InternString(Thread& self, Handle string) {
  const Contents contents = ContentsOf(self, *string);
  return StringTable::Get().FindOrAdd(self, contents, contents.Hash(), *string);
}

Ref InternString(Thread& self, std::string_view text) {
  return WithContents(text, [&](Contents contents) { return Intern(self, contents); });
}

}  // namespace heddle
