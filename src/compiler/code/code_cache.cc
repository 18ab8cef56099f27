#include "src/compiler/code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "src/base/bits.h"
#include "src/base/check.h"
#include "src/base/os.h"
#include "src/object/class_roots.h"

namespace heddle::compiler {
namespace {

constexpr size_t kRootBytes = 32 * kMiB;
constexpr size_t kDirectoryBytes = 32 * kMiB;
constexpr size_t kDataBytes = 768 * kMiB;
constexpr size_t kCodeBytes = 512 * kMiB;
// More than one compilation takes of any part.
constexpr size_t kReserveBytes = 16 * kMiB;
constexpr size_t kCodeAlignment = 32;

void ReleaseWholePages(const uint8_t* begin, const uint8_t* end) {
  const uintptr_t first = AlignUp(reinterpret_cast<uintptr_t>(begin), os::kPageSize);
  const uintptr_t last = AlignDown(reinterpret_cast<uintptr_t>(end), os::kPageSize);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

}  // namespace

void CodeCache::Map() {
  constexpr size_t kBytes = kRootBytes + kDirectoryBytes + kDataBytes + kCodeBytes;
  void* mapping = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) Fatal("cannot reserve {} MiB for compiled code; -Xint runs without it", kBytes / kMiB);
  auto* start = static_cast<uint8_t*>(mapping);
  roots_ = static_cast<RefSlot*>(mapping);
  directory_ = reinterpret_cast<CompiledCode**>(start + kRootBytes);
  data_top_ = start + kRootBytes + kDirectoryBytes;
  data_end_ = code_top_ = data_top_ + kDataBytes;
  code_end_ = code_top_ + kCodeBytes;
  if (mprotect(code_top_, kCodeBytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    Fatal("the system forbids executable memory; -Xint runs without it");
  }
  AddClassRoots([](RootVisitor visitor) {
    for (RefSlot& root : std::span(code_cache.roots(), code_cache.roots_end())) visitor(root);
  });
}

bool CodeCache::HasRoom() const {
  const size_t least =
      std::min({kRootBytes - (root_count_ * sizeof(RefSlot)), kDirectoryBytes - (method_count_.load() * sizeof(void*)),
                static_cast<size_t>(data_end_ - data_top_), free_code().size()});
  return least > kReserveBytes;
}

void* CodeCache::AllocateData(size_t bytes) {
  HEDDLE_CHECK(std::cmp_less(bytes, data_end_ - data_top_));
  return std::exchange(data_top_, data_top_ + AlignUp(bytes, sizeof(uint64_t)));
}

RefSlot* CodeCache::AddRoot(Ref object) {
  roots_[root_count_].set(object);
  return &roots_[root_count_++];
}

void CodeCache::CommitCode(size_t bytes) { code_top_ += AlignUp(bytes, kCodeAlignment); }

void CodeCache::Register(CompiledCode& code) {
  const size_t count = method_count_.load(std::memory_order_relaxed);
  directory_[count] = &code;
  method_count_.store(count + 1, std::memory_order_release);
}

void CodeCache::ReleaseDeadCode() const {
  const std::span<CompiledCode* const> methods = all();
  for (auto end = methods.begin(); end != methods.end();) {
    const auto begin = std::ranges::find(end, methods.end(), true, &CompiledCode::is_dead);
    end = std::ranges::find(begin, methods.end(), false, &CompiledCode::is_dead);
    if (begin == end) return;
    const CompiledCode& last = *end[-1];
    ReleaseWholePages((*begin)->start, last.start + last.bytes);
    ReleaseWholePages((*begin)->data.data(), last.data.data() + last.data.size());
  }
}

const CompiledCode* CodeCache::Find(uintptr_t pc) const {
  const size_t count = method_count_.load(std::memory_order_acquire);
  if (count == 0) return nullptr;
  const auto start_of = [](const CompiledCode* code) { return reinterpret_cast<uintptr_t>(code->start); };
  const CompiledCode* const* after = std::ranges::upper_bound(directory_, directory_ + count, pc, {}, start_of);
  return after != directory_ && pc - start_of(after[-1]) < after[-1]->bytes ? after[-1] : nullptr;
}

}  // namespace heddle::compiler
