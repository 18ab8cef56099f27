#include "src/vm/options.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <iterator>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/base/os.h"
#include "src/base/version.h"
#include "src/vm/ergonomics.h"
#include "src/vm/flag_parser.h"

namespace heddle {
namespace {

// An option that becomes a property for the JDK's module system. A repeatable one gets ".0", ".1", ... appended.
struct ModuleOption {
  std::string_view prefix;
  std::string_view property;
  bool repeatable;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--patch-module=", "jdk.module.patch", true},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

struct SizeOption {
  std::string_view prefix;
  std::string_view meaning;
  uint64_t* flag;
  uint64_t lowest;
};

constexpr SizeOption kSizeOptions[] = {
    {"-Xms", "initial heap size", &flags::InitialHeapSize, 0},
    {"-Xmx", "maximum heap size", &flags::MaxHeapSize, 1},
    {"-XX:MaxHeapSize=", "maximum heap size", &flags::MaxHeapSize, 1},
    {"-Xmn", "initial young generation size", &flags::MaxNewSize, 1},
};

// An option and the -XX flag that it stands for, or no flag if Heddle behaves so anyway.
struct Alias {
  std::string_view option;
  std::string_view flag;
};

constexpr Alias kAliases[] = {
    {"-verbose", "-XX:+TraceClassLoading"},
    {"-verbose:class", "-XX:+TraceClassLoading"},
    {"-verbose:gc", "-XX:+PrintGC"},
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xlog:class+load", "-XX:+TraceClassLoading"},
    {"-Xlog:disable", ""},
    {"-Xshare:auto", ""},
    {"-Xshare:off", ""},
    {"-Xverify:none", ""},
    {"-XX:NativeMemoryTracking=off", ""},
};

// An option that starts with `prefix` promises `feature`.
struct MissingOption {
  std::string_view prefix;
  std::string_view feature;
};

constexpr MissingOption kMissingOptions[] = {
    {"-agentlib:", "native agents"},
    {"-agentpath:", "native agents"},
    {"-javaagent:", "Java agents"},
    {"-verbose:jni", "unified logging"},
    {"-verbose:module", "unified logging"},
    {"-Xcheck:jni", "checked JNI"},
    {"-Xexplore", "the schedule explorer"},
    {"-Xlocks", "the lock profiler"},
    {"-Xlog", "unified logging"},
    {"-Xrace", "the race detector"},
    {"-Xrs", "a mode with fewer signal handlers"},
    {"-Xrun", "native agents"},
    {"-Xshare:dump", "start-up archives"},
    {"-Xshare:on", "start-up archives"},
    {"-Xverify", "the bytecode verifier"},
    {"abort", "the invocation interface's hooks"},
    {"exit", "the invocation interface's hooks"},
    {"vfprintf", "the invocation interface's hooks"},
};

constexpr std::string_view kObsoleteOptions[] = {"--illegal-access=", "-Xdebug", "-Xnoagent"};

// What a misspelt option is compared with, beside the tables above.
constexpr std::string_view kOtherOptions[] = {"--enable-preview",
                                              "--finalization=",
                                              "--sun-misc-unsafe-memory-access=",
                                              "-Xbootclasspath/a:",
                                              "-Xcomp",
                                              "-Xint",
                                              "-Xmixed",
                                              "-Xmn",
                                              "-Xms",
                                              "-Xmx",
                                              "-Xss",
                                              "-disableassertions",
                                              "-enableassertions",
                                              "-version"};

constexpr int64_t kEagerCompileThreshold = 2;

// Removes `prefix` from `text` if it is there.
bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// -Xlog:gc[*][=info][:output] and -Xloggc:file. Other tags, levels and decorations are not built.
bool ReadGcLog(std::string_view option) {
  bool details = false;
  if (!Consume(option, "-Xloggc:")) {
    if (!Consume(option, "-Xlog:gc")) return false;
    details = Consume(option, "*");
    Consume(option, "=info");
    if (!option.empty() && (!Consume(option, ":") || option.contains(':'))) return false;
    Consume(option, "file=");
  }
  (details ? flags::PrintGCDetails : flags::PrintGC) = true;
  if (!option.empty()) ApplyFlag(Format("-XX:GCLogFile={}", option));
  return true;
}

OptionError Unrecognized(std::string_view option) {
  std::vector<std::string_view> known(std::begin(kOtherOptions), std::end(kOtherOptions));
  for (const ModuleOption& module : kModuleOptions) known.push_back(module.prefix);
  for (const Alias& alias : kAliases) known.push_back(alias.option);
  OptionError error{OptionError::kUnrecognized, Format("Unrecognized option: {}", option)};
  const std::string_view nearest = NearestName(option.substr(0, option.find_first_of("=0123456789")), known);
  if (!nearest.empty()) error.message += Format("\nDid you mean '{}'?", nearest);
  return error;
}

class OptionReader {
 public:
  explicit OptionReader(VmSettings& settings) : settings_(settings) {}

