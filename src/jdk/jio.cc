// The formatted output that the JDK's libraries import.
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "src/jdk/native_entry.h"

// Unlike vsnprintf, it answers -1 if the text does not fit.
HEDDLE_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<intptr_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

HEDDLE_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

HEDDLE_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

HEDDLE_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}
