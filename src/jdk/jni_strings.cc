// JNI's functions for strings. Native code always gets a copy, which ends with a zero.
#include <algorithm>
#include <climits>
#include <cstring>
#include <string>
#include <string_view>

#include "src/base/memory.h"
#include "src/classfile/modified_utf8.h"
#include "src/gc/access.h"
#include "src/jdk/jni_table.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/strings.h"

namespace heddle::jni {
namespace {

Ref ValueOf(Thread& self, Handle string) { return heap::Load<Ref>(self, *string, known_offsets.string_value); }
// 0 for Latin-1, 1 for UTF-16.
int CoderOf(Thread& self, Handle string) { return heap::Load<int8_t>(self, *string, known_offsets.string_coder); }
jsize GetLength(Thread& self, Handle string) { return LengthOf(ValueOf(self, string)) >> CoderOf(self, string); }

Ref NewFromChars(Thread& self, const jchar* chars, jsize length) {
  return NewString(self, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Ref NewFromUtf(Thread& self, const char* text) { return text == nullptr ? Ref() : NewString(self, text); }

jlong GetUtfLength(Thread& self, Handle string) { return static_cast<jlong>(ToUtf8(self, *string).size()); }
jsize GetCappedUtfLength(Thread& self, Handle string) {
  return std::min<jlong>(GetUtfLength(self, string), INT_MAX - 1);
}

template <typename Char, auto convert>
const Char* GetCopy(Thread& self, Handle string, jboolean* is_copy) {
  ReportCopy(is_copy, true);
  const auto text = convert(self, *string);
  const size_t bytes = (text.size() + 1) * sizeof(Char);
  void* copy = TryAllocateNative(bytes);
  return copy == nullptr ? nullptr : static_cast<const Char*>(std::memcpy(copy, text.c_str(), bytes));
}

template <typename Char>
void ReleaseCopy(JNIEnv* /*env*/, jstring /*string*/, const Char* copy) {
  FreeNative(const_cast<Char*>(copy));
}

bool CheckRegion(Thread& self, Handle string, jsize start, jsize length) {
  if (start >= 0 && length >= 0 && start <= GetLength(self, string) - length) return true;
  Throw(self, "java/lang/StringIndexOutOfBoundsException");
  return false;
}

void GetRegion(Thread& self, Handle string, jsize start, jsize length, jchar* out) {
  if (!CheckRegion(self, string, start, length) || length == 0) return;
  const Ref value = ValueOf(self, string);
  if (CoderOf(self, string) != 0) {
    heap::ReadElements(self, Kind::kByte, value, start * sizeof(jchar), length * sizeof(jchar), out);
    return;
  }
  for (jsize i = 0; i < length; ++i) out[i] = static_cast<uint8_t>(heap::LoadElement<int8_t>(self, value, start + i));
}

void GetUtfRegion(Thread& self, Handle string, jsize start, jsize length, char* out) {
  if (!CheckRegion(self, string, start, length) || out == nullptr) return;
  std::u16string chars(length, 0);
  GetRegion(self, string, start, length, reinterpret_cast<jchar*>(chars.data()));
  const std::string text = EncodeModifiedUtf8(chars);
  std::memcpy(out, text.c_str(), text.size() + 1);
}

}  // namespace

void InstallStringFunctions(JNINativeInterface_& table) {
  table.NewString = Entry<NewFromChars>;
  table.NewStringUTF = Entry<NewFromUtf>;
  table.GetStringLength = Entry<GetLength>;
  table.GetStringUTFLength = Entry<GetCappedUtfLength>;
  table.GetStringUTFLengthAsLong = Entry<GetUtfLength>;
  table.GetStringChars = table.GetStringCritical = Entry<GetCopy<jchar, ToUtf16>>;
  table.ReleaseStringChars = table.ReleaseStringCritical = ReleaseCopy;
  table.GetStringUTFChars = Entry<GetCopy<char, ToUtf8>>;
  table.ReleaseStringUTFChars = ReleaseCopy;
  table.GetStringRegion = Entry<GetRegion>;
  table.GetStringUTFRegion = Entry<GetUtfRegion>;
}

}  // namespace heddle::jni