  // The properties that -D may replace.
  void SetDefaultProperties() {
    const std::string_view libraries = Environment("LD_LIBRARY_PATH");
    Set("java.home", settings_.java_home);
    Set("java.class.path", Environment("CLASSPATH"));
    Set("java.library.path",
        Format("{}{}/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib", libraries, libraries.empty() ? "" : ":"));
    Set("sun.boot.library.path", settings_.java_home + "/lib");
  }

  // Those that it may not.
  void SetFixedProperties() {
    Set("java.vm.specification.name", "Java Virtual Machine Specification");
    Set("java.vm.specification.vendor", "Oracle Corporation");
    Set("java.vm.specification.version", "25");
    Set("java.vm.name", kVmName);
    Set("java.vm.vendor", "Heddle");
    Set("java.vm.version", kHeddleVersion);
    Set("java.vm.info", !flags::UseCompiler ? "interpreted mode" : eager_ ? "compiled mode" : "mixed mode");
    Set("jdk.debug", "release");
    if (flags::UseCompiler) Set("sun.management.compiler", "Heddle Compiler");
  }

  MaybeOptionError Read(std::string_view option) {
    // The launcher's own additions are not among the input arguments.
    if (!option.starts_with("-Djava.class.path") && !option.starts_with("-Dsun.java.command") &&
        !option.starts_with("-Dsun.java.launcher")) {
      settings_.arguments.emplace_back(option);
    }
    if (ReadAssertions(option) || ReadMode(option) || ReadGcLog(option)) return {};
    for (const Alias& alias : kAliases) {
      if (option == alias.option) return alias.flag.empty() ? std::nullopt : ApplyFlag(alias.flag);
    }
    std::string_view rest = option;
    for (const SizeOption& size : kSizeOptions) {
      if (Consume(rest, size.prefix)) return ReadSize(size, option, rest);
    }
    for (const ModuleOption& module : kModuleOptions) {
      if (Consume(rest, module.prefix)) return ReadModuleOption(module, rest);
    }
    if (option.starts_with("-XX:")) return ReadFlag(option);
    if (Consume(rest, "-D")) return ReadProperty(option, rest);
    if (Consume(rest, "-Xss")) return ReadStackSize(option, rest);
    if (Consume(rest, "-Xbootclasspath")) return ReadBootClassPath(option, rest);
    if (Consume(rest, "--finalization=")) return ReadFinalization(rest);
    if (Consume(rest, "--sun-misc-unsafe-memory-access=")) return ReadUnsafeAccess(rest);
    if (option == "-Xnoclassgc") {
      flags::ClassUnloading = false;
      return {};
    }
    if (option == "--enable-preview") {
      settings_.preview_enabled = true;
      return {};
    }
    for (const MissingOption& missing : kMissingOptions) {
      if (option.starts_with(missing.prefix)) return NotBuiltYet(option, missing.feature);
    }
    if (std::ranges::none_of(kObsoleteOptions, [&](std::string_view prefix) { return option.starts_with(prefix); })) {
      return Unrecognized(option);
    }
    NoteIgnoredOption(option);
    return {};
  }

