#include "src/classfile/class_file.h"

namespace heddle {
namespace {

constexpr size_t kAttributeHeaderBytes = 6;

// Visits the rows of each attribute whose name's index satisfies `is_wanted`. Such an attribute is a counted table.
template <typename Filter, typename Visitor>
void ForEachRow(Bytes attributes, size_t row_bytes, Filter is_wanted, Visitor visit) {
  if (attributes.empty()) return;
  const uint8_t* at = attributes.data() + 2;
  for (int left = ReadU2(attributes.data()); left > 0; --left) {
    const uint8_t* body = at + kAttributeHeaderBytes;
    const int rows = is_wanted(ReadU2(at)) ? ReadU2(body) : 0;
    for (int i = 0; i < rows; ++i) visit(body + 2 + (i * row_bytes));
    at = body + ReadU4(at + 2);
  }
}

}  // namespace

int Code::LineAt(int bci) const {
  int line = -1;
  int line_start = -1;
  const auto is_line_table = [this](int name) { return name == line_number_table_name; };
  ForEachRow(attributes, kLineNumberRowBytes, is_line_table, [&](const uint8_t* row) {
    // The rows are in any order. As in HotSpot, the first exact match wins, or else the last of the nearest.
    const int start = ReadU2(row);
    if (line_start == bci || start > bci || start < line_start) return;
    line_start = start;
    line = ReadU2(row + 2);
  });
  return line;
}

std::string_view Code::LocalNameAt(const ConstantTable& constants, int local, int bci) const {
  std::string_view name;
  const auto is_local_table = [&](int index) { return constants.Utf8(index) == "LocalVariableTable"; };
  ForEachRow(attributes, kLocalVariableRowBytes, is_local_table, [&](const uint8_t* row) {
    const int start = ReadU2(row);
    const bool in_scope = bci >= start && bci <= start + ReadU2(row + 2);
    if (name.empty() && in_scope && ReadU2(row + 8) == local) name = constants.Utf8(ReadU2(row + 4));
  });
  return name;
}

}  // namespace heddle
