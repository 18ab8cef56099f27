// The dispatch on opcodes, and the instructions that work on numbers and on the frame.
#include <algorithm>
#include <bit>

#include "src/compiler/builder/graph_builder.h"
#include "src/compiler/code/runtime_calls.h"

namespace heddle::compiler {
namespace {

constexpr Kind kArrayKinds[] = {Kind::kInt,       Kind::kLong, Kind::kFloat, Kind::kDouble,
                                Kind::kReference, Kind::kByte, Kind::kChar,  Kind::kShort};

bool IsBetween(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
int Distance(Opcode first, Opcode opcode) { return static_cast<int>(opcode) - static_cast<int>(first); }

Type PushedType(Opcode opcode) { return TypeOf(KindOf(std::string_view(InfoOf(opcode).effect).back())); }

}  // namespace

void GraphBuilder::Push(Node* value) {
  slots_.push_back(value);
  if (IsWide(value->type)) slots_.push_back(nullptr);
}

Node* GraphBuilder::Pop() {
  if (slots_.back() == nullptr) slots_.pop_back();
  Node* value = slots_.back();
  slots_.pop_back();
  return value;
}

void GraphBuilder::SetLocal(int index, Node* value) {
  slots_[index] = value;
  if (IsWide(value->type)) slots_[index + 1] = nullptr;
}

void GraphBuilder::Visit(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  scope_->bci = instruction.bci;
  if (VisitSimple(instruction)) return;
  scope_->before = StateAt(instruction.bci);
  MaybeDeoptimizeForStress();
  if (instruction.is_invoke()) return VisitInvoke(instruction);
  if (IsBetween(opcode, Opcode::kGetstatic, Opcode::kPutfield)) return VisitField(instruction);
  if (IsBetween(opcode, Opcode::kIdiv, Opcode::kDrem)) return VisitDivision(opcode);
  if (IsBetween(opcode, Opcode::kIaload, Opcode::kSaload)) {
    return VisitArrayLoad(kArrayKinds[Distance(Opcode::kIaload, opcode)]);
  }
  if (IsBetween(opcode, Opcode::kIastore, Opcode::kSastore)) {
    return VisitArrayStore(kArrayKinds[Distance(Opcode::kIastore, opcode)]);
  }
  switch (opcode) {
    case Opcode::kLdc:
      return VisitConstant(instruction);
    case Opcode::kNew:
      return VisitNew();
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
      return VisitNewArray(instruction);
    case Opcode::kMultianewarray:
      return VisitNewArrays(instruction);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof:
      return VisitTypeTest(instruction);
    case Opcode::kMonitorexit:
      return VisitMonitorExit();
    default:
      break;
  }
  Node* object = Pop();
  CheckNotNull(object);
  if (!is_reachable()) return;
  if (opcode == Opcode::kArraylength) return Push(Length(object));
  if (opcode == Opcode::kAthrow) return Throw(object);
  HEDDLE_CHECK(opcode == Opcode::kMonitorenter);
  EnterMonitor(object, Resume::kAfterInstruction);
}

// Those that never have to be run again by the interpreter.
bool GraphBuilder::VisitSimple(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (IsBetween(opcode, Opcode::kIload, Opcode::kAload)) {
    Push(slots_[instruction.index]);
  } else if (IsBetween(opcode, Opcode::kIstore, Opcode::kAstore)) {
    SetLocal(instruction.index, Pop());
  } else if (opcode == Opcode::kIinc) {
    SetLocal(instruction.index, Binary(Op::kAdd, slots_[instruction.index], instruction.value));
  } else if (opcode == Opcode::kSipush) {
    Push(graph.Int(instruction.value));
  } else if (opcode == Opcode::kAconstNull) {
    Push(graph.Null());
  } else if (IsBetween(opcode, Opcode::kLconst0, Opcode::kDconst1)) {
    const int digit = std::string_view(InfoOf(opcode).mnemonic).back() - '0';
    Push(Convert(PushedType(opcode), graph.Int(digit)));
  } else if (IsBetween(opcode, Opcode::kPop, Opcode::kSwap)) {
    VisitStackOperation(opcode);
  } else if (IsBetween(opcode, Opcode::kIadd, Opcode::kDmul) || IsBetween(opcode, Opcode::kIneg, Opcode::kDcmpg)) {
    VisitArithmetic(opcode);
  } else if (instruction.is_conditional()) {
    VisitConditional(instruction);
  } else if (opcode == Opcode::kGoto) {
    Jump(instruction.target);
  } else if (instruction.is_switch()) {
    VisitSwitch(instruction);
  } else if (instruction.is_return()) {
    VisitReturn(instruction);
  } else {
    return opcode == Opcode::kNop;
  }
  return true;
}

void GraphBuilder::VisitArithmetic(Opcode opcode) {
  Node* right = Pop();
  if (IsBetween(opcode, Opcode::kIneg, Opcode::kDneg)) return Push(Emit(Op::kNeg, right->type, {right}));
  if (IsBetween(opcode, Opcode::kI2l, Opcode::kD2f)) return Push(Convert(PushedType(opcode), right));
  if (IsBetween(opcode, Opcode::kI2b, Opcode::kI2s)) {
    return Push(Narrow(kArrayKinds[5 + Distance(Opcode::kI2b, opcode)], right));
  }
  Node* left = Pop();
  if (opcode >= Opcode::kLcmp) {
    Node* compare = graph.NewNode(Op::kCompare, Type::kInt, {left, right});
    compare->imm = opcode == Opcode::kFcmpl || opcode == Opcode::kDcmpl ? -1 : 1;
    return Push(Emit(compare));
  }
  constexpr Op kForFourTypes[] = {Op::kAdd, Op::kSub, Op::kMul};
  constexpr Op kForTwoTypes[] = {Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor};
  const Op op = opcode < Opcode::kIshl ? kForFourTypes[Distance(Opcode::kIadd, opcode) / 4]
                                       : kForTwoTypes[Distance(Opcode::kIshl, opcode) / 2];
  Push(Binary(op, left, right));
}

void GraphBuilder::VisitDivision(Opcode opcode) {
  Node* divisor = Pop();
  Node* dividend = Pop();
  const Type type = divisor->type;
  const Op op = opcode < Opcode::kIrem ? Op::kDiv : Op::kRem;
  if (IsIntegral(type)) {
    Check({Condition::kNotEqual, divisor, graph.Constant(type, 0)}, TrapReason::kDivision,
          [this] { return NewRuntimeCall(calls::ThrowDivision, Type::kVoid, {graph.thread()}); });
  } else if (op == Op::kRem) {
    return Push(
        CallLeaf(type == Type::kFloat ? calls::FloatRemainder : calls::DoubleRemainder, type, {dividend, divisor}));
  }
  Push(Binary(op, dividend, divisor));
}

void GraphBuilder::VisitStackOperation(Opcode opcode) {
  if (opcode <= Opcode::kPop2) return slots_.resize(slots_.size() - 1 - Distance(Opcode::kPop, opcode));
  if (opcode == Opcode::kSwap) return std::iter_swap(slots_.end() - 1, slots_.end() - 2);
  const int copied = 1 + (Distance(Opcode::kDup, opcode) / 3);
  const int skipped = Distance(Opcode::kDup, opcode) % 3;
  Node* const top[] = {slots_[slots_.size() - copied], slots_.back()};
  slots_.insert(slots_.end() - copied - skipped, top, top + copied);
}

void GraphBuilder::VisitConditional(const Instruction& instruction) {
  using enum Condition;
  constexpr Condition kConditions[] = {kEqual, kNotEqual, kLess, kGreaterEqual, kGreater, kLessEqual};
  const Opcode opcode = instruction.opcode;
  if (opcode >= Opcode::kIfnull) {
    return VisitBranch(instruction, {kConditions[Distance(Opcode::kIfnull, opcode)], Pop(), graph.Null()});
  }
  Node* right = opcode <= Opcode::kIfle ? graph.Int(0) : Pop();
  VisitBranch(instruction, {kConditions[Distance(Opcode::kIfeq, opcode) % 6], Pop(), right});
}

void GraphBuilder::VisitConstant(const Instruction& instruction) {
  const ConstantTable& constants = scope_->method.holder->constants();
  const int index = instruction.index;
  const Tag tag = constants.tag(index);
  if (tag == Tag::kInteger || tag == Tag::kFloat) {
    return Push(graph.Constant(tag == Tag::kInteger ? Type::kInt : Type::kFloat, constants.Bits32(index)));
  }
  if (tag == Tag::kLong || tag == Tag::kDouble) {
    return Push(graph.Constant(tag == Tag::kLong ? Type::kLong : Type::kDouble,
                               std::bit_cast<int64_t>(constants.Bits64(index))));
  }
  const Handle root = profile::ConstantAt(scope_->method, instruction.bci);
  if (Linked(root.slot()) == nullptr) return;
  Node* object = heap.Constant(root);
  const bool is_boxed = tag == Tag::kDynamic && KindOf(constants.Member(index).descriptor.front()) != Kind::kReference;
  Push(is_boxed ? heap.Unboxed(object) : object);
}

}  // namespace heddle::compiler
