// The collector's log, in the format of HotSpot's unified logging, so that existing viewers read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "src/gc/space.h"

namespace heddle::gc {

constexpr double Millis(int64_t nanos) { return static_cast<double>(nanos) / 1e6; }

struct LogOptions {
  std::FILE* file = nullptr;  // Null logs nothing.
  bool details = false;
};

// The heap and the clocks on one side of a pause.
struct Census {
  int64_t nanos = 0;
  int64_t user_nanos = 0;
  int64_t system_nanos = 0;
  size_t used_bytes = 0;
  size_t committed_bytes = 0;
  size_t eden = 0;  // These count regions.
  size_t survivor = 0;
  size_t old = 0;
  size_t humongous = 0;
  size_t eden_target = 0;
  size_t survivor_target = 0;
};

// Fills in the clocks and the regions. The world is stopped.
void TakeCensus(Space& space, Census& census);

// Thread-safe.
class Log {
 public:
  Log(LogOptions options, int64_t start_nanos) : options_(options), start_nanos_(start_nanos) {}

  bool is_on() const { return options_.file != nullptr; }

  void Start(std::string_view collector, size_t region_bytes) const;
  void PauseStart(uint64_t id, std::string_view title) const;
  void PauseEnd(uint64_t id, std::string_view title, const Census& before, const Census& after) const;
  void PhaseStart(uint64_t id, std::string_view title) const;
  void PhaseEnd(uint64_t id, std::string_view title, int64_t start_nanos) const;

 private:
  void Line(std::string_view tags, std::string_view text) const;

  const LogOptions options_;
  const int64_t start_nanos_;
};

}  // namespace heddle::gc