 private:
  void Set(std::string_view key, std::string_view value) {
    const auto found = std::ranges::find(settings_.properties, key, &SystemProperty::key);
    if (found != settings_.properties.end()) {
      found->value = value;
    } else {
      settings_.properties.push_back({std::string(key), std::string(value)});
    }
  }

  void AppendPath(std::string_view key, std::string_view path) {
    const std::string* before = settings_.FindProperty(key);
    Set(key, before == nullptr ? std::string(path) : Format("{}:{}", *before, path));
  }

  bool ReadAssertions(std::string_view option) {
    if (option == "-esa" || option == "-enablesystemassertions" || option == "-dsa" ||
        option == "-disablesystemassertions") {
      settings_.system_assertions = option.starts_with("-e");
      return true;
    }
    const bool enabled = Consume(option, "-ea") || Consume(option, "-enableassertions");
    if (!enabled && !Consume(option, "-da") && !Consume(option, "-disableassertions")) return false;
    if (option.empty()) {
      settings_.user_assertions = enabled;
      return true;
    }
    if (!Consume(option, ":")) return false;
    const bool is_package = option.ends_with("...");
    if (is_package) option.remove_suffix(3);
    settings_.assertion_rules.push_back({std::string(option), is_package, enabled});
    return true;
  }

  bool ReadMode(std::string_view option) {
    if (option != "-Xint" && option != "-Xcomp" && option != "-Xmixed") return false;
    flags::UseCompiler = option != "-Xint";
    if (const bool eager = option == "-Xcomp"; eager != eager_) {
      eager_ = eager;
      flags::BackgroundCompilation = !eager;
      std::swap(flags::CompileThreshold, other_mode_threshold_);
    }
    return true;
  }

  static MaybeOptionError ReadSize(const SizeOption& size, std::string_view option, std::string_view text) {
    const std::optional<uint64_t> bytes = ParseSize(text);
    if (!bytes || *bytes < size.lowest) return InvalidOption("Invalid {}: {}", size.meaning, option);
    *size.flag = *bytes;
    return {};
  }

  static MaybeOptionError ReadStackSize(std::string_view option, std::string_view text) {
    const std::optional<uint64_t> bytes = ParseSize(text);
    if (!bytes) return InvalidOption("Invalid thread stack size: {}", option);
    if (*bytes > kGiB) {
      return InvalidOption("Invalid thread stack size: {}\nThe specified size exceeds the maximum representable size.",
                           option);
    }
    flags::ThreadStackSize = static_cast<int64_t>(AlignUp(*bytes, kKiB) / kKiB);
    return {};
  }

  // The library reads two of the flags as properties, which exist only if the flag is given.
  MaybeOptionError ReadFlag(std::string_view option) {
    if (MaybeOptionError error = ApplyFlag(option)) return error;
    if (option.starts_with("-XX:MaxDirectMemorySize=")) {
      Set("sun.nio.MaxDirectMemorySize", Format("{}", flags::MaxDirectMemorySize));
    } else if (option.starts_with("-XX:AutoBoxCacheMax=")) {
      Set("java.lang.Integer.IntegerCache.high", Format("{}", flags::AutoBoxCacheMax));
    }
    return {};
  }

  MaybeOptionError ReadModuleOption(const ModuleOption& module, std::string_view value) {
    if (module.property == "jdk.module.patch" && !value.contains('=')) {
      return InvalidOption("Missing '=' in --patch-module specification");
    }
    std::string key(module.property);
    if (module.repeatable) key += Format(".{}", module_option_counts_[&module - kModuleOptions]++);
    Set(key, value);
    return {};
  }

