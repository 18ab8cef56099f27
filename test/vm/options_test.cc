#include "src/vm/options.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdlib>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/object/address_space.h"
#include "src/vm/flag_parser.h"

namespace heddle {
namespace {

void ResetFlags() {
#define HEDDLE_RESET_FLAG(type, name, initial, help) flags::name = initial;
  HEDDLE_FLAGS(HEDDLE_RESET_FLAG)
#undef HEDDLE_RESET_FLAG
}

class OptionsTest : public testing::Test {
 protected:
  ~OptionsTest() override { ResetFlags(); }

  // The error's message, or the empty text.
  std::string Apply(const std::vector<std::string_view>& options) {
    ResetFlags();
    settings_ = {};
    settings_.java_home = "/home";
    return ApplyOptions(options, false, settings_).value_or(OptionError{}).message;
  }

  std::string Property(std::string_view key) const {
    const std::string* value = settings_.FindProperty(key);
    return value != nullptr ? *value : "<unset>";
  }

  VmSettings settings_;
};

TEST_F(OptionsTest, TheLastValueOfAPropertyWinsExceptForTheVmsOwn) {
  ASSERT_EQ(Apply({"-Da=1", "-Da=x=y", "-Dbare", "-Djava.vm.name=Other", "-Djdk.module.path=p", "-Djdk.module.main=m"}),
            "");
  EXPECT_EQ(Property("a"), "x=y");
  EXPECT_EQ(Property("bare"), "");
  EXPECT_TRUE(Property("java.vm.name").contains("Heddle") && Property("java.vm.name").contains("OpenJDK"));
  EXPECT_EQ(Property("jdk.module.path"), "<unset>");
  EXPECT_EQ(Property("jdk.module.main"), "m");
  EXPECT_EQ(Property("sun.boot.library.path"), "/home/lib");
  EXPECT_EQ(Property("sun.nio.MaxDirectMemorySize"), "<unset>");
}

TEST_F(OptionsTest, OptionsForTheLibraryBecomeProperties) {
  ASSERT_EQ(Apply({"--add-opens=a/b=c", "--add-modules=m", "--add-opens=d/e=f", "--module-path=p",
                   "-Xbootclasspath/a:x", "-Xbootclasspath/a:y", "-XX:MaxDirectMemorySize=1k", "-Djava.class.path=."}),
            "");
  EXPECT_EQ(Property("jdk.module.addopens.1"), "d/e=f");
  EXPECT_EQ(Property("jdk.module.addmods.0"), "m");
  EXPECT_EQ(Property("jdk.module.path"), "p");
  EXPECT_EQ(Property("jdk.boot.class.path.append"), "x:y");
  EXPECT_EQ(Property("sun.nio.MaxDirectMemorySize"), "1024");
  EXPECT_EQ(settings_.arguments.size(), 7U);
}

TEST_F(OptionsTest, AssertionRulesKeepTheirOrder) {
  ASSERT_EQ(Apply({"-ea", "-esa", "-dsa", "-da:a.b...", "-enableassertions:a.b.C"}), "");
  EXPECT_TRUE(settings_.user_assertions);
  EXPECT_FALSE(settings_.system_assertions);
  ASSERT_EQ(settings_.assertion_rules.size(), 2U);
  const AssertionRule& package = settings_.assertion_rules[0];
  const AssertionRule& type = settings_.assertion_rules[1];
  EXPECT_TRUE(package.name == "a.b" && package.is_package && !package.enabled);
  EXPECT_TRUE(type.name == "a.b.C" && !type.is_package && type.enabled);
}

TEST_F(OptionsTest, TheLastModeWins) {
  ASSERT_EQ(Apply({"-Xint", "-Xcomp"}), "");
  EXPECT_TRUE(flags::UseCompiler && !flags::BackgroundCompilation);
  EXPECT_EQ(Property("java.vm.info"), "compiled mode");
  ASSERT_EQ(Apply({"-XX:CompileThreshold=77", "-Xcomp", "-Xmixed"}), "");
  EXPECT_TRUE(flags::BackgroundCompilation);
  EXPECT_EQ(flags::CompileThreshold, 77);
  ASSERT_EQ(Apply({"-Xcomp", "-Xint"}), "");
  EXPECT_EQ(Property("java.vm.info"), "interpreted mode");
}

TEST_F(OptionsTest, DefaultHeapSizesFollowMemory) {
  const auto sizes_in_mib = [this](const std::vector<std::string_view>& options) {
    EXPECT_EQ(Apply(options), "");
    return Format("{} {}", flags::InitialHeapSize / kMiB, flags::MaxHeapSize / kMiB);
  };
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=8g"}), "128 2048");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=400m"}), "8 126");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=100m"}), "8 50");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=1t"}), "16384 30720");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=8g", "-XX:MaxRAMPercentage=75.0"}), "128 6144");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=8g", "-Xms3g"}), "3072 3072");
  EXPECT_EQ(sizes_in_mib({"-XX:MaxRAM=8g", "-Xmx31m"}), "32 32");
}

