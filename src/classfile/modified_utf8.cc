#include "src/classfile/modified_utf8.h"

#include <bit>
#include <cstdint>

namespace heddle {
namespace {

constexpr char32_t kFirstSupplementary = 0x10000;
constexpr char32_t kLastCodePoint = 0x10ffff;

struct Sequence {
  char32_t value = 0;
  size_t length = 0;  // 0 if the bytes form no sequence.
};

Sequence FirstSequence(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t length = std::countl_one(lead);
  if (length == 0) return {lead, 1};
  if (length == 1 || length > 4 || length > text.size()) return {};
  char32_t value = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    value = value << 6 | (next & 0x3f);
  }
  if (length == 4 && (value < kFirstSupplementary || value > kLastCodePoint)) return {};
  return {value, length};
}

size_t EncodedLength(char32_t unit) {
  if (unit != 0 && unit < 0x80) return 1;
  return unit < 0x800 ? 2 : 3;
}

}  // namespace

bool IsPlainAscii(std::string_view text) {
  uint8_t high_bits = 0;  // No early exit, so that the loop is vectorised.
  for (const char byte : text) high_bits |= static_cast<uint8_t>(byte | (byte - 1));
  return high_bits < 0x80;
}

bool IsValidModifiedUtf8(std::string_view text, bool allow_overlong) {
  if (IsPlainAscii(text)) return true;
  while (!text.empty()) {
    const auto [value, length] = FirstSequence(text);
    const size_t shortest = EncodedLength(value);
    if (length < shortest || length > (allow_overlong ? 3 : shortest)) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::u16string DecodeModifiedUtf8(std::string_view text) {
  std::u16string result;
  result.reserve(text.size());
  while (!text.empty()) {
    Sequence sequence = FirstSequence(text);
    if (sequence.length == 0) sequence = {static_cast<uint8_t>(text.front()), 1};
    if (sequence.value >= kFirstSupplementary) {
      result.push_back(static_cast<char16_t>(0xd800 + ((sequence.value - kFirstSupplementary) >> 10)));
      sequence.value = 0xdc00 + (sequence.value & 0x3ff);
    }
    result.push_back(static_cast<char16_t>(sequence.value));
    text.remove_prefix(sequence.length);
  }
  return result;
}

std::string EncodeModifiedUtf8(std::u16string_view text) {
  constexpr uint8_t kLeadBits[] = {0, 0xc0, 0xe0};
  std::string result;
  result.reserve(text.size());
  for (const char16_t unit : text) {
    size_t rest = EncodedLength(unit) - 1;
    result.push_back(static_cast<char>(kLeadBits[rest] | unit >> (6 * rest)));
    while (rest-- > 0) result.push_back(static_cast<char>(0x80 | (unit >> (6 * rest) & 0x3f)));
  }
  return result;
}

}  // namespace heddle
