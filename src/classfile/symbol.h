#pragma once

#include <cstdint>
#include <string_view>

namespace heddle {

// An interned name or descriptor in modified UTF-8. Equal text means equal address, and a symbol is never freed.
class Symbol {
 public:
  // Thread-safe; reaches no safepoint.
  static const Symbol* Intern(std::string_view text);

  std::string_view view() const { return {c_str(), length_}; }
  const char* c_str() const { return reinterpret_cast<const char*>(this + 1); }
  uint32_t hash() const { return hash_; }

 private:
  friend class SymbolTable;
  Symbol(uint32_t hash, uint32_t length) : hash_(hash), length_(length) {}

  uint32_t hash_;
  uint32_t length_;
};

}  // namespace heddle
