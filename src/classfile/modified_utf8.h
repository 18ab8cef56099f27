// The class file's and JNI's text encoding (JVMS 4.4.7).
#pragma once

#include <string>
#include <string_view>

namespace heddle {

// Whether each byte is a character from 1 to 127, which all the encodings write alike.
bool IsPlainAscii(std::string_view text);
// Class files before version 48 may spend more bytes on a character than it needs.
bool IsValidModifiedUtf8(std::string_view text, bool allow_overlong = false);
// Also reads standard four-byte sequences. A byte that fits no sequence becomes the Latin-1 character of its value.
std::u16string DecodeModifiedUtf8(std::string_view text);
std::string EncodeModifiedUtf8(std::u16string_view text);

}  // namespace heddle
