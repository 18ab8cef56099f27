#include "src/base/container.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace heddle::os {
namespace {

class ContainerTest : public testing::Test {
 protected:
  void Write(const std::string& path, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }

  const std::string root_ = testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(ContainerTest, HasNoLimitsWithoutControlGroups) {
  EXPECT_EQ(ReadContainerLimits(root_).memory, SIZE_MAX);
  EXPECT_EQ(ReadContainerLimits(root_).processors, INT_MAX);
}

TEST_F(ContainerTest, TakesTheTightestAncestorInVersion2) {
  Write("/proc/self/cgroup", "0::/pod/app\n");
  Write("/sys/fs/cgroup/pod/app/memory.max", "max\n");
  Write("/sys/fs/cgroup/pod/app/cpu.max", "150000 100000\n");
  Write("/sys/fs/cgroup/pod/memory.max", "536870912\n");
  Write("/sys/fs/cgroup/pod/cpu.max", "max 100000\n");
  EXPECT_EQ(ReadContainerLimits(root_).memory, 536870912U);
  EXPECT_EQ(ReadContainerLimits(root_).processors, 2);
}

TEST_F(ContainerTest, FindsAVersion1GroupThatIsMountedAsTheRoot) {
  Write("/proc/self/cgroup", "4:memory:/docker/abc\n3:cpuset:/\n2:cpuacct,cpu:/\n");
  Write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
  Write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  Write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ReadContainerLimits(root_).memory, 1048576U);
  EXPECT_EQ(ReadContainerLimits(root_).processors, INT_MAX);
  Write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  EXPECT_EQ(ReadContainerLimits(root_).processors, 3);
}

}  // namespace
}  // namespace heddle::os
