#include "src/compiler/x64/assembler.h"

#include <xbyak/xbyak_util.h>

#include <cstring>
#include <utility>

#include "src/base/check.h"

namespace heddle::compiler::x64 {

const Features& CpuFeatures() {
  static const Features features = [] {
    using Xbyak::util::Cpu;
    const Cpu cpu;
    return Features{cpu.has(Cpu::tAVX), cpu.has(Cpu::tFMA), cpu.has(Cpu::tBMI1), cpu.has(Cpu::tBMI2),
                    cpu.has(Cpu::tLZCNT)};
  }();
  return features;
}

void Assembler::Bind(Target& target) {
  target.offset = static_cast<int32_t>(offset());
  while (target.last_jump != 0) {
    uint8_t* field = start_ + target.last_jump - sizeof(int32_t);
    const int32_t displacement = target.offset - target.last_jump;
    std::memcpy(&target.last_jump, field, sizeof(int32_t));
    std::memcpy(field, &displacement, sizeof(int32_t));
  }
}

void Assembler::Jump(Target& target, Cc cc) {
  const int32_t short_displacement = target.offset - static_cast<int32_t>(offset() + 2);
  if (target.offset >= 0 && short_displacement >= INT8_MIN) {
    db(cc == Cc::kAlways ? 0xEB : 0x70 | static_cast<int>(cc));
    return db(short_displacement);
  }
  if (cc != Cc::kAlways) db(0x0F);
  db(cc == Cc::kAlways ? 0xE9 : 0x80 | static_cast<int>(cc));
  const auto end = static_cast<int32_t>(offset() + sizeof(int32_t));
  dd(target.offset >= 0 ? target.offset - end : std::exchange(target.last_jump, end));
}

void Assembler::JumpFar(const void* address) {
  mov(rbx, reinterpret_cast<uint64_t>(address));
  jmp(rbx);
}

void Assembler::CallFar(const void* function) {
  mov(rax, reinterpret_cast<uint64_t>(function));
  call(rax);
}

// Xbyak has a function for each condition. The condition is the low half of the opcode, which the ModRM byte follows.
void Assembler::Set(Cc cc, const Xbyak::Reg8& reg) {
  seto(reg);
  start_[offset() - 2] |= static_cast<uint8_t>(cc);
}

void Assembler::MoveIf(Cc cc, const Xbyak::Reg& to, const Xbyak::Operand& from) {
  uint8_t* first = start_ + offset();
  cmovo(to, from);
  first[*first == 0x0F ? 1 : 2] |= static_cast<uint8_t>(cc);
}

void Assembler::CheckEncoding() {
  if (Xbyak::GetError() != 0) Fatal("cannot encode an instruction: {}", Xbyak::ConvertErrorToString(Xbyak::GetError()));
}

}  // namespace heddle::compiler::x64
