// BigInteger keeps 32-bit digits, the most significant first. These kernels turn them into 64-bit limbs, the least
// significant first, which takes a quarter of the multiplications.
#include <algorithm>
#include <bit>
#include <cstring>

#include "src/compiler/kernels/kernels.h"

namespace heddle::compiler::kernels {
namespace {

using Limb = uint64_t;
using DoubleLimb = unsigned __int128;
using Digits = ArrayView<uint32_t>;

// BigInteger splits longer numbers up, except in a modular power with a longer modulus than this.
constexpr int kMostLimbs = 256;

int LimbsFor(int digits) { return (digits + 1) / 2; }

// The two digits that end at `end`.
Limb ReadLimb(const uint32_t* end) {
  Limb limb = 0;
  std::memcpy(&limb, end - 2, sizeof(limb));
  return std::rotl(limb, 32);
}

void WriteLimb(uint32_t* end, Limb limb) {
  limb = std::rotl(limb, 32);
  std::memcpy(end - 2, &limb, sizeof(limb));
}

void ToLimbs(const uint32_t* digits, int count, Limb* limbs) {
  for (; count >= 2; count -= 2) *limbs++ = ReadLimb(digits + count);
  if (count == 1) *limbs = digits[0];
}

void ToDigits(const Limb* limbs, uint32_t* digits, int count) {
  for (; count >= 2; count -= 2) WriteLimb(digits + count, *limbs++);
  if (count == 1) digits[0] = *limbs;
}

// Returns the carry.
Limb AddProduct(Limb* sum, const Limb* limbs, int count, Limb factor) {
  Limb carry = 0;
#pragma unroll 4
  for (int i = 0; i < count; ++i) {
    const DoubleLimb total = (static_cast<DoubleLimb>(limbs[i]) * factor) + sum[i] + carry;
    sum[i] = static_cast<Limb>(total);
    carry = static_cast<Limb>(total >> 64);
  }
  return carry;
}

void Multiply(const Limb* a, int a_count, const Limb* b, int b_count, Limb* product) {
  std::fill_n(product, a_count, 0);
  for (int i = 0; i < b_count; ++i) product[i + a_count] = AddProduct(product + i, a, a_count, b[i]);
}

// In place, on the digits that end at `sum_end` and `end`. Returns the carry.
uint32_t AddDigitProduct(uint32_t* sum_end, const uint32_t* end, int count, uint32_t factor) {
  Limb carry = 0;
  for (; count >= 2; count -= 2, sum_end -= 2, end -= 2) {
    const DoubleLimb total = (static_cast<DoubleLimb>(ReadLimb(end)) * factor) + ReadLimb(sum_end) + carry;
    WriteLimb(sum_end, static_cast<Limb>(total));
    carry = static_cast<Limb>(total >> 64);
  }
  if (count == 0) return carry;
  carry += (Limb{end[-1]} * factor) + sum_end[-1];
  sum_end[-1] = carry;
  return carry >> 32;
}

// Subtracts the modulus if the number, with `top` above its limbs, is not less.
bool ReduceOnce(Limb* number, Limb& top, const Limb* modulus, int count) {
  int differing = count - 1;
  while (differing > 0 && number[differing] == modulus[differing]) --differing;
  if (top == 0 && number[differing] < modulus[differing]) return false;
  unsigned long long borrow = 0;  // NOLINT(google-runtime-int): the builtin's type.
  for (int i = 0; i < count; ++i) number[i] = __builtin_subcll(number[i], modulus[i], borrow, &borrow);
  top -= borrow;
  return true;
}

}  // namespace

int64_t MultiplyToLen(RawRef x, int32_t x_length, RawRef y, int32_t y_length, RawRef product) {
  if (x_length < y_length) return MultiplyToLen(y, y_length, x, x_length, product);
  const int64_t length = int64_t{x_length} + y_length;
  if (y_length < 1 || !Digits(x).Holds(0, x_length) || !Digits(y).Holds(0, y_length) ||
      !Digits(product).Holds(0, length))
    return kDeclined;
  uint32_t* digits = Digits(product).data();
  if (x_length > 2 * kMostLimbs) {
    std::fill_n(digits + y_length, x_length, 0);
    for (int i = y_length; i-- > 0;) {
      digits[i] =
          AddDigitProduct(digits + i + 1 + x_length, Digits(x).data() + x_length, x_length, Digits(y).data()[i]);
    }
    return 0;
  }
  Limb a[kMostLimbs];
  Limb b[kMostLimbs];
  Limb result[2 * kMostLimbs];
  ToLimbs(Digits(x).data(), x_length, a);
  ToLimbs(Digits(y).data(), y_length, b);
  Multiply(a, LimbsFor(x_length), b, LimbsFor(y_length), result);
  ToDigits(result, digits, static_cast<int>(length));
  return 0;
}

int64_t SquareToLen(RawRef x, int32_t length, RawRef product, int32_t product_length) {
  return product_length == 2 * int64_t{length} ? MultiplyToLen(x, length, x, length, product) : kDeclined;
}

int64_t MultiplyAdd(RawRef out, RawRef in, int32_t offset, int32_t length, int32_t factor) {
  if (!Digits(in).Holds(0, length) || !Digits(out).Holds(offset, length)) return kDeclined;
  uint32_t* sum_end = Digits(out).data() + Digits(out).size() - offset;
  return static_cast<int32_t>(AddDigitProduct(sum_end, Digits(in).data() + length, length, factor));
}

// `inverse` is -1 / modulus, modulo 2^64.
int64_t MontgomeryMultiply(RawRef a, RawRef b, RawRef modulus, int32_t length, int64_t inverse, RawRef product) {
  if (length < 2 || length % 2 != 0 || length > 2 * kMostLimbs) return kDeclined;
  for (const RawRef number : {a, b, modulus, product}) {
    if (!Digits(number).Holds(0, length)) return kDeclined;
  }
  const int count = length / 2;
  Limb left[kMostLimbs];
  Limb right[kMostLimbs];
  Limb sum[2 * kMostLimbs];
  ToLimbs(Digits(a).data(), length, left);
  ToLimbs(Digits(b).data(), length, right);
  Multiply(left, count, right, count, sum);
  Limb* n = left;
  ToLimbs(Digits(modulus).data(), length, n);
  Limb top = 0;
  for (int i = 0; i < count; ++i) {
    const DoubleLimb total =
        static_cast<DoubleLimb>(AddProduct(sum + i, n, count, sum[i] * inverse)) + sum[i + count] + top;
    sum[i + count] = static_cast<Limb>(total);
    top = static_cast<Limb>(total >> 64);
  }
  while (ReduceOnce(sum + count, top, n, count)) {
  }
  ToDigits(sum + count, Digits(product).data(), length);
  return 0;
}

int64_t MontgomerySquare(RawRef a, RawRef modulus, int32_t length, int64_t inverse, RawRef product) {
  return MontgomeryMultiply(a, a, modulus, length, inverse, product);
}

}  // namespace heddle::compiler::kernels
