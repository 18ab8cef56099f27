#include <bit>
#include <cstdint>

#include "src/compiler/x64/code_generator.h"

namespace heddle::compiler::x64 {
namespace {

using Generator = Xbyak::CodeGenerator;

// One floating operation in its four encodings. Each pair is for floats, then for doubles.
struct FloatingInstruction {
  Op op;
  void (Generator::* sse[2])(const Xbyak::Xmm&, const Xbyak::Operand&);
  void (Generator::* avx[2])(const Xbyak::Xmm&, const Xbyak::Operand&, const Xbyak::Operand&);
};

constexpr FloatingInstruction kFloatingInstructions[] = {
    {Op::kAdd, {&Generator::addss, &Generator::addsd}, {&Generator::vaddss, &Generator::vaddsd}},
    {Op::kSub, {&Generator::subss, &Generator::subsd}, {&Generator::vsubss, &Generator::vsubsd}},
    {Op::kMul, {&Generator::mulss, &Generator::mulsd}, {&Generator::vmulss, &Generator::vmulsd}},
    {Op::kDiv, {&Generator::divss, &Generator::divsd}, {&Generator::vdivss, &Generator::vdivsd}},
    {Op::kMin, {&Generator::minss, &Generator::minsd}, {&Generator::vminss, &Generator::vminsd}},
    {Op::kMax, {&Generator::maxss, &Generator::maxsd}, {&Generator::vmaxss, &Generator::vmaxsd}},
};

constexpr uint8_t kNoInexactException = 8;

}  // namespace

void MethodGenerator::EmitInteger(const Node& node) {
  const Reg result = OutRegister(node);
  const Reg scratch = RegisterOf(rax.getIdx(), node.type);
  switch (node.op) {
    case Op::kDiv:
    case Op::kRem:
      return EmitDivision(node);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft:
      return EmitShift(node);
    case Op::kMin:
    case Op::kMax:
      return EmitMinMax(node);
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh:
      LoadInput(rax, node, 1);
      node.Is(Op::kMulHigh) ? imul(InRegister(node, 0)) : mul(InRegister(node, 0));
      return SetResult(node, rdx);
    case Op::kNeg:
    case Op::kByteSwap:
      LoadInput(result, node, 0);
      return node.Is(Op::kNeg) ? neg(result) : bswap(result);
    case Op::kAbs:
      LoadInput(scratch, node, 0);
      neg(scratch);
      cmovs(scratch, InRegister(node, 0));
      return SetResult(node, scratch);
    case Op::kPopCount:
      return popcnt(RegisterOf(result.getIdx(), node.input(0)->type), InRegister(node, 0));
    case Op::kLeadingZeros:
      return lzcnt(RegisterOf(result.getIdx(), node.input(0)->type), InRegister(node, 0));
    case Op::kTrailingZeros:
      return tzcnt(RegisterOf(result.getIdx(), node.input(0)->type), InRegister(node, 0));
    case Op::kNarrow:
      if (node.kind == Kind::kByte) return movsx(result, InRegister(node, 0).cvt8());
      return node.kind == Kind::kChar ? movzx(result, InRegister(node, 0).cvt16())
                                      : movsx(result, InRegister(node, 0).cvt16());
    case Op::kAddExact:
    case Op::kSubExact:
    case Op::kMulExact:
      EmitTwoAddress(node, scratch);
      Jump(AddSlowPath(node, &MethodGenerator::EmitTrapPath).entry, Cc::kO);
      return SetResult(node, scratch);
    default:
      break;
  }
  if (TryEmitAddressArithmetic(node)) return;
  const bool overwrites_right = Out(node) == In(node, 1) && Out(node) != In(node, 0) && !node.Has(kCommutes);
  EmitTwoAddress(node, overwrites_right ? scratch : result);
  if (overwrites_right) SetResult(node, scratch);
}

void MethodGenerator::EmitTwoAddress(const Node& node, const Reg& result) {
  const size_t second = node.Has(kCommutes) && In(node, 1) == Location::Register(result.getIdx()) ? 0 : 1;
  const bool multiplies = node.Is(Op::kMul) || node.Is(Op::kMulExact);
  const Node* right = node.input(second);
  if (multiplies && IsImmediate(right)) return imul(result, InRegister(node, 0), static_cast<int>(right->imm));
  LoadInput(result, node, 1 - second);
  const auto apply = [&](const auto& operand) {
    switch (node.op) {
      case Op::kAdd:
      case Op::kAddExact:
        return add(result, operand);
      case Op::kSub:
      case Op::kSubExact:
        return sub(result, operand);
      case Op::kAnd:
        return and_(result, operand);
      case Op::kOr:
        return or_(result, operand);
      default:
        HEDDLE_CHECK(node.Is(Op::kXor));
        return xor_(result, operand);
    }
  };
  if (multiplies) return imul(result, InOperand(node, second));
  IsImmediate(right) ? apply(static_cast<uint32_t>(right->imm))
                     : apply(static_cast<const Xbyak::Operand&>(InOperand(node, second)));
}

// The forms that need no copy of the first operand, or that beat a multiplication.
bool MethodGenerator::TryEmitAddressArithmetic(const Node& node) {
  if (!In(node, 0).is_register()) return false;
  const Reg result = OutRegister(node);
  const Xbyak::Reg64 left = InRegister(node, 0).cvt64();
  const Node* right = node.input(1);
  if (node.Is(Op::kAdd) && Out(node) != In(node, 0) && Out(node) != In(node, 1)) {
    if (!IsImmediate(right) && !In(node, 1).is_register()) return false;
    lea(result,
        IsImmediate(right) ? ptr[left + static_cast<size_t>(right->imm)] : ptr[left + InRegister(node, 1).cvt64()]);
  } else if (node.Is(Op::kAnd) && right->IsInteger(UINT8_MAX)) {
    movzx(result.cvt32(), left.cvt8());
  } else if (node.Is(Op::kAnd) && right->IsInteger(UINT32_MAX)) {
    mov(result.cvt32(), left.cvt32());
  } else if (node.Is(Op::kMul) && (right->IsInteger(3) || right->IsInteger(5) || right->IsInteger(9))) {
    lea(result, ptr[left + left * static_cast<int>(right->imm - 1)]);
  } else if (node.Is(Op::kMul) && IsImmediate(right) && right->imm > 0 &&
             std::has_single_bit(static_cast<uint64_t>(right->imm) + 1)) {
    const Reg scratch = RegisterOf(rax.getIdx(), node.type);
    mov(scratch, InRegister(node, 0));
    LoadInput(result, node, 0);
    shl(result, std::countr_one(static_cast<uint64_t>(right->imm)));
    sub(result, scratch);
  } else {
    return false;
  }
  return true;
}

// idiv faults on the one quotient that overflows, so a divisor of -1 goes around it.
void MethodGenerator::EmitDivision(const Node& node) {
  SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitDivisionByMinusOne);
  LoadInput(rax, node, 0);
  cmp(InOperand(node, 1), -1);
  Jump(path.entry, Cc::kE);
  IsWide(node.type) ? cqo() : cdq();
  idiv(InOperand(node, 1));
  Bind(path.resume);
  SetResult(node, node.Is(Op::kDiv) ? rax : rdx);
}

