#include "src/classfile/parsing/vm_annotations.h"

#include <string_view>

namespace heddle::parsing {
namespace {

constexpr struct {
  std::string_view descriptor;
  VmAnnotation bit;
} kKnownAnnotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", kForceInline},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", kIntrinsicCandidate},
    {"Ljdk/internal/vm/annotation/Stable;", kStable},
    {"Ljdk/internal/vm/annotation/Hidden;", kHiddenFrame},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", kLambdaFormCompiled},
    {"Ljdk/internal/reflect/CallerSensitive;", kCallerSensitive},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", kScoped},
    {"Ljdk/internal/vm/annotation/DontInline;", kDontInline},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", kReservedStackAccess},
    {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", kChangesCurrentThread},
    {"Ljdk/internal/vm/annotation/Contended;", kContended},
    {"Ljava/lang/invoke/InjectedProfile;", kInjectedProfile},
};

constexpr int kDeepestNesting = 64;

class AnnotationScanner {
 public:
  AnnotationScanner(const ConstantTable& constants, Bytes attribute) : constants_(constants), rest_(attribute) {}

  VmAnnotations Scan() {
    VmAnnotations found;
    for (int left = Read(2); left > 0 && !rest_.empty(); --left) {
      const uint16_t bit = BitOf(Utf8OrEmpty(Read(2)));
      const int last_string = SkipPairs(0);
      found.bits |= bit;
      if (bit == kContended && !Utf8OrEmpty(last_string).empty()) found.contended_group = last_string;
    }
    return found;
  }

 private:
  static uint16_t BitOf(std::string_view descriptor) {
    for (const auto& known : kKnownAnnotations) {
      if (known.descriptor == descriptor) return known.bit;
    }
    return 0;
  }

  // One or two bytes; 0 at the end.
  int Read(size_t bytes) {
    if (rest_.size() < bytes) {
      rest_ = {};
      return 0;
    }
    const int value = bytes == 1 ? rest_[0] : ReadU2(rest_.data());
    rest_ = rest_.subspan(bytes);
    return value;
  }

  std::string_view Utf8OrEmpty(int index) const {
    return index < constants_.size() && constants_.tag(index) == Tag::kUtf8 ? constants_.Utf8(index) : "";
  }

  // These two return the index of the last value if that is a string, or else 0.
  int SkipPairs(int depth) {
    int last_string = 0;
    for (int left = Read(2); left > 0 && !rest_.empty(); --left) {
      Read(2);
      last_string = SkipValue(depth);
    }
    return last_string;
  }

  int SkipValue(int depth) {
    if (depth > kDeepestNesting) rest_ = {};
    const int tag = Read(1);
    const int first = Read(2);
    if (tag == 'e') Read(2);
    if (tag == '@') SkipPairs(depth + 1);
    for (int i = 0; tag == '[' && i < first && !rest_.empty(); ++i) SkipValue(depth + 1);
    return tag == 's' ? first : 0;
  }

  const ConstantTable& constants_;
  Bytes rest_;
};

}  // namespace

VmAnnotations FindVmAnnotations(const ConstantTable& constants, Bytes attribute) {
  return AnnotationScanner(constants, attribute).Scan();
}

}  // namespace heddle::parsing
