// Accesses with their barriers, allocation, locking and interface dispatch.
#include <bit>
#include <cstddef>

#include "src/compiler/code/runtime_calls.h"
#include "src/compiler/x64/code_generator.h"
#include "src/gc/barriers.h"
#include "src/threads/monitors.h"

namespace heddle::compiler::x64 {
namespace {

constexpr int kRefScale = 1 << kRefShift;

}  // namespace

Xbyak::RegExp MethodGenerator::HeaderOf(const Node& node, size_t offset) const {
  return InRegister(node, 0).cvt64() * kRefScale + offset;
}

Xbyak::RegExp MethodGenerator::PlaceOf(const Node& access) {
  const Xbyak::Reg64 base = InRegister(access, 0).cvt64();
  const bool is_object = access.input(0)->type == Type::kRef;
  const auto offset = static_cast<size_t>(access.imm);
  if (access.input(1)->is_constant()) return is_object ? base * kRefScale + offset : base + offset;
  const Xbyak::Reg64 index = InRegister(access, 1).cvt64();
  if (!is_object) return base + index * (1 << access.shift) + offset;
  if (access.shift == 0) return index + base * kRefScale + offset;
  lea(rdx, ptr[base * kRefScale]);
  return rdx + index * (1 << access.shift) + offset;
}

// The next instruction is the one that may fault.
void MethodGenerator::MarkNullCheck(const Node& node) {
  if (node.state != nullptr) AddSlowPath(node, &MethodGenerator::EmitTrapPath).fault = offset();
}

void MethodGenerator::LoadClass(const Reg& to, const Reg& object) {
  mov(to, dword[object.cvt64() * kRefScale + kClassWordOffset]);
  and_(to, ClassWord::Address::kMask);
}

void MethodGenerator::EmitLoad(const Node& load) {
  const Xbyak::RegExp place = PlaceOf(load);
  MarkNullCheck(load);
  switch (load.kind) {
    case Kind::kBoolean:
      return movzx(OutRegister(load), byte[place]);
    case Kind::kByte:
      return movsx(OutRegister(load), byte[place]);
    case Kind::kChar:
      return movzx(OutRegister(load), word[place]);
    case Kind::kShort:
      return movsx(OutRegister(load), word[place]);
    case Kind::kFloat:
      return movss(OutXmm(load), dword[place]);
    case Kind::kDouble:
      return movsd(OutXmm(load), qword[place]);
    default:
      mov(OutRegister(load), ptr[place]);
      return EmitSnapshotBarrier(load);
  }
}

void MethodGenerator::EmitStore(const Node& store) {
  EmitSnapshotBarrier(store);
  const int bits = 8 * InfoOf(store.kind).bytes;
  const Address place = Xbyak::AddressFrame(bits)[PlaceOf(store)];
  const Node* value = store.input(2);
  MarkNullCheck(store);
  if (value->is_constant()) {
    mov(place, bits < 32 ? value->imm & ((1 << bits) - 1) : value->imm);
  } else if (IsFloating(value->type)) {
    IsWide(value->type) ? movsd(place, InXmm(store, 2)) : movss(place, InXmm(store, 2));
  } else {
    mov(place, InRegister(store, 2).changeBit(bits));
  }
  EmitCardMark(store);
  if (store.ordering().sequential) EmitFence();
}

// A locked instruction is cheaper than mfence. The word below the stack pointer is in nobody's way.
void MethodGenerator::EmitFence() {
  lock();
  add(dword[rsp - 64], 0);
}

// The card comes first, since the result may take an operand's register. No safepoint lies between the two.
void MethodGenerator::EmitUpdate(const Node& update) {
  EmitSnapshotBarrier(update);
  EmitCardMark(update);
  const Address place = ptr[PlaceOf(update)];
  const Reg value = InRegister(update, 2);
  const Reg accumulator = RegisterOf(rax.getIdx(), update.input(2)->type);
  LoadInput(rax, update, update.inputs.size() - 1);
  if (update.Is(Op::kExchange)) {
    xchg(place, accumulator);
  } else {
    lock();
    update.Is(Op::kFetchAdd) ? xadd(place, accumulator) : cmpxchg(place, value);
  }
  if (!update.Is(Op::kCompareAndSet)) return SetResult(update, rax);
  sete(al);
  movzx(OutRegister(update), al);
}

// As heap::BeforeReferenceStore, or after a load as heap::KeepAlive.
void MethodGenerator::EmitSnapshotBarrier(const Node& access) {
  if (!access.has_barriers || !heap::barriers.keeps_snapshot) return;
  SlowPath& path = AddSlowPath(access, &MethodGenerator::EmitSnapshotPath);
  cmp(qword[InThread(offsetof(ThreadContext, snapshot_log))], 0);
  Jump(path.entry, Cc::kNe);
  Bind(path.resume);
}

// A marking has no use for a young object's slots. If the store is also its base's null check, it is left to fault.
void MethodGenerator::EmitSnapshotPath(SlowPath& path) {
  const Node& access = *path.node;
  if (access.Is(Op::kLoad)) {
    mov(edx, OutRegister(access));
  } else {
    test(InRegister(access, 0), InRegister(access, 0));
    Jump(path.resume, Cc::kE);
    lea(rax, ptr[PlaceOf(access)]);
    mov(edx, dword[rax]);
    shr(rax, heap::kCardShift);
    add(rax, qword[InThread(offsetof(ThreadContext, card_table))]);
    cmp(byte[rax], heap::kYoungCard);
    Jump(path.resume, Cc::kE);
  }
  test(edx, edx);
  Jump(path.resume, Cc::kE);
  CallSlowPath(access, calls::Shade);
  Jump(path.resume);
}

// As heap::AfterReferenceStore, but the card is tested first: most are young or dirty already.
void MethodGenerator::EmitCardMark(const Node& access) {
  if (!access.has_barriers || !heap::barriers.marks_cards || access.input(2)->is_null()) return;
  SlowPath& path = AddSlowPath(access, &MethodGenerator::EmitCardPath);
  lea(rax, ptr[PlaceOf(access)]);
  shr(rax, heap::kCardShift);
  add(rax, qword[InThread(offsetof(ThreadContext, card_table))]);
  cmp(byte[rax], heap::kCleanCard);
  Jump(path.entry, Cc::kE);
  Bind(path.resume);
}

void MethodGenerator::EmitCardPath(SlowPath& path) {
  const Reg value = InRegister(*path.node, 2);
  test(value, value);
  Jump(path.resume, Cc::kE);
  lea(rdx, ptr[PlaceOf(*path.node)]);
  shr(rdx, kRefShift);
  xor_(edx, value);
  shr(edx, heap::barriers.region_shift - kRefShift);
  Jump(path.resume, Cc::kE);
  mov(byte[rax], heap::kDirtyCard);
  lea(rax, ptr[PlaceOf(*path.node)]);
  shr(rax, heap::kCardBlockShift);
  add(rax, qword[InThread(offsetof(ThreadContext, card_table))]);
  mov(byte[rax + heap::kCardSummaryBias], heap::kDirtyCard);
  Jump(path.resume);
}

// Goes to `done` with the box in rax if the cache has it.
void MethodGenerator::EmitCachedBox(const Node& box, Target& done) {
  const Reg index = RegisterOf(rdx.getIdx(), box.input(0)->type);
  lea(index, ptr[InRegister(box, 0).cvt64() + size_t{-kLeastCachedBox}]);
  cmp(index, box.input(1)->object->length);
  SkipIf(Cc::kAe, [&] {
    LoadInput(rax, box, 1);
    shl(rax, kRefShift);
    mov(eax, dword[rax + rdx * sizeof(RefSlot) + ElementOffset(Kind::kReference, 0)]);
    Jump(done);
  });
}

// The buffer is zeroed already, so only the class and the length are written.
void MethodGenerator::EmitAllocation(const Node& node) {
  SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitAllocationPath);
  const Address top = qword[InThread(offsetof(ThreadContext, tlab_top))];
  const bool is_array = node.Is(Op::kNewArray);
  Target done;
  if (node.Is(Op::kBox)) EmitCachedBox(node, done);
  mov(rax, top);
  if (!is_array) {
    lea(rdx, ptr[rax + node.ref_type.klass->instance_bytes]);
  } else if (node.input(1)->is_constant() && static_cast<uint64_t>(node.input(1)->imm) <= UINT16_MAX) {
    lea(rdx, ptr[rax + ArrayBytes(node.kind, node.input(1)->imm)]);
  } else {
    LoadInput(rdx, node, 1);
    lea(rdx, ptr[rax + rdx * InfoOf(node.kind).bytes + (ElementOffset(node.kind, 0) + kObjectAlignment - 1)]);
    and_(rdx, -int{kObjectAlignment});
  }
  cmp(rdx, qword[InThread(offsetof(ThreadContext, tlab_end))]);
  Jump(path.entry, Cc::kA);
  mov(top, rdx);
  const auto write = [&](size_t offset, size_t input) {
    if (node.input(input)->is_constant()) return mov(dword[rax + offset], node.input(input)->imm);
    LoadInput(rdx, node, input);
    mov(dword[rax + offset], edx);
  };
  is_array ? write(kClassWordOffset, 0) : mov(dword[rax + kClassWordOffset], node.ref_type.klass->id());
  if (is_array) write(kArrayLengthOffset, 1);
  shr(rax, kRefShift);
  Bind(path.resume);
  if (node.Is(Op::kBox)) mov(ptr[rax * kRefScale + node.field->offset], InRegister(node, 0));
  Bind(done);
  SetResult(node, rax);
}