void MethodGenerator::EmitDivisionByMinusOne(SlowPath& path) {
  neg(rax);
  xor_(edx, edx);
  Jump(path.resume);
}

void MethodGenerator::EmitShift(const Node& node) {
  const Reg result = OutRegister(node);
  const auto shift = [&](const Reg& value, const auto& count) {
    if (node.Is(Op::kShl)) return shl(value, count);
    if (node.Is(Op::kShr)) return sar(value, count);
    return node.Is(Op::kUshr) ? shr(value, count) : rol(value, count);
  };
  if (node.input(1)->is_constant()) {
    LoadInput(result, node, 0);
    return shift(result, static_cast<int>(node.input(1)->imm));
  }
  if (CpuFeatures().bmi2 && !node.Is(Op::kRotateLeft)) {
    const Location count = In(node, 1);
    if (!count.is_register()) LoadInput(rax, node, 1);
    const Reg by = RegisterOf(count.is_register() ? count.index : rax.getIdx(), node.type);
    if (node.Is(Op::kShl)) return shlx(result, InRegister(node, 0), by);
    return node.Is(Op::kShr) ? sarx(result, InRegister(node, 0), by) : shrx(result, InRegister(node, 0), by);
  }
  LoadInput(rax, node, 0);
  mov(rdx, rcx);
  LoadInput(rcx, node, 1);
  shift(RegisterOf(rax.getIdx(), node.type), cl);
  mov(rcx, rdx);
  SetResult(node, rax);
}

void MethodGenerator::EmitMinMax(const Node& node) {
  const Reg result = OutRegister(node);
  const size_t second = Out(node) == In(node, 1) ? 0 : 1;
  LoadInput(result, node, 1 - second);
  cmp(result, InOperand(node, second));
  MoveIf(node.Is(Op::kMin) ? Cc::kG : Cc::kL, result, InOperand(node, second));
}