  MaybeOptionError ReadProperty(std::string_view option, std::string_view value) {
    const std::string_view key = value.substr(0, value.find('='));
    value.remove_prefix(std::min(key.size() + 1, value.size()));
    if ((key == "java.ext.dirs" || key == "java.endorsed.dirs") && !value.empty()) {
      return InvalidOption("{} is not supported.  Use -classpath instead.", option);
    }
    const auto reserves_key = [key](const ModuleOption& module) {
      std::string_view rest = key;
      return Consume(rest, module.property) && (rest.empty() || rest.starts_with('.'));
    };
    if (std::ranges::any_of(kModuleOptions, reserves_key) || key == "jdk.boot.class.path.append") {
      fmt::println(stderr, "Heddle: ignoring {}, whose name is reserved for internal use", option);
    } else if (key == "sun.boot.library.path") {
      AppendPath(key, value);
    } else {
      Set(key, value);
    }
    return {};
  }

  MaybeOptionError ReadBootClassPath(std::string_view option, std::string_view rest) {
    if (rest.starts_with(':') || rest.starts_with("/p:")) {
      return InvalidOption("{} is no longer a supported option.", option.substr(0, option.find(':')));
    }
    if (!Consume(rest, "/a:")) return Unrecognized(option);
    AppendPath("jdk.boot.class.path.append", rest);
    return {};
  }

  MaybeOptionError ReadFinalization(std::string_view value) {
    if (value != "enabled" && value != "disabled") {
      return InvalidOption("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", value);
    }
    settings_.finalization_enabled = value == "enabled";
    return {};
  }

  MaybeOptionError ReadUnsafeAccess(std::string_view value) {
    if (value != "allow" && value != "warn" && value != "debug" && value != "deny") {
      return InvalidOption("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'", value);
    }
    Set("sun.misc.unsafe.memory.access", value);
    return {};
  }

  VmSettings& settings_;
  int module_option_counts_[std::size(kModuleOptions)] = {};
  bool eager_ = false;  // Under -Xcomp.
  int64_t other_mode_threshold_ = kEagerCompileThreshold;
};

bool AppendEnvironmentOptions(const char* variable, std::vector<std::string>& options) {
  const std::string_view text = Environment(variable);
  if (text.empty()) return true;
  fmt::println(stderr, "Picked up {}: {}", variable, text);
  const std::optional<std::vector<std::string>> words = SplitOptions(text);
  if (!words) {
    fmt::println(stderr, "Unmatched quote in {}", variable);
    return false;
  }
  options.insert(options.end(), words->begin(), words->end());
  return true;
}

}  // namespace

std::optional<std::vector<std::string>> SplitOptions(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return {};
  return words;
}

MaybeOptionError ApplyOptions(std::span<const std::string_view> options, bool ignore_unrecognized,
                              VmSettings& settings) {
  // This flag also covers the options before it.
  for (const std::string_view option : options) {
    if (option == "-XX:+IgnoreUnrecognizedVMOptions") ignore_unrecognized = true;
    if (option == "-XX:-IgnoreUnrecognizedVMOptions") ignore_unrecognized = false;
  }
  OptionReader reader(settings);
  reader.SetDefaultProperties();
  for (const std::string_view option : options) {
    MaybeOptionError error = reader.Read(option);
    if (error && !(ignore_unrecognized && error->kind == OptionError::kUnrecognized)) return error;
  }
  reader.SetFixedProperties();
  return CompleteFlags(os::PhysicalMemory());
}

bool ParseOptions(std::span<const std::string_view> options, bool ignore_unrecognized, VmSettings& settings) {
  std::vector<std::string> all;
  if (!AppendEnvironmentOptions("JAVA_TOOL_OPTIONS", all)) return false;
  all.insert(all.end(), options.begin(), options.end());
  if (!AppendEnvironmentOptions("_JAVA_OPTIONS", all)) return false;

  const std::vector<std::string_view> views(all.begin(), all.end());
  const MaybeOptionError error = ApplyOptions(views, ignore_unrecognized, settings);
  if (!error) {
    if (flags::PrintFlagsFinal) PrintFlags();
    return true;
  }
  if (error->kind == OptionError::kConflict) {
    fmt::println("Error occurred during initialization of VM\n{}", error->message);
    std::fflush(stdout);
    std::_Exit(1);
  }
  fmt::println(stderr, "{}", error->message);
  return false;
}

}  // namespace heddle