void MethodGenerator::EmitAllocationPath(SlowPath& path) {
  const Node& node = *path.node;
  if (!node.Is(Op::kNewArray)) {
    mov(edx, node.ref_type.klass->id());
  } else {
    LoadInput(rax, node, 0);
    LoadInput(rdx, node, 1);
    shl(rdx, 32);
    or_(rdx, rax);
  }
  CallSlowPath(node, node.Is(Op::kNewArray) ? calls::AllocateArray : calls::AllocateObject);
  Jump(path.resume);
}

// The biased paths of src/threads/monitors.h.
void MethodGenerator::EmitMonitor(const Node& node) {
  SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitMonitorPath);
  const bool enters = node.Is(Op::kMonitorEnter);
  const Address lock_word = dword[HeaderOf(node, kLockWordOffset)];
  mov(eax, lock_word);
  lea(edx, ptr[enters ? rax + 1 : rax - 1]);
  if (!enters) mov(eax, edx);
  sub(eax, dword[InThread(offsetof(ThreadContext, bias_word))]);
  cmp(eax, kMostBiasedHolds);
  Jump(path.entry, Cc::kAe);
  mov(lock_word, edx);
  Bind(path.resume);
}

// The uncontended cases of the other states are a call that saves only what it must.
void MethodGenerator::EmitMonitorPath(SlowPath& path) {
  const Node& node = *path.node;
  const bool enters = node.Is(Op::kMonitorEnter);
  const target::RegisterSet needed = allocation_.LiveAcross(node).registers | (enters ? 1U << In(node, 0).index : 0);
  const target::RegisterSet saved = needed & target::ClobberedByLeaf();
  const auto bytes = static_cast<uint32_t>(AlignUp(std::popcount(saved) * sizeof(Slot), 16));
  const auto transfer = [&](bool saves) {
    int slot = 0;
    for (target::RegisterSet rest = saved; rest != 0; rest &= rest - 1) {
      const Location reg = Location::Register(std::countr_zero(rest));
      const Location place = Location::Stack(slot++);
      EmitMove({saves ? place : reg, saves ? reg : place, Type::kLong});
    }
  };
  if (bytes != 0) sub(rsp, bytes);
  transfer(/*saves=*/true);
  mov(esi, InRegister(node, 0));
  mov(rdi, r15);
  CallFar(enters ? reinterpret_cast<const void*>(calls::TryLock) : reinterpret_cast<const void*>(calls::Unlock));
  transfer(/*saves=*/false);
  if (bytes != 0) add(rsp, bytes);
  if (enters) {
    test(eax, eax);
    Jump(path.resume, Cc::kNe);
    mov(edx, InRegister(node, 0));
    CallSlowPath(node, calls::Lock);
  }
  Jump(path.resume);
}

