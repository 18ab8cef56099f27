#include "src/gc/log.h"

#include <sys/resource.h>

#include "src/base/format.h"
#include "src/base/os.h"

namespace heddle::gc {
namespace {

int64_t Nanos(timeval time) { return ((time.tv_sec * 1'000'000) + time.tv_usec) * 1000; }
double Seconds(int64_t nanos) { return Millis(nanos) / 1000; }

}  // namespace

void TakeCensus(Space& space, Census& census) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  census.user_nanos = Nanos(usage.ru_utime);
  census.system_nanos = Nanos(usage.ru_stime);
  for (const Region& region : space.regions()) {
    if (!region.holds_objects()) continue;
    size_t& young = region.kind == RegionKind::kEden ? census.eden : census.survivor;
    size_t& ordinary = region.is_young() ? young : census.old;
    ++(region.humongous != 0 ? census.humongous : ordinary);
  }
  census.nanos = os::MonotonicNanos();
}

void Log::Line(std::string_view tags, std::string_view text) const {
  if (!is_on() || (tags != "gc" && !options_.details)) return;
  const std::string line = Format("[{:.3f}s][info][{:{}}] {}\n", Seconds(os::MonotonicNanos() - start_nanos_), tags,
                                  options_.details ? 12 : 2, text);
  std::fputs(line.c_str(), options_.file);
  std::fflush(options_.file);
}

void Log::Start(std::string_view collector, size_t region_bytes) const {
  if (!is_on()) return;
  Line("gc", Format("Using {}", collector));
  Line("gc,init", region_bytes < kMiB ? Format("Heap Region Size: {}K", region_bytes / kKiB)
                                      : Format("Heap Region Size: {}M", region_bytes / kMiB));
}

void Log::PauseStart(uint64_t id, std::string_view title) const {
  Line("gc,start", Format("GC({}) Pause {}", id, title));
}

void Log::PauseEnd(uint64_t id, std::string_view title, const Census& before, const Census& after) const {
  Line("gc,heap", Format("GC({}) Eden regions: {}->{}({})", id, before.eden, after.eden, after.eden_target));
  Line("gc,heap",
       Format("GC({}) Survivor regions: {}->{}({})", id, before.survivor, after.survivor, before.survivor_target));
  Line("gc,heap", Format("GC({}) Old regions: {}->{}", id, before.old, after.old));
  Line("gc,heap", Format("GC({}) Humongous regions: {}->{}", id, before.humongous, after.humongous));
  Line("gc", Format("GC({}) Pause {} {}M->{}M({}M) {:.3f}ms", id, title, before.used_bytes / kMiB,
                    after.used_bytes / kMiB, after.committed_bytes / kMiB, Millis(after.nanos - before.nanos)));
  Line("gc,cpu",
       Format("GC({}) User={:.2f}s Sys={:.2f}s Real={:.2f}s", id, Seconds(after.user_nanos - before.user_nanos),
              Seconds(after.system_nanos - before.system_nanos), Seconds(after.nanos - before.nanos)));
}

void Log::PhaseStart(uint64_t id, std::string_view title) const { Line("gc", Format("GC({}) {}", id, title)); }

void Log::PhaseEnd(uint64_t id, std::string_view title, int64_t start_nanos) const {
  Line("gc", Format("GC({}) {} {:.3f}ms", id, title, Millis(os::MonotonicNanos() - start_nanos)));
}

}  // namespace heddle::gc
