// Objects as the collector sees them: bare addresses with a header, a size and runs of references.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "src/object/header.h"
#include "src/object/klass.h"
#include "src/object/well_known.h"

namespace heddle::gc {

// The bits of a reference. Unlike a Ref it stays valid in a checked build while objects move.
using RawRef = uint32_t;

constexpr uintptr_t AddressOf(RawRef ref) { return uintptr_t{ref} << kRefShift; }
constexpr RawRef RefTo(uintptr_t object) { return static_cast<RawRef>(object >> kRefShift); }

template <typename T>
T* FieldAt(uintptr_t object, size_t offset) {
  return reinterpret_cast<T*>(object + offset);
}

inline uintptr_t AddressOf(const RawRef* slot) { return reinterpret_cast<uintptr_t>(slot); }

// For a slot that a mutator or another worker may be using.
inline RawRef LoadSlot(const RawRef* slot) { return __atomic_load_n(slot, __ATOMIC_ACQUIRE); }
inline void StoreSlot(RawRef* slot, RawRef ref) { __atomic_store_n(slot, ref, __ATOMIC_RELEASE); }

// An object whose address has given its hash grows by this much when it moves.
inline constexpr size_t kHashBytes = kObjectAlignment;

// Both words of a header as one value. In a forwarded header the lock word holds the new reference. A filler, which
// covers dead space in an old region, has no class and holds its size in the lock word.
class Header {
 public:
  static Header Of(uintptr_t object) { return Header(__atomic_load_n(Word(object), __ATOMIC_ACQUIRE)); }
  static constexpr Header Filler(size_t bytes) { return Header(bytes); }

  void StoreIn(uintptr_t object) const { __atomic_store_n(Word(object), bits_, __ATOMIC_RELEASE); }
  // On failure `expected` becomes what was found.
  bool TryReplace(uintptr_t object, Header& expected) const {
    return __atomic_compare_exchange_n(Word(object), &expected.bits_, bits_, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  }

  uint32_t lock_word() const { return static_cast<uint32_t>(bits_); }
  uint32_t klass_id() const { return class_word() & ClassWord::Address::kMask; }
  const Klass& klass() const { return *reinterpret_cast<const Klass*>(uintptr_t{klass_id()}); }
  uint32_t age() const { return ClassWord::Age::Decode(class_word()); }
  HashState hash_state() const { return static_cast<HashState>(ClassWord::Hash::Decode(class_word())); }
  bool is_filler() const { return class_word() == 0; }
  bool is_forwarded() const { return (class_word() & ClassWord::Forwarded::kMask) != 0; }
  // A bit that each kind of collection uses in its own way, and leaves clear.
  bool is_flagged() const { return (class_word() & ClassWord::Spare::kMask) != 0; }
  RawRef forwardee() const { return lock_word(); }

  Header WithLockWord(uint32_t word) const { return Header((bits_ & ~uint64_t{UINT32_MAX}) | word); }
  Header WithAge(uint32_t age) const { return With<ClassWord::Age>(age); }
  Header WithHashState(HashState state) const { return With<ClassWord::Hash>(static_cast<uint32_t>(state)); }
  Header WithFlag(bool flag) const { return With<ClassWord::Spare>(flag ? 1 : 0); }
  Header ForwardedTo(RawRef ref) const { return With<ClassWord::Forwarded>(1).WithLockWord(ref); }
  Header NotForwarded() const { return With<ClassWord::Forwarded>(0); }

 private:
  static_assert(kLockWordOffset == 0 && kClassWordOffset == 4);

  constexpr explicit Header(uint64_t bits) : bits_(bits) {}
  static uint64_t* Word(uintptr_t object) { return FieldAt<uint64_t>(object, 0); }
  uint32_t class_word() const { return static_cast<uint32_t>(bits_ >> 32); }
  template <typename Field>
  Header With(uint32_t value) const {
    return Header((bits_ & ~(uint64_t{Field::kMask} << 32)) | (uint64_t{Field::Encode(value)} << 32));
  }

  uint64_t bits_;
};

inline size_t ArrayLength(uintptr_t array) { return *FieldAt<uint32_t>(array, kArrayLengthOffset); }
inline const Klass& MirroredKlass(uintptr_t mirror) { return **FieldAt<Klass*>(mirror, known_offsets.mirror_klass); }
inline RawRef* ReferentSlot(uintptr_t reference) {
  return FieldAt<RawRef>(reference, known_offsets.reference_referent);
}

// The size without an appended hash, and so the offset of one.
inline size_t BodyBytes(uintptr_t object, const Klass& klass) {
  if (klass.shape < Shape::kMirror) [[likely]]
    return klass.instance_bytes;
  if (klass.shape == Shape::kMirror) return MirroredKlass(object).mirror_bytes;
  const size_t first = FirstElementOffset(size_t{1} << klass.element_shift);
  return AlignUp(first + (ArrayLength(object) << klass.element_shift), kObjectAlignment);
}

// The room that an object or a filler takes where it lies.
inline size_t BytesInPlace(uintptr_t object, Header header) {
  if (header.is_filler()) return header.lock_word();
  return BodyBytes(object, header.klass()) + (header.hash_state() == HashState::kAppended ? kHashBytes : 0);
}

inline size_t BytesAfterMove(size_t body_bytes, Header header) {
  return body_bytes + (header.hash_state() == HashState::kUnhashed ? 0 : kHashBytes);
}

// Calls `visit(begin, end)` for each run of references. A Reference's referent is left out.
template <typename Visitor>
[[gnu::always_inline]] inline void ForEachStrongRun(uintptr_t object, const Klass& klass, Visitor visit) {
  const auto visit_run = [&](size_t offset, size_t count) __attribute__((always_inline)) {
    auto* begin = FieldAt<RawRef>(object, offset);
    visit(begin, begin + count);
  };
  for (const ReferenceRun& run : klass.reference_runs) visit_run(run.offset, run.count);
  if (klass.shape == Shape::kObjectArray) {
    visit_run(FirstElementOffset(sizeof(RawRef)), ArrayLength(object));
  } else if (klass.shape == Shape::kMirror) {
    const ReferenceRun statics = MirroredKlass(object).static_references;
    visit_run(statics.offset, statics.count);
  }
}

// The same for all references, the referent too, that lie between two addresses.
template <typename Visitor>
void ForEachRunBetween(uintptr_t object, const Klass& klass, uintptr_t low, uintptr_t high, Visitor visit) {
  const auto clip = [&](RawRef* begin, RawRef* end) {
    visit(std::max(begin, FieldAt<RawRef>(low, 0)), std::min(end, FieldAt<RawRef>(high, 0)));
  };
  ForEachStrongRun(object, klass, clip);
  if (klass.shape == Shape::kReference) clip(ReferentSlot(object), ReferentSlot(object) + 1);
}

}  // namespace heddle::gc