void MethodGenerator::EmitFloating(const Node& node) {
  const Xmm result = OutXmm(node);
  const bool is_double = IsWide(node.type);
  const int64_t sign = is_double ? INT64_MIN : int64_t{1} << 31;
  switch (node.op) {
    case Op::kNeg:
    case Op::kAbs:
      movsd(xmm15, ConstantAddress(node.Is(Op::kNeg) ? sign : ~sign, Type::kDouble));
      LoadInput(result, node, 0);
      return node.Is(Op::kNeg) ? xorps(result, xmm15) : andps(result, xmm15);
    case Op::kSqrt:
      LoadInput(result, node, 0);
      return is_double ? sqrtsd(result, result) : sqrtss(result, result);
    case Op::kRound:
      LoadInput(result, node, 0);
      return roundsd(result, result, kNoInexactException | node.imm);
    case Op::kFma:
      LoadInput(xmm15, node, 2);
      is_double ? vfmadd231sd(xmm15, InXmm(node, 0), InXmm(node, 1))
                : vfmadd231ss(xmm15, InXmm(node, 0), InXmm(node, 1));
      return SetResult(node, xmm15);
    case Op::kMin:
    case Op::kMax: {
      SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitFloatingTie);
      CompareFloating(InXmm(node, 0), InXmm(node, 1), node.type);
      Jump(path.entry, Cc::kE);
      EmitFloatingBinary(node);
      return Bind(path.resume);
    }
    default:
      return EmitFloatingBinary(node);
  }
}

void MethodGenerator::EmitFloatingBinary(const Node& node) {
  const FloatingInstruction* instruction = kFloatingInstructions;
  while (instruction->op != node.op) ++instruction;
  const int width = IsWide(node.type) ? 1 : 0;
  if (CpuFeatures().avx) return (this->*instruction->avx[width])(OutXmm(node), InXmm(node, 0), InOperand(node, 1));
  const Xmm result = Out(node) == In(node, 1) ? xmm15 : OutXmm(node);
  LoadInput(result, node, 0);
  (this->*instruction->sse[width])(result, InOperand(node, 1));
  SetResult(node, result);
}

// The operands of a minimum or a maximum are equal, though they may be zeros of either sign, or one is NaN.
void MethodGenerator::EmitFloatingTie(SlowPath& path) {
  const Node& node = *path.node;
  const Xmm right = InXmm(node, 1);
  LoadInput(xmm15, node, 0);
  SkipIf(Cc::kP, [&] { node.Is(Op::kMin) ? orps(xmm15, right) : andps(xmm15, right); });
  SkipIf(Cc::kNp, [&] { IsWide(node.type) ? addsd(xmm15, right) : addss(xmm15, right); });
  SetResult(node, xmm15);
  Jump(path.resume);
}

void MethodGenerator::EmitConversion(const Node& node) {
  const Type from = node.input(0)->type;
  if (node.Is(Op::kBitCast)) return EmitMove({Out(node), In(node, 0), node.type});
  if (IsIntegral(from) && IsIntegral(node.type)) {
    const Xbyak::Reg32 low = InRegister(node, 0).cvt32();
    return IsWide(node.type) ? movsxd(OutRegister(node).cvt64(), low) : mov(OutRegister(node), low);
  }
  if (IsIntegral(node.type)) {
    SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitSaturation);
    const Reg result = OutRegister(node);
    IsWide(from) ? cvttsd2si(result, InXmm(node, 0)) : cvttss2si(result, InXmm(node, 0));
    cmp(result, 1);
    Jump(path.entry, Cc::kO);
    return Bind(path.resume);
  }
  // The instructions keep the rest of their target, and would wait for whatever wrote it last.
  const Xmm result = OutXmm(node);
  if (Out(node) != In(node, 0)) xorps(result, result);
  if (IsIntegral(from))
    return IsWide(node.type) ? cvtsi2sd(result, InRegister(node, 0)) : cvtsi2ss(result, InRegister(node, 0));
  IsWide(node.type) ? cvtss2sd(result, InXmm(node, 0)) : cvtsd2ss(result, InXmm(node, 0));
}

// The conversion gave the least integer, which it also does for NaN and for anything too large.
void MethodGenerator::EmitSaturation(SlowPath& path) {
  const Node& node = *path.node;
  const Reg result = OutRegister(node);
  xorps(xmm15, xmm15);
  CompareFloating(InXmm(node, 0), xmm15, node.input(0)->type);
  SkipIf(Cc::kBe, [&] { not_(result); });
  SkipIf(Cc::kNp, [&] { mov(result, 0); });
  Jump(path.resume);
}

}  // namespace heddle::compiler::x64
