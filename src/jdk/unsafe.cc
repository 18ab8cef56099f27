// Unsafe's natives for raw memory, layouts and classes. Its Java side has checked most arguments.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "src/base/memory.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/reflection.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constinit BootMethod define_class("java/lang/ClassLoader", "defineClass1",
                                  "(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;"
                                  "Ljava/lang/String;)Ljava/lang/Class;");

int64_t AllocateMemory(Thread& /*self*/, Ref /*unsafe*/, int64_t bytes) {
  return reinterpret_cast<int64_t>(TryAllocateNative(bytes));
}

int64_t ReallocateMemory(Thread& /*self*/, Ref /*unsafe*/, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(TryReallocateNative(reinterpret_cast<void*>(address), bytes));
}

void FreeMemory(Thread& /*self*/, Ref /*unsafe*/, int64_t address) { FreeNative(reinterpret_cast<void*>(address)); }

void SetMemory(Thread& self, Ref /*unsafe*/, Ref holder, int64_t offset, int64_t bytes, int8_t value) {
  heap::FillBytes(self, holder, offset, bytes, value);
}

void CopyMemory(Thread& self, Ref /*unsafe*/, Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                int64_t bytes) {
  heap::CopyBytes(self, source, source_offset, target, target_offset, bytes);
}

template <typename T>
void CopySwapped(Thread& self, Ref source, size_t source_offset, Ref target, size_t target_offset, size_t bytes) {
  const bool backwards = target.At(target_offset) > source.At(source_offset);
  for (size_t done = 0; done < bytes; done += sizeof(T)) {
    const size_t at = backwards ? bytes - sizeof(T) - done : done;
    heap::Store<T>(self, target, target_offset + at, std::byteswap(heap::Load<T>(self, source, source_offset + at)));
  }
}

void CopySwapMemory(Thread& self, Ref /*unsafe*/, Ref source, int64_t source_offset, Ref target, int64_t target_offset,
                    int64_t bytes, int64_t element_bytes) {
  const auto copy =
      element_bytes == 2 ? CopySwapped<int16_t> : (element_bytes == 4 ? CopySwapped<int32_t> : CopySwapped<int64_t>);
  copy(self, source, source_offset, target, target_offset, bytes);
}

// Null, after throwing, if the field is of the other sort.
const Field* FieldOfSort(Thread& self, Handle reflected, bool is_static) {
  const Field& field = FieldOfReflected(self, reflected);
  if (field.is_static() == is_static) return &field;
  Throw(self, "java/lang/IllegalArgumentException");
  return nullptr;
}

template <bool is_static>
int64_t FieldOffset(Thread& self, Ref /*unsafe*/, Handle reflected) {
  const Field* field = FieldOfSort(self, reflected, is_static);
  return field == nullptr ? 0 : field->offset;
}

Ref StaticFieldBase(Thread& self, Ref /*unsafe*/, Handle reflected) {
  const Field* field = FieldOfSort(self, reflected, true);
  return field == nullptr ? Ref() : field->holder->mirror();
}

int64_t OffsetOfNamedField(Thread& self, Ref /*unsafe*/, Ref mirror, Ref java_name) {
  const std::string name = ToUtf8(self, java_name);
  if (const Field* field = KlassOfMirror(mirror)->FindField(name)) return field->offset;
  ThrowMessage(self, "java/lang/InternalError", name);
  return 0;
}

// 0, after throwing, if the class is not an array class.
int32_t ArrayIndexScale(Thread& self, Ref /*unsafe*/, Ref mirror) {
  const Klass& klass = *KlassOfMirror(mirror);
  if (!klass.is_array()) Throw(self, "java/lang/IllegalArgumentException", "not an array class: {}", klass.JavaName());
  return InfoOf(klass.element_kind).bytes;
}

int32_t ArrayBaseOffset(Thread& self, Ref unsafe, Ref mirror) {
  return FirstElementOffset(ArrayIndexScale(self, unsafe, mirror));
}

bool ShouldBeInitialized(Thread& /*self*/, Ref /*unsafe*/, Ref mirror) {
  return !KlassOfMirror(mirror)->is_initialized();
}

void EnsureClassInitialized(Thread& self, Ref /*unsafe*/, Ref mirror) {
  EnsureInitialized(self, *KlassOfMirror(mirror));
}

Ref AllocateInstance(Thread& self, Ref /*unsafe*/, Ref mirror) {
  if (mirror) return Instantiate(self, *KlassOfMirror(mirror));
  Throw(self, "java/lang/NullPointerException");
  return {};
}

Ref DefineUnsafely(Thread& self, Ref /*unsafe*/, Handle name, Handle bytes, int32_t offset, int32_t length,
                   Handle loader, Handle domain) {
  return define_class.Call<Ref>(self, loader, name, bytes, offset, length, domain, Handle());
}

void ThrowException(Thread& self, Ref /*unsafe*/, Ref throwable) {
  throwable ? self.pending_exception.set(throwable) : Throw(self, "java/lang/NullPointerException");
}

Ref GetUncompressedObject(Thread& self, Ref /*unsafe*/, int64_t address) {
  return Ref::FromAddress(heap::Load<int64_t>(self, Ref(), address));
}

int32_t GetLoadAverage(Thread& self, Ref /*unsafe*/, Ref averages, int32_t count) {
  double samples[3];
  const int taken = getloadavg(samples, std::min<int>(count, std::size(samples)));
  if (taken > 0) heap::WriteElements(self, Kind::kDouble, averages, 0, taken, samples);
  return taken;
}

// The library calls these only if UnsafeConstants names a size of cache line to flush, and the VM names none.
void RefuseWriteback(Thread& self) {
  ThrowMessage(self, "java/lang/UnsupportedOperationException", "writebackMemory not enabled!");
}

const BuiltinTable kUnsafe("jdk/internal/misc/Unsafe", {Bind<DoNothing>("registerNatives"),
                                                        Bind<AllocateMemory>("allocateMemory0"),
                                                        Bind<ReallocateMemory>("reallocateMemory0"),
                                                        Bind<FreeMemory>("freeMemory0"),
                                                        Bind<SetMemory>("setMemory0"),
                                                        Bind<CopyMemory>("copyMemory0"),
                                                        Bind<CopySwapMemory>("copySwapMemory0"),
                                                        Bind<FieldOffset<false>>("objectFieldOffset0"),
                                                        Bind<OffsetOfNamedField>("objectFieldOffset1"),
                                                        Bind<FieldOffset<true>>("staticFieldOffset0"),
                                                        Bind<StaticFieldBase>("staticFieldBase0"),
                                                        Bind<ArrayBaseOffset>("arrayBaseOffset0"),
                                                        Bind<ArrayIndexScale>("arrayIndexScale0"),
                                                        Bind<ShouldBeInitialized>("shouldBeInitialized0"),
                                                        Bind<EnsureClassInitialized>("ensureClassInitialized0"),
                                                        Bind<AllocateInstance>("allocateInstance"),
                                                        Bind<DefineUnsafely>("defineClass0"),
                                                        Bind<ThrowException>("throwException"),
                                                        Bind<GetUncompressedObject>("getUncompressedObject"),
                                                        Bind<GetLoadAverage>("getLoadAverage0"),
                                                        Bind<RefuseWriteback>("writeback0"),
                                                        Bind<RefuseWriteback>("writebackPreSync0"),
                                                        Bind<RefuseWriteback>("writebackPostSync0")});

}  // namespace
}  // namespace heddle
