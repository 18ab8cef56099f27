#include "src/vm/flag_parser.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <numeric>
#include <variant>
#include <vector>

#include "src/base/flags.h"
#include "src/base/memory.h"
#include "src/vm/hotspot_flags.h"

namespace heddle {
namespace {

struct Flag {
  bool is_switch() const { return std::holds_alternative<bool*>(value); }

  std::string_view name;
  std::variant<bool*, int64_t*, uint64_t*, double*, std::string_view*> value;
  std::string_view help;
};

#define HEDDLE_DESCRIBE_FLAG(type, name, initial, help) {#name, &flags::name, help},
constexpr Flag kFlags[] = {HEDDLE_FLAGS(HEDDLE_DESCRIBE_FLAG)};
#undef HEDDLE_DESCRIBE_FLAG

struct Range {
  std::string_view name;
  int64_t lowest = 0;
  int64_t highest = INT32_MAX;
};

constexpr Range kRanges[] = {
    {"ActiveProcessorCount", -1, INT32_MAX},
    {"InitialRAMPercentage", 0, 100},
    {"MaxRAMPercentage", 0, 100},
    {"MaxTenuringThreshold", 0, 16},
    {"MinRAMPercentage", 0, 100},
    {"ParallelGCThreads", 0, 1024},
    {"ThreadStackSize", 0, 1024 * 1024},
    {"ConcGCThreads", 0, 1024},
    {"InitiatingHeapOccupancyPercent", -1, 100},
    {"CMSInitiatingOccupancyFraction", -1, 100},
};

// "-XX:+Name", "-XX:-Name" or "-XX:Name=value", taken apart.
struct Setting {
  explicit Setting(std::string_view whole) : option(whole), text(whole.substr(4)) {
    if (text.starts_with('+') || text.starts_with('-')) {
      sign = text.front();
      text.remove_prefix(1);
    }
    name = text.substr(0, text.find_first_of("=:"));
    has_value = text.substr(name.size()).starts_with('=');
    if (has_value) value = text.substr(name.size() + 1);
  }

  OptionError Improper() const { return InvalidOption("Improperly specified VM option '{}'", text); }

