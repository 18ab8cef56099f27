// One mapping for machine code and for the data that it reaches by 32-bit displacements. Addresses are never reused,
// but the system gets back the pages of dead code.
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
class CodeCache {
 public:
  constexpr CodeCache() = default;

  void Map();
  // Whether any method would still fit.
  bool HasRoom() const;

  uint8_t* data_top() const { return data_top_; }
  // Zeroed, and aligned to 8 bytes.
  void* AllocateData(size_t bytes);
  template <typename Range>
  auto CopyData(const Range& items) {
    using Item = Range::value_type;
    auto* copy = static_cast<Item*>(AllocateData(items.size() * sizeof(Item)));
    if (!items.empty()) std::memcpy(static_cast<void*>(copy), items.data(), items.size() * sizeof(Item));
    return std::span<Item>(copy, items.size());
  }
  // The thread is running. A marking treats the root as weak: see installation.cc.
  RefSlot* AddRoot(Ref object);
  RefSlot* roots() const { return roots_; }
  RefSlot* roots_end() const { return roots_ + root_count_; }

  // Code is written here, and then committed.
  std::span<uint8_t> free_code() const { return {code_top_, code_end_}; }
  void CommitCode(size_t bytes);
  void Register(CompiledCode& code);
  std::span<CompiledCode* const> all() const { return {directory_, method_count_.load(std::memory_order_acquire)}; }
  void ReleaseDeadCode() const;
  // Null if `pc` is in no compiled method. Any thread may ask, in a signal handler too.
  const CompiledCode* Find(uintptr_t pc) const;

 private:
  RefSlot* roots_ = nullptr;
  size_t root_count_ = 0;
  CompiledCode** directory_ = nullptr;  // In the order of addresses.
  std::atomic<size_t> method_count_ = 0;
  uint8_t* data_top_ = nullptr;
  uint8_t* data_end_ = nullptr;
  uint8_t* code_top_ = nullptr;
  uint8_t* code_end_ = nullptr;
};

inline constinit CodeCache code_cache;

}  // namespace heddle::compiler
