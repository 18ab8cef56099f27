// Java strings and the string table. Native text is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

Ref NewString(Thread& self, std::string_view text);
Ref NewString(Thread& self, std::u16string_view text);

// These two reach no safepoint.
std::string ToUtf8(Thread& self, Ref string);
std::u16string ToUtf16(Thread& self, Ref string);

// The table holds its strings weakly.
Ref InternString(Thread& self, Handle string);
Ref InternString(Thread& self, std::string_view text);

}  // namespace heddle
