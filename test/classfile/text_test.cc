#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <thread>
#include <vector>

#include "src/classfile/descriptor.h"
#include "src/classfile/modified_utf8.h"
#include "src/classfile/symbol.h"

namespace heddle {
namespace {

RC_GTEST_PROP(ModifiedUtf8, RoundTrips, (const std::vector<uint16_t>& units)) {
  const std::u16string text(units.begin(), units.end());
  const std::string encoded = EncodeModifiedUtf8(text);
  RC_ASSERT(IsValidModifiedUtf8(encoded));
  RC_ASSERT(static_cast<bool>(DecodeModifiedUtf8(encoded) == text));
}

RC_GTEST_PROP(ModifiedUtf8, IsValidExactlyIfItReencodesToItself, (const std::string& bytes)) {
  RC_ASSERT(IsValidModifiedUtf8(bytes) == (EncodeModifiedUtf8(DecodeModifiedUtf8(bytes)) == bytes));
}

TEST(ModifiedUtf8, DiffersFromUtf8) {
  EXPECT_EQ(EncodeModifiedUtf8(std::u16string(1, 0)), "\xc0\x80");
  EXPECT_EQ(EncodeModifiedUtf8(u"\U0001f600"), "\xed\xa0\xbd\xed\xb8\x80");
  EXPECT_TRUE(DecodeModifiedUtf8("\xf0\x9f\x98\x80\xe9") == u"\U0001f600\u00e9");
  EXPECT_FALSE(IsValidModifiedUtf8("\xf0\x9f\x98\x80", true));
  EXPECT_FALSE(IsValidModifiedUtf8(std::string(1, 0), true));
  EXPECT_FALSE(IsValidModifiedUtf8("\xc1\x81"));
  EXPECT_TRUE(IsValidModifiedUtf8("\xc1\x81", true));
}

TEST(Descriptor, SplitsAMethod) {
  constexpr std::string_view kDescriptor = "(J[[DLa)b/C;Z)[Ljava/lang/String;";
  EXPECT_TRUE(IsValidMethodDescriptor(kDescriptor));
  EXPECT_EQ(ParameterCount(kDescriptor), 4);
  EXPECT_EQ(ParameterSlots(kDescriptor), 5);
  EXPECT_EQ(SourceParameterList(kDescriptor), "long, double[][], a)b.C, boolean");
  EXPECT_EQ(ReturnType(kDescriptor), "[Ljava/lang/String;");
}

TEST(Descriptor, RejectsMalformedText) {
  for (const char* text : {"", "V", "[", "[V", "II", "L;", "La", "La//b;", "L/a;", "La/;", "La.b;", "L[I;", "X"}) {
    EXPECT_FALSE(IsValidFieldDescriptor(text)) << text;
  }
  for (const char* text : {"", "(", "()", "(V)V", "I)V", "()VV", "(La)V"}) {
    EXPECT_FALSE(IsValidMethodDescriptor(text)) << text;
  }
  EXPECT_TRUE(IsValidClassName(std::string(255, '[') + "I"));
  EXPECT_FALSE(IsValidClassName(std::string(256, '[') + "I"));
}

TEST(Symbol, ThreadsAgreeWhileTheTableGrows) {
  constexpr int kNames = 120'000;
  const auto intern_all = [](std::vector<const Symbol*>* symbols) {
    for (int i = 0; i < kNames; ++i) symbols->push_back(Symbol::Intern(std::to_string(i)));
  };
  std::vector<const Symbol*> mine;
  std::vector<const Symbol*> theirs;
  std::thread other(intern_all, &theirs);
  intern_all(&mine);
  other.join();
  for (int i = 0; i < kNames; ++i) {
    ASSERT_EQ(mine[i], theirs[i]);
    ASSERT_EQ(mine[i]->c_str(), std::to_string(i));
  }
}

}  // namespace
}  // namespace heddle
