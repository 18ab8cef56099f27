#include "src/runtime/direct_buffers.h"

#include "src/runtime/boot_member.h"
#include "src/runtime/reflection.h"

namespace heddle {
namespace {

constinit BootClass direct_buffer("sun/nio/ch/DirectBuffer");
constinit BootMethod wrap_memory("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
constinit BootField buffer_address("java/nio/Buffer", "address");
constinit BootField buffer_capacity("java/nio/Buffer", "capacity");

bool IsDirect(Thread& self, Handle buffer) {
  const Klass& direct = direct_buffer.Get(self);
  return IsInstance(*buffer, direct);
}

}  // namespace

Ref NewDirectBuffer(Thread& self, void* address, int64_t capacity) {
  return wrap_memory.Construct(self, reinterpret_cast<int64_t>(address), capacity);
}

void* DirectBufferAddress(Thread& self, Handle buffer) {
  return IsDirect(self, buffer) ? reinterpret_cast<void*>(ReadField<int64_t>(self, buffer, buffer_address)) : nullptr;
}

int64_t DirectBufferCapacity(Thread& self, Handle buffer) {
  return IsDirect(self, buffer) ? ReadField<int32_t>(self, buffer, buffer_capacity) : -1;
}

}  // namespace heddle