// As SelectInterfaceMethod. The first link of the chain is tested in line.
void MethodGenerator::EmitInterfaceSelection(const Node& node) {
  SlowPath& path = AddSlowPath(node, &MethodGenerator::EmitInterfacePath);
  const size_t chain = offsetof(Klass, interface_calls) + (node.method->interface_bucket * sizeof(void*));
  mov(rax, qword[InRegister(node, 0).cvt64() + chain]);
  mov(rdx, reinterpret_cast<uint64_t>(node.method));
  cmp(rdx, qword[rax + offsetof(InterfaceCall, declared)]);
  Jump(path.entry, Cc::kNe);
  mov(OutRegister(node), qword[rax + offsetof(InterfaceCall, selected)]);
  Bind(path.resume);
}

void MethodGenerator::EmitInterfacePath(SlowPath& path) {
  const Node& node = *path.node;
  Target missing;
  mov(rax, qword[rax + offsetof(InterfaceCall, next)]);
  test(rax, rax);
  Jump(missing, Cc::kE);
  cmp(rdx, qword[rax + offsetof(InterfaceCall, declared)]);
  Jump(path.entry, Cc::kNe);
  mov(OutRegister(node), qword[rax + offsetof(InterfaceCall, selected)]);
  Jump(path.resume);

  Bind(missing);
  mov(qword[InThread(offsetof(ThreadContext, extra_arguments))], rdx);
  mov(edx, InRegister(node, 0));
  CallSlowPath(node, calls::SelectInterface);
  test(rax, rax);
  SkipIf(Cc::kNe, [&] { EmitTrap(node); });
  SetResult(node, rax);
  Jump(path.resume);
}

}  // namespace heddle::compiler::x64
