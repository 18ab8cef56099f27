#include "src/classfile/class_source.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <cstdio>
#include <string>

namespace heddle {
namespace {

const std::string& Contents() {
  static const std::string text = "class bytes " + std::string(200, 'x');
  return text;
}

// Each value in `bytes` bytes, the lowest first.
std::string Little(size_t bytes, std::initializer_list<uint64_t> values) {
  std::string text;
  for (const uint64_t& value : values) text.append(reinterpret_cast<const char*>(&value), bytes);
  return text;
}

std::string Deflated(const std::string& text) {
  std::string packed(compressBound(text.size()), 0);
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(2, size - 6);  // Without zlib's header and checksum.
}

// Holds Contents() as a/B.class.
std::string Jar(bool deflates, bool is_zip64) {
  const std::string name = "a/B.class";
  const std::string data = deflates ? Deflated(Contents()) : Contents();
  const auto narrow = [&](uint64_t value) { return is_zip64 ? UINT32_MAX : value; };
  const std::string shared = Little(2, {45, 0, deflates ? 8U : 0U, 0, 0}) +
                             Little(4, {0, narrow(data.size()), narrow(Contents().size())}) + Little(2, {name.size()});
  const std::string extra = is_zip64 ? Little(2, {1, 24}) + Little(8, {Contents().size(), data.size(), 0}) : "";
  const std::string local = "PK\3\4" + shared + Little(2, {0}) + name + data;
  const std::string central = "PK\1\2" + Little(2, {45}) + shared + Little(2, {extra.size(), 0, 0, 0}) +
                              Little(4, {0, narrow(0)}) + name + extra;
  std::string jar = local + central;
  if (is_zip64) {
    const std::string locator = "PK\6\7" + Little(4, {0}) + Little(8, {jar.size()}) + Little(4, {1});
    jar +=
        "PK\6\6" + Little(8, {44}) + Little(4, {0, 0, 0}) + Little(8, {1, 1, central.size(), local.size()}) + locator;
  }
  return jar + "PK\5\6" + Little(2, {0, 0, 1, 1}) + Little(4, {narrow(central.size()), narrow(local.size())}) +
         Little(2, {2}) + "hi";
}

std::string WriteFile(const std::string& name, const std::string& bytes) {
  const std::string path = testing::TempDir() + name;
  std::FILE* file = std::fopen(path.c_str(), "wb");
  std::fwrite(bytes.data(), 1, bytes.size(), file);
  std::fclose(file);
  return path;
}

std::string ReadClass(const std::string& path, std::string_view name = "a/B") {
  const std::unique_ptr<ClassSource> source = ClassSource::Open(path);
  if (source == nullptr) return "no source";
  Arena arena;
  const Bytes bytes = source->Read(name, arena);
  return {bytes.begin(), bytes.end()};
}

TEST(ClassSource, ReadsAFolder) {
  WriteFile("C.class", Contents());
  EXPECT_EQ(ReadClass(testing::TempDir(), "C"), Contents());
  EXPECT_EQ(ReadClass(testing::TempDir(), "Missing"), "");
  EXPECT_EQ(ReadClass(testing::TempDir() + "missing"), "no source");
}

TEST(ClassSource, ReadsEachFormOfJar) {
  for (int form = 0; form < 8; ++form) {
    const std::string prefix = (form & 4) != 0 ? "#!/bin/sh\n" : "";
    const std::string path = WriteFile("good.jar", prefix + Jar((form & 1) != 0, (form & 2) != 0));
    EXPECT_EQ(ReadClass(path), Contents()) << form;
    EXPECT_EQ(ReadClass(path, "a/Missing"), "") << form;
  }
}

TEST(ClassSource, SkipsATruncatedJar) {
  const std::string jar = Jar(true, true);
  for (size_t length = 0; length < jar.size() - 2; ++length) {
    ASSERT_EQ(ReadClass(WriteFile("cut.jar", jar.substr(0, length))), "no source") << length;
  }
}

TEST(ClassSource, ACorruptJarGivesNothingOrTheStatedLength) {
  for (const bool is_zip64 : {false, true}) {
    const std::string original = Jar(true, is_zip64);
    for (size_t bit = 0; bit < 8 * original.size(); bit += 3) {
      std::string jar = original;
      jar[bit / 8] ^= static_cast<char>(1 << (bit % 8));
      const std::string read = ReadClass(WriteFile("corrupt.jar", jar));
      ASSERT_TRUE(read.empty() || read == "no source" || read.size() == Contents().size()) << bit;
    }
  }
}

}  // namespace
}  // namespace heddle
