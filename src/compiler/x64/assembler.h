// Xbyak, with labels that need no allocation, and the roles of the registers.
//
// rax, rdx and xmm15 are never allocated: any node's code may destroy them. That spares the allocator every fixed
// constraint of division, multiplication and compare-and-exchange.
#pragma once

#include <xbyak/xbyak.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "src/compiler/backend/target.h"

namespace heddle::compiler::x64 {

inline constexpr int kFirstXmm = 16;
inline constexpr int kScratchXmm = kFirstXmm + 15;

struct Features {
  bool avx;
  bool fma;
  bool bmi1;
  bool bmi2;
  bool lzcnt;
};

const Features& CpuFeatures();

// As the instructions encode them, so each is next to its negation.
enum class Cc : uint8_t { kO, kNo, kB, kAe, kE, kNe, kBe, kA, kS, kNs, kP, kNp, kL, kGe, kLe, kG, kAlways };

constexpr Cc operator!(Cc cc) { return static_cast<Cc>(static_cast<int>(cc) ^ 1); }

struct Target {
  int32_t offset = -1;    // Once it is bound.
  int32_t last_jump = 0;  // The end of the last jump that waits for it, whose displacement names the one before.
};

class Assembler : public Xbyak::CodeGenerator {
 public:
  using Type = compiler::Type;  // Xbyak has one too.

  explicit Assembler(std::span<uint8_t> buffer) : CodeGenerator(buffer.size(), buffer.data()), start_(buffer.data()) {}

  uint32_t offset() const { return getSize(); }
  uint8_t* AddressOf(const Target& target) const { return start_ + target.offset; }

  void Bind(Target& target);
  void Jump(Target& target, Cc cc = Cc::kAlways);
  // Jumps over what `body` emits, which is less than 128 bytes.
  template <typename Body>
  void SkipIf(Cc cc, const Body& body) {
    db(0x70 | static_cast<int>(cc));
    db(0);
    const uint32_t from = offset();
    body();
    start_[from - 1] = offset() - from;
  }
  // To any address.
  void JumpFar(const void* address);
  void CallFar(const void* function);
  void Set(Cc cc, const Xbyak::Reg8& reg);
  void MoveIf(Cc cc, const Xbyak::Reg& to, const Xbyak::Operand& from);
  // Fatal if an instruction could not be encoded.
  static void CheckEncoding();

  Xbyak::RegExp InThread(size_t field_offset) const { return r15 + field_offset; }

 protected:
  uint8_t* start_;
};

}  // namespace heddle::compiler::x64
