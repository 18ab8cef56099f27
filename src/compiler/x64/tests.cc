// Comparisons and type tests, as branches and as values.
#include <bit>
#include <cstddef>

#include "src/compiler/x64/code_generator.h"

namespace heddle::compiler::x64 {
namespace {

// It takes the parity flag too.
bool IsFloatingEquality(const Node& node) {
  return IsFloating(node.input(0)->type) && node.condition <= Condition::kNotEqual;
}

}  // namespace

void MethodGenerator::CompareFloating(const Xmm& left, const Xbyak::Operand& right, Type type) {
  IsWide(type) ? ucomisd(left, right) : ucomiss(left, right);
}

Cc MethodGenerator::EmitComparison(const Node& node) {
  const Type type = node.input(0)->type;
  Condition condition = node.condition;
  if (IsFloating(type)) {
    // An unordered result looks like "below", so the operands go in the order that gives it the right outcome.
    const bool is_less = condition == Condition::kLess || condition == Condition::kLessEqual;
    const bool is_strict = condition == Condition::kLess || condition == Condition::kGreater;
    if (IsFloatingEquality(node) || is_less == node.if_unordered) {
      CompareFloating(InXmm(node, 0), InOperand(node, 1), type);
    } else {
      const bool is_loaded = In(node, 1).is_register();
      if (!is_loaded) LoadInput(xmm15, node, 1);
      CompareFloating(is_loaded ? InXmm(node, 1) : xmm15, InXmm(node, 0), type);
    }
    if (node.if_unordered) return is_strict ? Cc::kB : Cc::kBe;
    return is_strict ? Cc::kA : Cc::kAe;
  }
  const Reg left = InRegister(node, 0);
  const Node* right = node.input(1);
  if (!IsImmediate(right)) {
    cmp(left, InOperand(node, 1));
  } else if (right->imm == 0) {
    test(left, left);
  } else {
    cmp(left, static_cast<uint32_t>(right->imm));
  }
  constexpr Cc kCodes[] = {Cc::kE, Cc::kNe, Cc::kL, Cc::kGe, Cc::kG, Cc::kLe, Cc::kB, Cc::kAe, Cc::kA, Cc::kBe};
  return kCodes[static_cast<int>(condition)];
}

void MethodGenerator::JumpIf(const Node& node, bool outcome, Target& target) {
  if (IsTypeTest(node.condition)) {
    return JumpIfSubtype(
        node, outcome == (node.condition == Condition::kSubtype || node.condition == Condition::kCastable), target);
  }
  const Cc cc = EmitComparison(node);
  if (!IsFloatingEquality(node)) return Jump(target, outcome ? cc : !cc);
  if (outcome == (node.condition == Condition::kEqual)) return SkipIf(Cc::kP, [&] { Jump(target, Cc::kE); });
  Jump(target, Cc::kP);
  Jump(target, Cc::kNe);
}

// As Klass::IsSubtypeOf.
void MethodGenerator::JumpIfSubtype(const Node& node, bool outcome, Target& target) {
  Target next;
  Target& yes = outcome ? target : next;
  Target& no = outcome ? next : target;
  Reg klass = InRegister(node, 0);
  if (node.condition >= Condition::kCastable) {
    test(klass, klass);
    Jump(yes, Cc::kE);
    LoadClass(edx, klass);
    klass = edx;
  }
  const Klass* known = node.input(1)->is_constant() ? node.input(1)->AsKlass() : nullptr;
  const auto compare = [&](const Xbyak::Operand& id) {
    known != nullptr ? cmp(id, known->id()) : cmp(id, InRegister(node, 1));
  };
  const Xbyak::Reg64 base = klass.cvt64();
  if (known != nullptr && known->display_index != Klass::kNotInDisplay) {
    compare(dword[base + offsetof(Klass, display) + (known->display_index * sizeof(uint32_t))]);
    Jump(target, outcome ? Cc::kE : Cc::kNe);
    return Bind(next);
  }
  if (known == nullptr || !known->is_interface() ||
      (node.input(0)->type == Type::kInt && !node.input(0)->Is(Op::kClassOf))) {
    compare(klass);
    Jump(yes, Cc::kE);
  }
  if (known != nullptr) {
    const int bit = std::countr_zero(known->secondary_bit);
    test(byte[base + offsetof(Klass, secondary_filter) + (bit / 8)], 1U << (bit % 8));
    Jump(no, Cc::kE);
  } else {
    movzx(eax, byte[InRegister(node, 1).cvt64() + offsetof(Klass, display_index)]);
    cmp(eax, Klass::kNotInDisplay);
    SkipIf(Cc::kE, [&] {
      compare(dword[base + rax * sizeof(uint32_t) + offsetof(Klass, display)]);
      Jump(yes, Cc::kE);
      Jump(no);
    });
  }
  Target scan;
  mov(rax, qword[base + offsetof(Klass, secondary_ids)]);
  Bind(scan);
  compare(dword[rax]);
  Jump(yes, Cc::kE);
  add(rax, sizeof(uint32_t));
  cmp(dword[rax - sizeof(uint32_t)], 0);
  Jump(scan, Cc::kNe);
  if (!outcome) Jump(no);
  Bind(next);
}

void MethodGenerator::EmitSelect(const Node& node) {
  const Reg result = OutRegister(node);
  if (IsTypeTest(node.condition) || IsFloatingEquality(node)) {
    Target otherwise;
    Target done;
    JumpIf(node, false, otherwise);
    LoadInput(result, node, 2);
    Jump(done);
    Bind(otherwise);
    LoadInput(result, node, 3);
    return Bind(done);
  }
  for (const size_t one : {2, 3}) {
    if (!node.input(one)->IsInteger(1) || !node.input(5 - one)->IsInteger(0)) continue;
    xor_(eax, eax);
    const Cc cc = EmitComparison(node);
    Set(one == 2 ? cc : !cc, al);
    return SetResult(node, rax);
  }
  const Cc cc = EmitComparison(node);
  const size_t moved = Out(node) == In(node, 2) || (node.input(2)->is_constant() && Out(node) != In(node, 3)) ? 3 : 2;
  LoadInput(result, node, 5 - moved);
  MoveIf(moved == 2 ? cc : !cc, result, InOperand(node, moved));
}

void MethodGenerator::EmitThreeWay(const Node& node) {
  const Type type = node.input(0)->type;
  const bool is_swapped = IsFloating(type) && node.imm > 0;
  xor_(eax, eax);
  xor_(edx, edx);
  if (IsFloating(type)) {
    CompareFloating(InXmm(node, is_swapped ? 1 : 0), InXmm(node, is_swapped ? 0 : 1), type);
  } else {
    cmp(InRegister(node, 0), InRegister(node, 1));
  }
  Set(IsFloating(type) ? Cc::kA : Cc::kG, is_swapped ? dl : al);
  Set(IsFloating(type) ? Cc::kB : Cc::kL, is_swapped ? al : dl);
  sub(eax, edx);
  SetResult(node, rax);
}

}  // namespace heddle::compiler::x64
