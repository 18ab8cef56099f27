#include "src/gc/mapping.h"

#include <sys/mman.h>

#include "src/base/bits.h"
#include "src/base/os.h"

namespace heddle::gc {
namespace {

constexpr size_t kHugePageBytes = 2 * kMiB;

void* Map(uintptr_t address, size_t bytes) {
  if (address != 0) return os::MapAt(address, bytes) ? reinterpret_cast<void*>(address) : nullptr;
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return data == MAP_FAILED ? nullptr : data;
}

}  // namespace

Mapping::Mapping(uintptr_t address, size_t bytes, Pages pages) : data_(Map(address, bytes)), bytes_(bytes) {
  // Only advice: a kernel without transparent huge pages refuses it, and small pages serve.
  const size_t small_bytes = pages == Pages::kHuge ? 0 : kHugePageBytes;
  if (data_ == nullptr || bytes_ <= small_bytes) return;
  madvise(static_cast<std::byte*>(data_) + small_bytes, bytes_ - small_bytes, MADV_HUGEPAGE);
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, bytes_);
}

}  // namespace heddle::gc
