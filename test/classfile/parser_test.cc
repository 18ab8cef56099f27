#include "src/classfile/parser.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "src/classfile/instruction.h"
#include "src/classfile/slot_kinds.h"
#include "test/classfile/class_writer.h"

namespace heddle {
namespace {

using enum Opcode;

class ParserTest : public testing::Test {
 protected:
  ParseResult Parse(const Buffer& bytes, const ParseOptions& options = {.expected_name = "Sample"}) {
    return ParseClassFile(arena_.Copy(bytes), options, arena_);
  }

  // "ok", or the error's simple name and the first line of its message.
  std::string Verdict(ClassWriter& writer) {
    const ParseResult result = Parse(writer.Finish());
    if (result.file != nullptr) return "ok";
    const std::string_view error = result.error_class;
    return std::string(error.substr(error.rfind('/') + 1)) + ": " + result.message.substr(0, result.message.find('\n'));
  }

  std::string CodeVerdict(const Buffer& bytecode, size_t major = 69, const std::vector<Buffer>& handlers = {}) {
    ClassWriter writer;
    writer.major = major;
    writer.Constant(Tag::kLong, U4(0) + U4(1));
    writer.AddStaticMethod("()V", writer.Code(2, bytecode, handlers));
    return Verdict(writer);
  }

  // "locals|stack" in descriptor letters, with V for a slot that holds nothing.
  std::string KindsAt(ClassWriter writer, int bci) {
    const ParseResult result = Parse(writer.Finish());
    if (result.file == nullptr) return result.message;
    const SlotKinds kinds = InferSlotKinds(result.file->constants, result.file->methods[0], bci);
    std::string text;
    for (const Kind kind : kinds.locals) text += InfoOf(kind).letter;
    text += '|';
    for (const Kind kind : kinds.stack) text += InfoOf(kind).letter;
    return text;
  }

