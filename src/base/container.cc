#include "src/base/container.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "src/base/format.h"

namespace heddle::os {
namespace {

// Empty if the file is missing. The kernel gives these small files whole in one read.
std::string ReadSmallFile(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  char text[8192];
  const ssize_t length = read(file, text, sizeof(text));
  close(file);
  return {text, static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

// Removes and returns the text before the next separator.
std::string_view TakeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

// 0 for "max", "-1" and the empty text, which all mean that there is no limit.
uint64_t ParseLimit(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

void LimitMemory(std::string_view bytes, ContainerLimits& limits) {
  if (const uint64_t limit = ParseLimit(bytes); limit != 0) limits.memory = std::min(limits.memory, limit);
}

void LimitProcessors(std::string_view quota_text, std::string_view period_text, ContainerLimits& limits) {
  const uint64_t quota = ParseLimit(quota_text);
  const uint64_t period = ParseLimit(period_text);
  if (quota == 0 || period == 0) return;
  limits.processors = static_cast<int>(std::min<uint64_t>(limits.processors, ((quota - 1) / period) + 1));
}

// `controller` is empty for version 2.
void ReadGroup(std::string_view controller, const std::string& folder, ContainerLimits& limits) {
  if (controller == "memory") {
    LimitMemory(ReadSmallFile(folder + "/memory.limit_in_bytes"), limits);
  } else if (controller == "cpu") {
    LimitProcessors(ReadSmallFile(folder + "/cpu.cfs_quota_us"), ReadSmallFile(folder + "/cpu.cfs_period_us"), limits);
  } else {
    LimitMemory(ReadSmallFile(folder + "/memory.max"), limits);
    const std::string bandwidth = ReadSmallFile(folder + "/cpu.max");
    std::string_view period = bandwidth;
    const std::string_view quota = TakeField(period, ' ');
    LimitProcessors(quota, period, limits);
  }
}

// Walking up also finds a container's own group, which is mounted as the root whatever its path on the host.
void ReadGroupAndAncestors(std::string_view root, std::string_view controller, std::string_view path,
                           ContainerLimits& limits) {
  while (true) {
    if (path != "/") ReadGroup(controller, Format("{}/sys/fs/cgroup/{}{}", root, controller, path), limits);
    const size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) return;
    path = path.substr(0, slash);
  }
}

}  // namespace

ContainerLimits ReadContainerLimits(std::string_view root) {
  ContainerLimits limits;
  const std::string groups = ReadSmallFile(Format("{}/proc/self/cgroup", root));
  for (std::string_view lines = groups; !lines.empty();) {
    std::string_view line = TakeField(lines, '\n');  // id:controller,controller:path
    TakeField(line, ':');
    std::string_view controllers = TakeField(line, ':');
    do {
      const std::string_view controller = TakeField(controllers, ',');
      if (controller.empty() || controller == "memory" || controller == "cpu") {
        ReadGroupAndAncestors(root, controller, line, limits);
      }
    } while (!controllers.empty());
  }
  return limits;
}

}  // namespace heddle::os
