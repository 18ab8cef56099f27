// The opcode table (JVMS chapter 6).
#pragma once

#include <cstdint>

// X(name, mnemonic, length, effect), in the order of the opcodes' values. A length of 0 varies. The effect is
// "popped:pushed" in the letters I, J, F, D and L; it is empty where it depends on the operands or on the stack.
#define HEDDLE_OPCODES(X)                       \
  X(kNop, "nop", 1, ":")                        \
  X(kAconstNull, "aconst_null", 1, ":L")        \
  X(kIconstM1, "iconst_m1", 1, ":I")            \
  X(kIconst0, "iconst_0", 1, ":I")              \
  X(kIconst1, "iconst_1", 1, ":I")              \
  X(kIconst2, "iconst_2", 1, ":I")              \
  X(kIconst3, "iconst_3", 1, ":I")              \
  X(kIconst4, "iconst_4", 1, ":I")              \
  X(kIconst5, "iconst_5", 1, ":I")              \
  X(kLconst0, "lconst_0", 1, ":J")              \
  X(kLconst1, "lconst_1", 1, ":J")              \
  X(kFconst0, "fconst_0", 1, ":F")              \
  X(kFconst1, "fconst_1", 1, ":F")              \
  X(kFconst2, "fconst_2", 1, ":F")              \
  X(kDconst0, "dconst_0", 1, ":D")              \
  X(kDconst1, "dconst_1", 1, ":D")              \
  X(kBipush, "bipush", 2, ":I")                 \
  X(kSipush, "sipush", 3, ":I")                 \
  X(kLdc, "ldc", 2, "")                         \
  X(kLdcW, "ldc_w", 3, "")                      \
  X(kLdc2W, "ldc2_w", 3, "")                    \
  X(kIload, "iload", 2, ":I")                   \
  X(kLload, "lload", 2, ":J")                   \
  X(kFload, "fload", 2, ":F")                   \
  X(kDload, "dload", 2, ":D")                   \
  X(kAload, "aload", 2, ":L")                   \
  X(kIload0, "iload_0", 1, ":I")                \
  X(kIload1, "iload_1", 1, ":I")                \
  X(kIload2, "iload_2", 1, ":I")                \
  X(kIload3, "iload_3", 1, ":I")                \
  X(kLload0, "lload_0", 1, ":J")                \
  X(kLload1, "lload_1", 1, ":J")                \
  X(kLload2, "lload_2", 1, ":J")                \
  X(kLload3, "lload_3", 1, ":J")                \
  X(kFload0, "fload_0", 1, ":F")                \
  X(kFload1, "fload_1", 1, ":F")                \
  X(kFload2, "fload_2", 1, ":F")                \
  X(kFload3, "fload_3", 1, ":F")                \
  X(kDload0, "dload_0", 1, ":D")                \
  X(kDload1, "dload_1", 1, ":D")                \
  X(kDload2, "dload_2", 1, ":D")                \
  X(kDload3, "dload_3", 1, ":D")                \
  X(kAload0, "aload_0", 1, ":L")                \
  X(kAload1, "aload_1", 1, ":L")                \
  X(kAload2, "aload_2", 1, ":L")                \
  X(kAload3, "aload_3", 1, ":L")                \
  X(kIaload, "iaload", 1, "LI:I")               \
  X(kLaload, "laload", 1, "LI:J")               \
  X(kFaload, "faload", 1, "LI:F")               \
  X(kDaload, "daload", 1, "LI:D")               \
  X(kAaload, "aaload", 1, "LI:L")               \
  X(kBaload, "baload", 1, "LI:I")               \
  X(kCaload, "caload", 1, "LI:I")               \
  X(kSaload, "saload", 1, "LI:I")               \
  X(kIstore, "istore", 2, "I:")                 \
  X(kLstore, "lstore", 2, "J:")                 \
  X(kFstore, "fstore", 2, "F:")                 \
  X(kDstore, "dstore", 2, "D:")                 \
  X(kAstore, "astore", 2, "L:")                 \
  X(kIstore0, "istore_0", 1, "I:")              \
  X(kIstore1, "istore_1", 1, "I:")              \
  X(kIstore2, "istore_2", 1, "I:")              \
  X(kIstore3, "istore_3", 1, "I:")              \
  X(kLstore0, "lstore_0", 1, "J:")              \
  X(kLstore1, "lstore_1", 1, "J:")              \
  X(kLstore2, "lstore_2", 1, "J:")              \
  X(kLstore3, "lstore_3", 1, "J:")              \
  X(kFstore0, "fstore_0", 1, "F:")              \
  X(kFstore1, "fstore_1", 1, "F:")              \
  X(kFstore2, "fstore_2", 1, "F:")              \
  X(kFstore3, "fstore_3", 1, "F:")              \
  X(kDstore0, "dstore_0", 1, "D:")              \
  X(kDstore1, "dstore_1", 1, "D:")              \
  X(kDstore2, "dstore_2", 1, "D:")              \
  X(kDstore3, "dstore_3", 1, "D:")              \
  X(kAstore0, "astore_0", 1, "L:")              \
  X(kAstore1, "astore_1", 1, "L:")              \
  X(kAstore2, "astore_2", 1, "L:")              \
  X(kAstore3, "astore_3", 1, "L:")              \
  X(kIastore, "iastore", 1, "LII:")             \
  X(kLastore, "lastore", 1, "LIJ:")             \
  X(kFastore, "fastore", 1, "LIF:")             \
  X(kDastore, "dastore", 1, "LID:")             \
  X(kAastore, "aastore", 1, "LIL:")             \
  X(kBastore, "bastore", 1, "LII:")             \
  X(kCastore, "castore", 1, "LII:")             \
  X(kSastore, "sastore", 1, "LII:")             \
  X(kPop, "pop", 1, "")                         \
  X(kPop2, "pop2", 1, "")                       \
  X(kDup, "dup", 1, "")                         \
  X(kDupX1, "dup_x1", 1, "")                    \
  X(kDupX2, "dup_x2", 1, "")                    \
  X(kDup2, "dup2", 1, "")                       \
  X(kDup2X1, "dup2_x1", 1, "")                  \
  X(kDup2X2, "dup2_x2", 1, "")                  \
  X(kSwap, "swap", 1, "")                       \
  X(kIadd, "iadd", 1, "II:I")                   \
  X(kLadd, "ladd", 1, "JJ:J")                   \
  X(kFadd, "fadd", 1, "FF:F")                   \
  X(kDadd, "dadd", 1, "DD:D")                   \
  X(kIsub, "isub", 1, "II:I")                   \
  X(kLsub, "lsub", 1, "JJ:J")                   \
  X(kFsub, "fsub", 1, "FF:F")                   \
  X(kDsub, "dsub", 1, "DD:D")                   \
  X(kImul, "imul", 1, "II:I")                   \
  X(kLmul, "lmul", 1, "JJ:J")                   \
  X(kFmul, "fmul", 1, "FF:F")                   \
  X(kDmul, "dmul", 1, "DD:D")                   \
  X(kIdiv, "idiv", 1, "II:I")                   \
  X(kLdiv, "ldiv", 1, "JJ:J")                   \
  X(kFdiv, "fdiv", 1, "FF:F")                   \
  X(kDdiv, "ddiv", 1, "DD:D")                   \
  X(kIrem, "irem", 1, "II:I")                   \
  X(kLrem, "lrem", 1, "JJ:J")                   \
  X(kFrem, "frem", 1, "FF:F")                   \
  X(kDrem, "drem", 1, "DD:D")                   \
  X(kIneg, "ineg", 1, "I:I")                    \
  X(kLneg, "lneg", 1, "J:J")                    \
  X(kFneg, "fneg", 1, "F:F")                    \
  X(kDneg, "dneg", 1, "D:D")                    \
  X(kIshl, "ishl", 1, "II:I")                   \
  X(kLshl, "lshl", 1, "JI:J")                   \
  X(kIshr, "ishr", 1, "II:I")                   \
  X(kLshr, "lshr", 1, "JI:J")                   \
  X(kIushr, "iushr", 1, "II:I")                 \
  X(kLushr, "lushr", 1, "JI:J")                 \
  X(kIand, "iand", 1, "II:I")                   \
  X(kLand, "land", 1, "JJ:J")                   \
  X(kIor, "ior", 1, "II:I")                     \
  X(kLor, "lor", 1, "JJ:J")                     \
  X(kIxor, "ixor", 1, "II:I")                   \
  X(kLxor, "lxor", 1, "JJ:J")                   \
  X(kIinc, "iinc", 3, ":")                      \
  X(kI2l, "i2l", 1, "I:J")                      \
  X(kI2f, "i2f", 1, "I:F")                      \
  X(kI2d, "i2d", 1, "I:D")                      \
  X(kL2i, "l2i", 1, "J:I")                      \
  X(kL2f, "l2f", 1, "J:F")                      \
  X(kL2d, "l2d", 1, "J:D")                      \
  X(kF2i, "f2i", 1, "F:I")                      \
  X(kF2l, "f2l", 1, "F:J")                      \
  X(kF2d, "f2d", 1, "F:D")                      \
  X(kD2i, "d2i", 1, "D:I")                      \
  X(kD2l, "d2l", 1, "D:J")                      \
  X(kD2f, "d2f", 1, "D:F")                      \
  X(kI2b, "i2b", 1, "I:I")                      \
  X(kI2c, "i2c", 1, "I:I")                      \
  X(kI2s, "i2s", 1, "I:I")                      \
  X(kLcmp, "lcmp", 1, "JJ:I")                   \
  X(kFcmpl, "fcmpl", 1, "FF:I")                 \
  X(kFcmpg, "fcmpg", 1, "FF:I")                 \
  X(kDcmpl, "dcmpl", 1, "DD:I")                 \
  X(kDcmpg, "dcmpg", 1, "DD:I")                 \
  X(kIfeq, "ifeq", 3, "I:")                     \
  X(kIfne, "ifne", 3, "I:")                     \
  X(kIflt, "iflt", 3, "I:")                     \
  X(kIfge, "ifge", 3, "I:")                     \
  X(kIfgt, "ifgt", 3, "I:")                     \
  X(kIfle, "ifle", 3, "I:")                     \
  X(kIfIcmpeq, "if_icmpeq", 3, "II:")           \
  X(kIfIcmpne, "if_icmpne", 3, "II:")           \
  X(kIfIcmplt, "if_icmplt", 3, "II:")           \
  X(kIfIcmpge, "if_icmpge", 3, "II:")           \
  X(kIfIcmpgt, "if_icmpgt", 3, "II:")           \
  X(kIfIcmple, "if_icmple", 3, "II:")           \
  X(kIfAcmpeq, "if_acmpeq", 3, "LL:")           \
  X(kIfAcmpne, "if_acmpne", 3, "LL:")           \
  X(kGoto, "goto", 3, ":")                      \
  X(kJsr, "jsr", 3, "")                         \
  X(kRet, "ret", 2, ":")                        \
  X(kTableswitch, "tableswitch", 0, "I:")       \
  X(kLookupswitch, "lookupswitch", 0, "I:")     \
  X(kIreturn, "ireturn", 1, "I:")               \
  X(kLreturn, "lreturn", 1, "J:")               \
  X(kFreturn, "freturn", 1, "F:")               \
  X(kDreturn, "dreturn", 1, "D:")               \
  X(kAreturn, "areturn", 1, "L:")               \
  X(kReturn, "return", 1, ":")                  \
  X(kGetstatic, "getstatic", 3, "")             \
  X(kPutstatic, "putstatic", 3, "")             \
  X(kGetfield, "getfield", 3, "")               \
  X(kPutfield, "putfield", 3, "")               \
  X(kInvokevirtual, "invokevirtual", 3, "")     \
  X(kInvokespecial, "invokespecial", 3, "")     \
  X(kInvokestatic, "invokestatic", 3, "")       \
  X(kInvokeinterface, "invokeinterface", 5, "") \
  X(kInvokedynamic, "invokedynamic", 5, "")     \
  X(kNew, "new", 3, ":L")                       \
  X(kNewarray, "newarray", 2, "I:L")            \
  X(kAnewarray, "anewarray", 3, "I:L")          \
  X(kArraylength, "arraylength", 1, "L:I")      \
  X(kAthrow, "athrow", 1, "L:")                 \
  X(kCheckcast, "checkcast", 3, "L:L")          \
  X(kInstanceof, "instanceof", 3, "L:I")        \
  X(kMonitorenter, "monitorenter", 1, "L:")     \
  X(kMonitorexit, "monitorexit", 1, "L:")       \
  X(kWide, "wide", 0, "")                       \
  X(kMultianewarray, "multianewarray", 4, "")   \
  X(kIfnull, "ifnull", 3, "L:")                 \
  X(kIfnonnull, "ifnonnull", 3, "L:")           \
  X(kGotoW, "goto_w", 5, ":")                   \
  X(kJsrW, "jsr_w", 5, "")

namespace heddle {

#define HEDDLE_OPCODE_NAME(name, mnemonic, length, effect) name,
enum class Opcode : uint8_t { HEDDLE_OPCODES(HEDDLE_OPCODE_NAME) };
#undef HEDDLE_OPCODE_NAME

struct OpcodeInfo {
  const char* mnemonic;
  uint8_t length;
  const char* effect;
};

#define HEDDLE_OPCODE_INFO(name, mnemonic, length, effect) {mnemonic, length, effect},
inline constexpr OpcodeInfo kOpcodeInfo[] = {HEDDLE_OPCODES(HEDDLE_OPCODE_INFO)};
#undef HEDDLE_OPCODE_INFO

inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kJsrW) + 1;
static_assert(kOpcodeCount == 202);

constexpr const OpcodeInfo& InfoOf(Opcode opcode) { return kOpcodeInfo[static_cast<int>(opcode)]; }

}  // namespace heddle
