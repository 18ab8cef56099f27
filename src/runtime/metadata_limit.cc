#include "src/runtime/metadata_limit.h"

#include <algorithm>
#include <atomic>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/gc/heap.h"
#include "src/object/class_group.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/virtual_threads.h"

namespace heddle {
namespace {

// More than most programs ever load, so that they pay for no marking.
constexpr size_t kFirstThreshold = 96 * kMiB;

// The least that the metadata has been since a marking was last asked for.
constinit std::atomic<size_t> low_water = 0;

}  // namespace

void PrepareForUnloading(Thread& self) {
  FreezeParkedThreads(self);
  if (Compiler* compiler = engine.compiler) compiler->ReleaseProfiledClasses(self);
}

bool MakeRoomForClass(Thread& self, size_t file_bytes) {
  const size_t used = MetadataBytes();
  const size_t base = std::min(used, low_water.load(std::memory_order_relaxed));
  const bool has_grown = used > std::max(kFirstThreshold, 2 * base);
  low_water.store(has_grown ? used : base, std::memory_order_relaxed);
  if (has_grown) {
    PrepareForUnloading(self);
    heap::RequestMarking(self, "Metadata GC Threshold");
  }

  const auto fits = [&] {
    return flags::MaxMetaspaceSize == 0 || MetadataBytes() + file_bytes <= flags::MaxMetaspaceSize;
  };
  if (fits()) return true;
  PrepareForUnloading(self);
  heap::CollectAsLastResort(self);
  if (fits()) return true;
  ThrowOutOfMemory(self, "Metaspace");
  return false;
}

}  // namespace heddle
