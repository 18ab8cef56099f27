// One mapping for machine code and for the data that it reaches by 32-bit displacements. Nothing in it is freed.
//
//   | roots of object constants | directory of methods | return sites and other data | code |
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "src/compiler/code/compiled_code.h"
#include "src/object/roots.h"

namespace heddle::compiler {

// Only the compiler's thread allocates.
class CodeCache final : RootProvider {
 public:
  constexpr CodeCache() = default;

  void Map();
  // Whether any method would still fit.
  bool HasRoom() const;

  // Zeroed, and aligned to 8 bytes.
  void* AllocateData(size_t bytes);
  template <typename Range>
  auto CopyData(const Range& items) {
    using Item = Range::value_type;
    auto* copy = static_cast<Item*>(AllocateData(items.size() * sizeof(Item)));
    if (!items.empty()) std::memcpy(static_cast<void*>(copy), items.data(), items.size() * sizeof(Item));
    return std::span<Item>(copy, items.size());
  }
  // The thread is running.
  RefSlot* AddRoot(Ref object);
  RefSlot* roots() const { return roots_; }

  // Code is written here, and then committed.
  std::span<uint8_t> free_code() const { return {code_top_, code_end_}; }
  void CommitCode(size_t bytes);
  void Register(const CompiledCode& code);
  // Null if `pc` is in no compiled method. Any thread may ask, in a signal handler too.
  const CompiledCode* Find(uintptr_t pc) const;

 private:
  void VisitStrongRoots(RootVisitor visitor) override;

  RefSlot* roots_ = nullptr;
  size_t root_count_ = 0;
  const CompiledCode** directory_ = nullptr;  // In the order of addresses.
  std::atomic<size_t> method_count_ = 0;
  uint8_t* data_top_ = nullptr;
  uint8_t* data_end_ = nullptr;
  uint8_t* code_top_ = nullptr;
  uint8_t* code_end_ = nullptr;
};

inline constinit CodeCache code_cache;

}  // namespace heddle::compiler
