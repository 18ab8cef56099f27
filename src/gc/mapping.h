#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace heddle::gc {

// Zeroed memory whose pages are backed when they are first touched.
class Mapping {
 public:
  enum class Pages : uint8_t {
    kHuge,
    kSmallAtFirst,  // So that a small program does not pay for a whole huge page.
  };

  // At exactly `address`, or anywhere if that is 0. If the kernel refuses, data() is null.
  Mapping(uintptr_t address, size_t bytes, Pages pages);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void* data() const { return data_; }

 private:
  void* data_;
  size_t bytes_;
};

// A table beside the heap. It costs memory only as far as the heap is used.
template <typename T>
class SideTable : public Mapping {
 public:
  static_assert(std::is_trivially_destructible_v<T>);

  explicit SideTable(size_t count) : Mapping(0, count * sizeof(T), Pages::kSmallAtFirst) {}

  T& operator[](size_t index) const { return static_cast<T*>(data())[index]; }
};

}  // namespace heddle::gc
