// The record layouts are those of PKWARE's APPNOTE, section 4.3.
#include "src/classfile/zip_archive.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "src/classfile/class_file.h"

namespace heddle {
namespace {

template <typename T>
T Little(Bytes bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

struct Record {
  bool Starts(Bytes data) const { return data.size() >= bytes && Little<uint32_t>(data, 0) == signature; }

  uint32_t signature;
  size_t bytes;  // Of the fixed part.
};

constexpr Record kLocalHeader{0x04034b50, 30};
constexpr Record kCentralHeader{0x02014b50, 46};
constexpr Record kEnd{0x06054b50, 22};
constexpr Record kZip64End{0x06064b50, 56};
constexpr Record kZip64Locator{0x07064b50, 20};

constexpr uint16_t kStored = 0;
constexpr uint16_t kZip64Extra = 1;
constexpr uint64_t kBestDeflateRatio = 1032;

struct Directory {
  uint64_t end;  // Where it really ends. A prefix shifts everything from the offsets that the archive states.
  uint64_t bytes;
  uint64_t stated_offset;
};

std::optional<Directory> Zip64Directory(const InputFile& file, uint64_t end_record) {
  const uint64_t locator_at = end_record - kZip64Locator.bytes;
  const std::vector<uint8_t> locator = file.Read(locator_at, kZip64Locator.bytes);
  if (!kZip64Locator.Starts(locator)) return std::nullopt;
  for (const uint64_t at : {Little<uint64_t>(locator, 8), locator_at - kZip64End.bytes}) {
    const std::vector<uint8_t> record = file.Read(at, kZip64End.bytes);
    if (kZip64End.Starts(record)) return Directory{at, Little<uint64_t>(record, 40), Little<uint64_t>(record, 48)};
  }
  return std::nullopt;
}

bool IsPlausible(const InputFile& file, const Directory& directory) {
  if (directory.bytes > directory.end || directory.stated_offset > directory.end - directory.bytes) return false;
  return directory.bytes == 0 ||
         kCentralHeader.Starts(file.Read(directory.end - directory.bytes, kCentralHeader.bytes));
}

// The end record is followed by a comment, which may hold anything, so each candidate is tried from the back.
std::optional<Directory> FindDirectory(const InputFile& file) {
  const uint64_t tail_at = file.size() - std::min<uint64_t>(file.size(), kEnd.bytes + UINT16_MAX);
  const std::vector<uint8_t> tail = file.Read(tail_at, file.size() - tail_at);
  for (size_t at = tail.size(); at-- > 0;) {
    const Bytes record = Bytes(tail).subspan(at);
    if (!kEnd.Starts(record)) continue;
    const Directory narrow{tail_at + at, Little<uint32_t>(record, 12), Little<uint32_t>(record, 16)};
    const Directory directory = Zip64Directory(file, narrow.end).value_or(narrow);
    if (IsPlausible(file, directory)) return directory;
  }
  return std::nullopt;
}

Bytes FindExtra(Bytes extras, uint16_t id) {
  while (extras.size() >= 4) {
    const size_t length = std::min<size_t>(Little<uint16_t>(extras, 2), extras.size() - 4);
    if (Little<uint16_t>(extras, 0) == id) return extras.subspan(4, length);
    extras = extras.subspan(4 + length);
  }
  return {};
}

// A field that is too narrow holds all ones, and its value is the next in the zip64 extra.
uint64_t Widened(uint32_t field, Bytes& zip64) {
  if (field != UINT32_MAX || zip64.size() < sizeof(uint64_t)) return field;
  const auto value = Little<uint64_t>(zip64, 0);
  zip64 = zip64.subspan(sizeof(uint64_t));
  return value;
}

std::vector<uint8_t> Inflate(std::vector<uint8_t>& input, uint64_t size) {
  if (size > input.size() * kBestDeflateRatio) return {};
  std::vector<uint8_t> output(size);
  z_stream stream{};
  stream.next_in = input.data();
  stream.avail_in = input.size();
  stream.next_out = output.data();
  stream.avail_out = output.size();
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) return {};
  if (inflate(&stream, Z_FINISH) != Z_STREAM_END || stream.avail_out != 0) output.clear();
  inflateEnd(&stream);
  return output;
}

}  // namespace

bool ZipArchive::ReadDirectory() {
  const std::optional<Directory> directory = FindDirectory(file_);
  if (!directory) return false;
  const uint64_t start = directory->end - directory->bytes;
  directory_ = file_.Read(start, directory->bytes);
  return IndexEntries(start - directory->stated_offset);
}

bool ZipArchive::IndexEntries(uint64_t prefix_bytes) {
  for (Bytes rest = directory_; !rest.empty();) {
    if (!kCentralHeader.Starts(rest)) return false;
    const size_t name_bytes = Little<uint16_t>(rest, 28);
    const size_t extra_bytes = Little<uint16_t>(rest, 30);
    const size_t record_bytes = kCentralHeader.bytes + name_bytes + extra_bytes + Little<uint16_t>(rest, 32);
    if (record_bytes > rest.size()) return false;
    const std::string_view name(reinterpret_cast<const char*>(rest.data() + kCentralHeader.bytes), name_bytes);
    Bytes zip64 = FindExtra(rest.subspan(kCentralHeader.bytes + name_bytes, extra_bytes), kZip64Extra);
    entries_[name] = {.size = Widened(Little<uint32_t>(rest, 24), zip64),
                      .stored_size = Widened(Little<uint32_t>(rest, 20), zip64),
                      .offset = prefix_bytes + Widened(Little<uint32_t>(rest, 42), zip64),
                      .method = Little<uint16_t>(rest, 10)};
    rest = rest.subspan(record_bytes);
  }
  return true;
}

std::vector<uint8_t> ZipArchive::Extract(std::string_view name, uint64_t most_bytes) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return {};
  const Entry& entry = found->second;
  if (std::max(entry.size, entry.stored_size) > most_bytes) return {};
  const std::vector<uint8_t> header = file_.Read(entry.offset, kLocalHeader.bytes);
  if (!kLocalHeader.Starts(header)) return {};
  const uint64_t data_at = entry.offset + header.size() + Little<uint16_t>(header, 26) + Little<uint16_t>(header, 28);
  std::vector<uint8_t> data = file_.Read(data_at, entry.stored_size);
  if (entry.method == Z_DEFLATED) return Inflate(data, entry.size);
  if (entry.method != kStored || data.size() != entry.size) return {};
  return data;
}

}  // namespace heddle
