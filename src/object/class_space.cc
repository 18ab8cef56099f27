#include "src/object/class_space.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "src/base/check.h"
#include "src/base/os.h"
#include "src/object/address_space.h"

namespace heddle {
namespace {

constinit std::atomic<size_t> used_bytes = 0;
constinit std::atomic<uint32_t> secondary_count = 0;
constexpr InterfaceCall kEndOfChain;

}  // namespace

Klass* NewKlass(size_t vtable_size) {
  static const bool mapped = os::MapAt(kClassSpaceStart, kClassSpaceBytes);
  if (!mapped) Fatal("cannot map class space at {:#x}", kClassSpaceStart);
  const size_t bytes = AlignUp(sizeof(Klass) + (vtable_size * sizeof(Method*)), kKlassAlignment);
  const size_t offset = used_bytes.fetch_add(bytes, std::memory_order_relaxed);
  if (offset + bytes > kClassSpaceBytes) return nullptr;
  auto* klass = ::new (reinterpret_cast<void*>(kClassSpaceStart + offset)) Klass;
  klass->vtable_size = static_cast<uint32_t>(vtable_size);
  for (auto& chain : klass->interface_calls) chain.store(&kEndOfChain, std::memory_order_relaxed);
  return klass;
}

size_t ClassSpaceUsedBytes() { return std::min(used_bytes.load(std::memory_order_relaxed), kClassSpaceBytes); }

void SetSupertypes(Klass& klass, const Klass* parent, bool is_secondary, std::span<const uint32_t> secondary_ids,
                   Arena& arena) {
  std::vector<uint32_t> ids;
  const auto add = [&](uint32_t id) {
    if (std::ranges::contains(ids, id)) return;
    ids.push_back(id);
    klass.secondary_filter |= KlassWithId(id).secondary_bit;
  };

  if (parent != nullptr) std::ranges::copy(parent->display, klass.display);
  const int depth = parent == nullptr ? 0 : parent->display_index + 1;
  if (is_secondary || depth >= Klass::kDisplaySize) {
    klass.secondary_bit = uint64_t{1} << (secondary_count.fetch_add(1, std::memory_order_relaxed) % 64);
    add(klass.id());
  } else {
    klass.display_index = static_cast<uint8_t>(depth);
    klass.display[depth] = klass.id();
  }
  for (const uint32_t id : secondary_ids) add(id);
  if (parent != nullptr) {
    for (const uint32_t* id = parent->secondary_ids; *id != 0; ++id) add(*id);
  }
  ids.push_back(0);
  klass.secondary_ids = arena.Copy(ids).data();
}

}  // namespace heddle