TEST_F(OptionsTest, WrongOptionsNameTheirCause) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"-Xzzzzz", "Unrecognized option: -Xzzzzz"},
      {"-eafoo", "Unrecognized option: -eafoo"},
      {"--add-open=a", "Unrecognized option: --add-open=a\nDid you mean '--add-opens='?"},
      {"-XX:+stressgc", "Unrecognized VM option 'stressgc'\nDid you mean '(+/-)StressGC'?"},
      {"-XX:MaxHeapSiz=1g", "Unrecognized VM option 'MaxHeapSiz=1g'\nDid you mean 'MaxHeapSize=<value>'?"},
      {"-XX:+UseBiasedLocking", "Unrecognized VM option 'UseBiasedLocking'"},
      {"-XX:PrintGC=true", "Missing +/- setting for VM option 'PrintGC=true'"},
      {"-XX:+MaxHeapSize", "Unexpected +/- setting in VM option 'MaxHeapSize'"},
      {"-XX:MaxRAM=x", "Improperly specified VM option 'MaxRAM=x'"},
      {"-XX:MaxRAMPercentage=nan", "MaxRAMPercentage=nan is outside the allowed range [ 0 ... 100 ]"},
      {"-XX:MaxTenuringThreshold=99", "MaxTenuringThreshold=99 is outside the allowed range [ 0 ... 16 ]"},
      {"-XX:LockPolicy=spin", "Improperly specified VM option 'LockPolicy=spin'"},
      {"-Xmx0", "Invalid maximum heap size: -Xmx0"},
      {"-Xmx99999999999t", "Invalid maximum heap size: -Xmx99999999999t"},
      {"-Xmx1m", "Too small maximum heap"},
      {"-Xmx31g", "Too large maximum heap: 31744 MiB."},
      {"-Xss1k", "The Java thread stack size specified is too small."},
      {"-Xrace:exitcode=1", "-Xrace:exitcode=1 needs the race detector"},
      {"-XX:+UseZGC", "-XX:+UseZGC needs the Z collector"},
  };
  for (const auto& [option, start] : cases) EXPECT_EQ(Apply({option}).substr(0, start.size()), start);
}

TEST_F(OptionsTest, OnlyUnknownOptionsCanBeIgnored) {
  EXPECT_EQ(Apply({"-XX:+Unknown", "-Xunknown", "-XX:+IgnoreUnrecognizedVMOptions"}), "");
  EXPECT_NE(Apply({"-XX:+IgnoreUnrecognizedVMOptions", "-Xmxbig"}), "");
}

TEST_F(OptionsTest, TuningGetsOneLineAndWhatHoldsGetsNone) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(Apply({"-XX:GCTimeRatio=3", "-XX:+UseCompressedOops", "-XX:-UseZGC", "-Xshare:off"}), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "Heddle: ignoring -XX:GCTimeRatio=3, which tunes something that this VM does not have\n");
}

TEST_F(OptionsTest, TheCommandLineComesBetweenTheTwoVariables) {
  setenv("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool -Dc='tool options'", 1);
  setenv("_JAVA_OPTIONS", "-Da=last", 1);
  const std::string_view line[] = {"-Da=line", "-Db=line"};
  EXPECT_TRUE(ParseOptions(line, false, settings_));
  unsetenv("JAVA_TOOL_OPTIONS");
  unsetenv("_JAVA_OPTIONS");
  EXPECT_EQ(Property("a") + Property("b") + Property("c"), "lastlinetool options");
}

RC_GTEST_PROP(Options, SizesRoundTrip, (uint32_t number)) {
  RC_ASSERT(ParseSize(Format("{}", number)).value() == number);
  RC_ASSERT(ParseSize(Format("{:#x}K", number)).value() == number * kKiB);
  RC_ASSERT(ParseSize(Format("{}g", number)).value() == number * kGiB);
  RC_ASSERT(!ParseSize(Format("{}kb", number)) && !ParseSize(Format("-{}", number)));
}

RC_GTEST_PROP(Options, QuotedWordsSplitBack, (std::vector<std::string> words)) {
  std::string text;
  for (std::string& word : words) {
    std::erase(word, '"');
    text += Format(" \"{}\"\t", word);
  }
  RC_ASSERT(SplitOptions(text).value() == words);
  RC_ASSERT(!SplitOptions(text + "'"));
}

RC_GTEST_FIXTURE_PROP(OptionsTest, AnyOptionIsRefusedOrLeavesAUsableHeap, (const std::string& noise, uint64_t number)) {
  const char* prefix =
      *rc::gen::element<const char*>("", "-XX:", "-XX:+", "-Xmx", "-Xms", "-Xmn", "-XX:MaxRAM=", "-ea");
  const std::string option = prefix + (*rc::gen::arbitrary<bool>() ? noise : Format("{}", number));
  if (!Apply({option}).empty()) return;
  RC_ASSERT(flags::InitialHeapSize > 0U && flags::InitialHeapSize <= flags::MaxHeapSize);
  RC_ASSERT(flags::MaxNewSize < flags::MaxHeapSize && flags::MaxHeapSize <= kLargestHeap);
}

}  // namespace
}  // namespace heddle
