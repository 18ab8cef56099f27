#include <gtest/gtest.h>

#include "src/runtime/assertions.h"
#include "src/runtime/native_calls.h"

namespace heddle {
namespace {

TEST(JniNames, GivesTheShortNameAndThenTheLongOne) {
  EXPECT_EQ(JniNamesOf("p/q/A", "f", "(I[Ljava/lang/String;)D"),
            (JniNames{"Java_p_q_A_f", "Java_p_q_A_f__I_3Ljava_lang_String_2"}));
  EXPECT_EQ(JniNamesOf("A", "f", "()Ljava/lang/Object;"), (JniNames{"Java_A_f", "Java_A_f__"}));
}

TEST(JniNames, EscapesWhatCCannotName) {
  EXPECT_EQ(JniNamesOf("A$B", "a_\u00e9", "()V").front(), "Java_A_00024B_a_1_000e9");
}

TEST(JniNames, RefusesNamesThatWouldReadAsEscapes) {
  // "Java_A_1f" is the symbol for the class A_f.
  EXPECT_TRUE(JniNamesOf("A", "1f", "()V").empty());
  EXPECT_TRUE(JniNamesOf("p/3A", "f", "()V").empty());
  EXPECT_EQ(JniNamesOf("A", "f", "(Lp/0B;)V"), JniNames{"Java_A_f"});
  EXPECT_EQ(JniNamesOf("A", "4f", "()V").front(), "Java_A_4f");
}

TEST(Assertions, TheMostSpecificRuleWinsAndThenTheLast) {
  VmSettings settings;
  settings.system_assertions = true;
  settings.assertion_rules = {
      {"a.b.Loud", false, true}, {"a.b", true, false}, {"a", true, false}, {"a", true, true}, {"", true, true}};
  EXPECT_TRUE(AssertionsEnabled(settings, "a.b.Loud", false));
  EXPECT_FALSE(AssertionsEnabled(settings, "a.b.c.Quiet", true));
  EXPECT_TRUE(AssertionsEnabled(settings, "a.bc.Other", false));
  EXPECT_TRUE(AssertionsEnabled(settings, "Unpackaged", false));
  EXPECT_FALSE(AssertionsEnabled(settings, "z.User", false));
  EXPECT_TRUE(AssertionsEnabled(settings, "z.System", true));
}

}  // namespace
}  // namespace heddle
