// The limits that Linux control groups, version 1 or 2, put on this process.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace heddle::os {

// Each is its type's largest value where there is no limit.
struct ContainerLimits {
  size_t memory = SIZE_MAX;
  int processors = INT_MAX;
};

// The tightest limits of the process's group and its ancestors. Reads /proc and /sys below the folder `root`.
ContainerLimits ReadContainerLimits(std::string_view root);

}  // namespace heddle::os