 private:
  Arena arena_;
};

ClassWriter WithMethod(std::string_view descriptor, size_t locals, const Buffer& bytecode,
                       const std::vector<Buffer>& handlers = {}) {
  ClassWriter writer;
  writer.major = 49;
  writer.AddStaticMethod(descriptor, writer.Code(locals, bytecode, handlers));
  return writer;
}

// Has most kinds of constant and attribute.
Buffer RichClass() {
  ClassWriter w;
  const size_t number = w.Constant(Tag::kLong, U4(1) + U4(2));
  const size_t callee = w.Member(Tag::kMethodref, "f", "(J)Ljava/lang/String;");
  const size_t handle = w.Constant(Tag::kMethodHandle, Assemble(ReferenceKind::kInvokeStatic) + U2s({callee}));
  const size_t site = w.Constant(Tag::kInvokeDynamic, U2s({0, w.NameAndType("g", "(Ljava/lang/String;)I")}));
  const Buffer group = U2s({w.Utf8("value")}) + Assemble('s') + U2s({w.Utf8("group")});
  const Buffer nested = U2s({w.Utf8("a")}) + Assemble('[', 0, 1, 'e') + U2s({w.Utf8("LE;"), w.Utf8("X")});
  const Buffer annotations = Counted({U2s({w.Utf8("LOther;")}) + Counted({nested}),
                                      U2s({w.Utf8("Ljdk/internal/vm/annotation/Contended;")}) + Counted({group})});
  w.fields = {w.Declaration(
      kAccStatic, "x", "J",
      {w.Attribute("ConstantValue", U2s({number})), w.Attribute("RuntimeVisibleAnnotations", annotations)})};
  const Buffer bytecode =
      Assemble(kLdc2W, 0, number, kInvokestatic, 0, callee, kInvokedynamic, 0, site, 0, 0, kTableswitch) + U4(17) +
      U4(5) + U4(5) + U4(17) + Assemble(kWide, kIinc, 0, 0, 1, 0, kReturn, kAthrow);
  const Buffer lines = w.Attribute("LineNumberTable", Counted({U2s({28, 12}), U2s({3, 11})}));
  const Buffer locals = w.Attribute("LocalVariableTable", Counted({U2s({0, 36, w.Utf8("count"), w.Utf8("I"), 0})}));
  w.AddStaticMethod("(I)V", w.Code(1, bytecode, {U2s({0, 6, 35, w.Class("java/lang/Error")})}, {locals, lines}));
  w.attributes = {w.Attribute("SourceFile", U2s({w.Utf8("Sample.java")})),
                  w.Attribute("BootstrapMethods", Counted({U2s({handle, 1, number})})),
                  w.Attribute("InnerClasses", Counted({U2s({w.Class("Sample$In"), 0, 0, kAccStatic})})),
                  w.Attribute("NestMembers", U2s({1, w.Class("Sample$In")})),
                  w.Attribute("Record", Counted({U2s({w.Utf8("x"), w.Utf8("J"), 0})})),
                  w.Attribute("Unknown", U4(7))};
  return w.Finish();
}

TEST_F(ParserTest, ReadsEveryPart) {
  const ParseResult result = Parse(RichClass(), {.expected_name = {}, .privileged = true});
  ASSERT_NE(result.file, nullptr) << result.message;
  const ClassFile& file = *result.file;
  const ConstantTable& constants = file.constants;
  EXPECT_EQ(file.name(), "Sample");
  EXPECT_EQ(constants.Utf8(file.source_file_index), "Sample.java");
  EXPECT_EQ(constants.Bits64(file.fields[0].constant_value_index), 0x100000002U);
  EXPECT_EQ(file.fields[0].vm_annotations, kContended);
  EXPECT_EQ(constants.Utf8(file.fields[0].contended_group), "group");
  EXPECT_EQ(constants.Text(file.nest_members[0]), "Sample$In");
  EXPECT_EQ(file.bootstrap_methods[0].arguments.size(), 1U);
  EXPECT_EQ(file.record_components.size(), 1U);
  const Code& code = file.methods[0].code;
  EXPECT_EQ(code.LineAt(0), -1);
  EXPECT_EQ(code.LineAt(27), 11);
  EXPECT_EQ(code.LineAt(28), 12);
  EXPECT_EQ(code.LocalNameAt(constants, 0, 3), "count");
  const Instruction table = Instruction::Decode(code.bytecode, 11);
  EXPECT_EQ(table.CaseKey(0), 5);
  EXPECT_EQ(table.CaseTarget(0), 28);
  const Instruction step = Instruction::Decode(code.bytecode, table.next());
  EXPECT_EQ(step.opcode, kIinc);
  EXPECT_EQ(step.value, 256);
}

TEST_F(ParserTest, IgnoresVmAnnotationsOfOrdinaryClasses) {
  EXPECT_EQ(Parse(RichClass()).file->fields[0].vm_annotations, 0);
}

TEST_F(ParserTest, RejectsEveryTruncation) {
  for (Buffer bytes = RichClass(); !bytes.empty();) {
    bytes.pop_back();
    ASSERT_EQ(Parse(bytes).message, "Truncated class file") << bytes.size();
  }
}

TEST_F(ParserTest, MutantsAreRejectedOrSafeToAnalyse) {
  const Buffer original = RichClass();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    Buffer bytes = original;
    for (int i = 0; i <= round % 3; ++i) bytes[random() % bytes.size()] = random() >> (round % 2 == 0 ? 24 : 27);
    Arena arena;
    const ParseResult result = ParseClassFile(bytes, {.expected_name = {}, .privileged = true}, arena);
    ASSERT_NE(result.file == nullptr, result.message.empty()) << round;
    if (result.file == nullptr) continue;
    ++accepted;
    const MethodInfo& method = result.file->methods[0];
    const Code& code = method.code;
    for (size_t bci = 0; bci < code.bytecode.size(); bci = Instruction::Decode(code.bytecode, bci).next()) {
      ASSERT_EQ(InferSlotKinds(result.file->constants, method, bci).locals.size(), code.max_locals) << round;
      ASSERT_GE(code.LineAt(bci), -1) << round;
    }
  }
  EXPECT_GT(accepted, 1000);
}

TEST_F(ParserTest, NamesWhatIsWrongWithAVersion) {
  const auto verdict = [&](size_t major, size_t minor) {
    ClassWriter writer;
    writer.major = major;
    writer.minor = minor;
    return Verdict(writer);
  };
  EXPECT_EQ(verdict(45, 3), "ok");
  EXPECT_EQ(verdict(55, 7), "ok");
  EXPECT_EQ(
      verdict(44, 0),
      "UnsupportedClassVersionError: Sample (class file version 44.0) was compiled with an invalid major version");
  EXPECT_TRUE(verdict(70, 0).ends_with("only recognizes class file versions up to 69.0"));
  EXPECT_TRUE(verdict(56, 1).ends_with("invalid non-zero minor version"));
  EXPECT_TRUE(verdict(68, 65535).ends_with("preview features for class file version 69.65535"));
  EXPECT_TRUE(verdict(69, 65535).ends_with("Try running with '--enable-preview'"));
}

TEST_F(ParserTest, NamesFormatErrors) {
  ClassWriter twins;
  twins.fields = {twins.Declaration(0, "f", "I"), twins.Declaration(0, "f", "I")};
  EXPECT_EQ(Verdict(twins), R"(ClassFormatError: Duplicate field name "f" with signature "I" in class file Sample)");
  ClassWriter flags;
  flags.fields = {flags.Declaration(kAccFinal | kAccVolatile, "f", "I")};
  EXPECT_EQ(Verdict(flags), "ClassFormatError: Illegal field modifiers in class Sample: 0x50");
  ClassWriter sort;
  sort.Member(Tag::kFieldref, "f", "()V");
  EXPECT_EQ(Verdict(sort), R"(ClassFormatError: Field "f" in class Sample has illegal signature "()V")");
  ClassWriter site;
  site.Constant(Tag::kInvokeDynamic, U2s({0, site.NameAndType("g", "()V")}));
  EXPECT_EQ(Verdict(site), "ClassFormatError: Missing BootstrapMethods attribute in class file Sample");
  ClassWriter module;
  module.access_flags = kAccModule;
  EXPECT_EQ(Verdict(module), "NoClassDefFoundError: Sample is not a class because access_flag ACC_MODULE is set");
}

TEST_F(ParserTest, NormalisesOldFiles) {
  ClassWriter writer;
  writer.major = 45;
  writer.access_flags = kAccInterface | kAccSuper;
  writer.methods = {writer.Declaration(kAccNative, "<clinit>", "()V", {writer.Code(0, Assemble(kReturn))})};
  const ParseResult result = Parse(writer.Finish());
  ASSERT_NE(result.file, nullptr) << result.message;
  EXPECT_EQ(result.file->access_flags, kAccInterface | kAccSuper | kAccAbstract);
  EXPECT_EQ(result.file->methods[0].access_flags, kAccStatic);
}

TEST_F(ParserTest, ChecksTheStaticConstraintsOfCode) {
  const std::string bad_target = "VerifyError: Illegal target of jump or branch";
  const std::string off_end = "VerifyError: Control flow falls through code end";
  EXPECT_EQ(CodeVerdict(Assemble(kLdc2W, 0, 1, kLstore0, kReturn)), "ok");
  EXPECT_EQ(CodeVerdict(Assemble(kLdc2W, 0, 1, kLstore1, kReturn)), "VerifyError: Illegal local variable number");
  EXPECT_EQ(CodeVerdict(Assemble(kLdc, 1, kReturn)), "VerifyError: Invalid constant pool type in ldc");
  EXPECT_EQ(CodeVerdict(Assemble(kNew, 0, 1, kReturn)), "VerifyError: Illegal type at constant pool entry");
  EXPECT_EQ(CodeVerdict(Assemble(kNewarray, 3, kReturn)), "VerifyError: Illegal primitive array type");
  EXPECT_EQ(CodeVerdict(Assemble(kGoto, 0, 1)), bad_target);
  EXPECT_EQ(CodeVerdict(Assemble(kGoto, -1, -1)), bad_target);
  EXPECT_EQ(CodeVerdict(Assemble(kNop, kGotoW) + U4(INT32_MAX)), bad_target);
  EXPECT_EQ(CodeVerdict(Assemble(kBipush, 0, kReturn), 69, {U2s({0, 2, 1, 0})}),
            "VerifyError: Illegal exception table handler_pc");
  EXPECT_EQ(CodeVerdict(Assemble(kReturn, kNop)), off_end);
  EXPECT_EQ(CodeVerdict(Assemble(kReturn, kNop), 49), "ok");
  EXPECT_EQ(CodeVerdict(Assemble(kNop), 49), off_end);
  for (const Buffer& bytecode :
       {Assemble(kSipush, 0), Assemble(kWide, kNop, 0, 0), Assemble(kOpcodeCount), Assemble(kRet, 0),
        Assemble(kTableswitch, 0, 0, 0) + U4(0) + U4(1U << 31) + U4(INT32_MAX)}) {
    EXPECT_EQ(CodeVerdict(bytecode), "VerifyError: Bad instruction");
  }
}

TEST_F(ParserTest, KindsFollowArgumentsStoresAndShuffles) {
  const ClassWriter writer = WithMethod(
      "(ZJ[I)V", 5, Assemble(kAload3, kLload1, kDup2X1, kFconst0, kFstore2, kAconstNull, kFconst1, kSwap, kReturn));
  EXPECT_EQ(KindsAt(writer, 0), "IJVLV|");
  EXPECT_EQ(KindsAt(writer, 3), "IJVLV|JVLJV");
  EXPECT_EQ(KindsAt(writer, 8), "IVFLV|JVLJVFL");
}

TEST_F(ParserTest, KindsThatDisagreeAtALoopsHeadAreVoid) {
  const ClassWriter writer = WithMethod("([I[I)V", 2, Assemble(kNop, kIconst0, kIstore0, kGoto, -1, -2));
  EXPECT_EQ(KindsAt(writer, 0), "LL|");
  EXPECT_EQ(KindsAt(writer, 1), "VL|");
  EXPECT_EQ(KindsAt(writer, 3), "IL|");
}

TEST_F(ParserTest, AHandlerSeesTheLocalsBeforeEachInstructionOfItsRange) {
  const Buffer bytecode = Assemble(kIconst0, kIstore0, kAconstNull, kAstore0, kIconst0, kIstore1, kReturn, kAthrow);
  EXPECT_EQ(KindsAt(WithMethod("([I[I)V", 2, bytecode, {U2s({0, 6, 7, 0})}), 7), "VL|L");
}

TEST_F(ParserTest, EachSubroutineReturnsToItsOwnCallers) {
  const ClassWriter writer = WithMethod("()V", 2,
                                        Assemble(kJsr, 0, 11, kAconstNull, kJsr, 0, 10, kJsr, 0, 7, kReturn,  // 0
                                                 kAstore0, kRet, 0,                                           // 11
                                                 kAstore0, kIconst0, kIstore1, kRet, 0));                     // 14
  EXPECT_EQ(KindsAt(writer, 3), "VV|");
  EXPECT_EQ(KindsAt(writer, 14), "VV|LV");
  EXPECT_EQ(KindsAt(writer, 10), "VI|L");
}

TEST_F(ParserTest, KindsScaleToTheLongestMethod) {
  // The jumps lead backwards from the end, which is the worst order for a sweep.
  constexpr int kJumps = 21'800;
  Buffer bytecode = Assemble(kGotoW) + U4(5 + (3 * kJumps)) + Assemble(kNop, kNop, kReturn);
  for (int i = 0; i < kJumps; ++i) bytecode = std::move(bytecode) + Assemble(kGoto, -1, -3);
  EXPECT_EQ(KindsAt(WithMethod("([I)V", 200, bytecode), 7), "L" + std::string(199, 'V') + "|");
}

}  // namespace
}  // namespace heddle
