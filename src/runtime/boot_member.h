// Classes and members of the JDK that are looked up on first use:
//   constinit BootMethod thread_exit("java/lang/Thread", "exit", "()V");
// A lookup is a safepoint, so make it before taking any raw reference. It is fatal if the JDK has no such member.
#pragma once

#include <atomic>
#include <cstdint>

#include "src/object/klass.h"
#include "src/runtime/allocation.h"
#include "src/runtime/calls.h"
#include "src/runtime/initialization.h"
#include "src/threads/thread.h"

namespace heddle {

class BootClass {
 public:
  constexpr explicit BootClass(const char* name) : name_(name) {}

  // Loaded and linked, but perhaps not initialised.
  Klass& Get(Thread& self);
  // Initialises the class and allocates an instance without running a constructor.
  Ref Allocate(Thread& self);

 private:
  const char* name_;
  std::atomic<Klass*> klass_ = nullptr;
};

class BootField {
 public:
  constexpr BootField(const char* class_name, const char* name) : holder_(class_name), name_(name) {}

  const Field& Get(Thread& self);
  uint32_t Offset(Thread& self) { return Get(self).offset; }

 private:
  BootClass holder_;
  const char* name_;
  std::atomic<const Field*> field_ = nullptr;
};

class BootMethod {
 public:
  constexpr BootMethod(const char* class_name, const char* name, const char* descriptor)
      : holder_(class_name), name_(name), descriptor_(descriptor) {}

  Method& Get(Thread& self);

  // These initialise the class first, so references are passed as handles.
  template <typename Result = void, typename... Args>
  Result Call(Thread& self, Args... arguments) {
    static_assert((!std::is_same_v<Args, Ref> && ...));
    Method& method = Get(self);
    if (!EnsureInitialized(self, *method.holder)) return Result();
    return heddle::Call<Result>(self, method, arguments...);
  }

  // For a constructor: `new`.
  template <typename... Args>
  Ref Construct(Thread& self, Args... arguments) {
    HandleScope scope(self);
    const Handle object = self.Keep(holder_.Allocate(self));
    if (object) Call(self, object, arguments...);
    return self.has_exception() ? Ref() : *object;
  }

 private:
  BootClass holder_;
  const char* name_;
  const char* descriptor_;
  std::atomic<Method*> method_ = nullptr;
};

}  // namespace heddle
