// The -XX options: Heddle's own flag table, and what becomes of the flags that only HotSpot has.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "src/vm/option_error.h"

namespace heddle {

// Obeys one option, such as "-XX:+PrintGC" or "-XX:MaxHeapSize=1g".
MaybeOptionError ApplyFlag(std::string_view option);

// Prints each flag with its value and its help to standard output.
void PrintFlags();

// A decimal or 0x number with an optional k, m, g or t. Empty if it is malformed or too large.
std::optional<uint64_t> ParseSize(std::string_view text);

// The candidate that the fewest edits make of `word`, or the empty text if none is close.
std::string_view NearestName(std::string_view word, std::span<const std::string_view> candidates);

// Prints the one-line notice for an option that only tunes something which Heddle lacks.
void NoteIgnoredOption(std::string_view option);

}  // namespace heddle