  std::string_view option;
  std::string_view text;  // After the sign.
  std::string_view name;
  std::string_view value;
  char sign = 0;
  bool has_value = false;
};

template <typename Entry, size_t size>
const Entry* FindByName(const Entry (&table)[size], std::string_view name) {
  const Entry* found = std::ranges::find(table, name, &Entry::name);
  return found == std::end(table) ? nullptr : found;
}

MaybeOptionError CheckForm(const Setting& setting, bool is_switch) {
  if (is_switch && setting.sign == 0) return InvalidOption("Missing +/- setting for VM option '{}'", setting.text);
  if (!is_switch && setting.sign != 0) return InvalidOption("Unexpected +/- setting in VM option '{}'", setting.text);
  if (is_switch ? setting.name != setting.text : !setting.has_value) return setting.Improper();
  return {};
}

template <typename Number>
MaybeOptionError AssignInRange(const Setting& setting, Number number, Number* flag) {
  const Range* listed = FindByName(kRanges, setting.name);
  const Range range = listed != nullptr ? *listed : Range{};
  if (number >= static_cast<Number>(range.lowest) && number <= static_cast<Number>(range.highest)) {
    *flag = number;
    return {};
  }
  return InvalidOption("{} is outside the allowed range [ {} ... {} ]\n{}", setting.text, range.lowest, range.highest,
                       setting.Improper().message);
}

MaybeOptionError Assign(const Setting& setting, bool* flag) {
  *flag = setting.sign == '+';
  return {};
}

MaybeOptionError Assign(const Setting& setting, uint64_t* flag) {
  const std::optional<uint64_t> size = ParseSize(setting.value);
  if (!size) return setting.Improper();
  *flag = *size;
  return {};
}

MaybeOptionError Assign(const Setting& setting, int64_t* flag) {
  const bool negative = setting.value.starts_with('-');
  const std::optional<uint64_t> magnitude = ParseSize(setting.value.substr(negative ? 1 : 0));
  if (!magnitude || *magnitude > INT64_MAX) return setting.Improper();
  const auto number = static_cast<int64_t>(*magnitude);
  return AssignInRange(setting, negative ? -number : number, flag);
}

MaybeOptionError Assign(const Setting& setting, double* flag) {
  double number = 0;
  const auto [end, status] = std::from_chars(setting.value.begin(), setting.value.end(), number);
  if (status != std::errc() || end != setting.value.end()) return setting.Improper();
  return AssignInRange(setting, number, flag);
}

MaybeOptionError Assign(const Setting& setting, std::string_view* flag) {
  const std::string_view value = setting.value;
  if (flag == &flags::LockPolicy && value != "biased" && value != "thin" && value != "fat") {
    return InvalidOption("{}\nLockPolicy is one of biased, thin and fat.", setting.Improper().message);
  }
  // The flag outlives the caller's text.
  char* copy = static_cast<char*>(AllocateNative(value.size() + 1));
  *flag = {copy, value.copy(copy, value.size())};
  return {};
}

MaybeOptionError ApplyHotSpotFlag(const Setting& setting, const HotSpotFlag& flag) {
  const HotSpotFlag::Effect effect = setting.sign == '-' ? flag.when_cleared : flag.when_set;
  // Such a flag may have a syntax of its own, so its form is not checked.
  if (effect == HotSpotFlag::kRefused) return NotBuiltYet(setting.option, flag.feature);
  if (MaybeOptionError error = CheckForm(setting, flag.is_switch)) return error;
  if (setting.text == "TieredStopAtLevel=0") {
    flags::UseCompiler = false;
  } else if (effect == HotSpotFlag::kTunes) {
    NoteIgnoredOption(setting.option);
  }
  return {};
}

OptionError Unrecognized(const Setting& setting) {
  std::vector<std::string_view> names;
  for (const Flag& flag : kFlags) names.push_back(flag.name);
  for (const HotSpotFlag& flag : hotspot_flags::kAll) names.push_back(flag.name);
  OptionError error{OptionError::kUnrecognized, Format("Unrecognized VM option '{}'", setting.text)};
  const std::string_view nearest = NearestName(setting.name, names);
  if (nearest.empty()) return error;
  const Flag* own = FindByName(kFlags, nearest);
  const bool is_switch = own != nullptr ? own->is_switch() : FindByName(hotspot_flags::kAll, nearest)->is_switch;
  error.message += Format("\nDid you mean '{}{}{}'?", is_switch ? "(+/-)" : "", nearest, is_switch ? "" : "=<value>");
  return error;
}

// Levenshtein's distance, ignoring case.
size_t EditDistance(std::string_view from, std::string_view to) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<size_t> row(to.size() + 1);
  std::ranges::iota(row, 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      const size_t replaced = diagonal + (lower(c) == lower(to[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

MaybeOptionError ApplyFlag(std::string_view option) {
  const Setting setting(option);
  if (const Flag* flag = FindByName(kFlags, setting.name)) {
    if (MaybeOptionError error = CheckForm(setting, flag->is_switch())) return error;
    return std::visit([&](auto* value) { return Assign(setting, value); }, flag->value);
  }
  if (const HotSpotFlag* flag = FindByName(hotspot_flags::kAll, setting.name)) return ApplyHotSpotFlag(setting, *flag);
  return Unrecognized(setting);
}

void PrintFlags() {
  for (const Flag& flag : kFlags) {
    std::visit([&](auto* value) { fmt::println("{:<36} = {:<12} {}", flag.name, *value, flag.help); }, flag.value);
  }
  std::fflush(stdout);
}

std::optional<uint64_t> ParseSize(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number, hexadecimal ? 16 : 10);
  if (status != std::errc()) return {};
  if (end == text.end()) return number;
  const size_t unit = std::string_view("kKmMgGtT").find(*end);
  if (unit == std::string_view::npos || end + 1 != text.end()) return {};
  const size_t shift = 10 * ((unit / 2) + 1);
  if (number > UINT64_MAX >> shift) return {};
  return number << shift;
}

std::string_view NearestName(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view nearest;
  size_t best = (word.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (const size_t distance = EditDistance(word, candidate); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

void NoteIgnoredOption(std::string_view option) {
  fmt::println(stderr, "Heddle: ignoring {}, which tunes something that this VM does not have", option);
}

}  // namespace heddle
