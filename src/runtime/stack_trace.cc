#include "src/runtime/stack_trace.h"

#include <algorithm>
#include <string_view>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/frames/frame_walker.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader.h"
#include "src/runtime/modules.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr const char* kElement = "java/lang/StackTraceElement";
constinit BootClass element_class(kElement);
constinit BootField element_mirror(kElement, "declaringClassObject");
constinit BootField element_class_name(kElement, "declaringClass");
constinit BootField element_method_name(kElement, "methodName");
constinit BootField element_file_name(kElement, "fileName");
constinit BootField element_line(kElement, "lineNumber");
constinit BootField element_loader_name(kElement, "classLoaderName");
constinit BootField element_module_name(kElement, "moduleName");
constinit BootField element_module_version(kElement, "moduleVersion");
constinit BootField loader_name("java/lang/ClassLoader", "name");

constexpr int kNativeLine = -2;
constexpr int32_t kReservedFrames = 1024;

constexpr int32_t kReservedOwners = 31;

// `backtrace` is a long[] of these. If some frames' classes can unload it is an Object[] instead, of that long[] and
// the owners of those classes.
//   | bci : 16 | Method* : 47 | follows a hidden frame : 1 |      0 ends a trace that is shorter than its array.
class PackedFrame {
 public:
  PackedFrame() = default;
  PackedFrame(StackFrame frame, bool follows_hidden)
      : bits_(static_cast<uint64_t>(frame.bci) << kBciShift | reinterpret_cast<uintptr_t>(frame.method) |
              (follows_hidden ? 1 : 0)) {}

  static PackedFrame At(Thread& self, Ref backtrace, int32_t index) {
    PackedFrame frame;
    if (backtrace && KlassOf(backtrace)->shape == Shape::kObjectArray)
      backtrace = heap::LoadElement<Ref>(self, backtrace, 0);
    if (backtrace && index < LengthOf(backtrace)) frame.bits_ = heap::LoadElement<int64_t>(self, backtrace, index);
    return frame;
  }

  explicit operator bool() const { return bits_ != 0; }
  bool follows_hidden() const { return (bits_ & 1) != 0; }
  StackFrame Unpack() const {
    return {reinterpret_cast<const Method*>(bits_ & kMethodMask), static_cast<int>(bits_ >> kBciShift)};
  }

 private:
  static constexpr int kBciShift = 48;
  static constexpr uint64_t kMethodMask = (uint64_t{1} << kBciShift) - 2;

  uint64_t bits_ = 0;
};

size_t MostFrames() { return flags::MaxJavaStackTraceDepth > 0 ? flags::MaxJavaStackTraceDepth : kLongestArray; }

// Passes each frame that Java code may see to `sink`, with whether the frame above it was hidden.
template <typename Sink>
void WalkVisibleFrames(MethodWalker walker, size_t most, Sink sink) {
  bool follows_hidden = false;
  for (size_t count = 0; walker && count < most; walker.Next()) {
    const bool is_hidden = walker.method().is_hidden();
    if (!is_hidden) {
      sink(StackFrame{&walker.method(), walker.bci()}, follows_hidden);
      ++count;
    }
    follows_hidden = is_hidden;
  }
}

std::vector<PackedFrame> PackFrames(MethodWalker walker, size_t most) {
  constexpr size_t kUsualDepth = 64;
  std::vector<PackedFrame> frames;
  frames.reserve(kUsualDepth);
  WalkVisibleFrames(walker, most, [&](StackFrame frame, bool hidden) { frames.emplace_back(frame, hidden); });
  return frames;
}

void SkipOwnFrames(MethodWalker& walker, const Klass& throwable_class, std::string_view method_name) {
  while (walker && walker.method().name->view() == method_name &&
         throwable_class.IsSubtypeOf(*walker.method().holder)) {
    walker.Next();
  }
}

// The groups that can unload among the frames' classes. The trace is cut short where there would be more than `most`.
std::vector<const ClassGroup*> GroupsToKeep(std::vector<PackedFrame>& frames, size_t most) {
  std::vector<const ClassGroup*> groups;
  for (size_t i = 0; i < frames.size(); ++i) {
    const ClassGroup* group = frames[i].Unpack().method->holder->group;
    if (!group->can_unload() || std::ranges::contains(groups, group)) continue;
    groups.size() < most ? groups.push_back(group) : frames.resize(i);
  }
  return groups;
}

Ref TryNewBacktrace(Thread& self, size_t frame_count, size_t owner_count) {
  if (owner_count == 0) return TryNewArray(self, Kind::kLong, frame_count);
  const HandleScope scope(self);
  const Handle packed = self.Keep(TryNewArray(self, Kind::kLong, frame_count));
  const Ref backtrace = packed ? TryNewArray(self, Kind::kReference, 1 + owner_count) : Ref();
  if (backtrace) heap::StoreElement<Ref>(self, backtrace, 0, *packed);
  return backtrace;
}

void StoreBacktrace(Thread& self, Ref throwable, Ref backtrace, std::span<const PackedFrame> frames,
                    std::span<const ClassGroup* const> groups) {
  if (!backtrace) frames = {};
  if (!frames.empty()) {
    const bool has_owners = KlassOf(backtrace)->shape == Shape::kObjectArray;
    const Ref packed = has_owners ? heap::LoadElement<Ref>(self, backtrace, 0) : backtrace;
    heap::WriteElements(self, Kind::kLong, packed, 0, frames.size(), frames.data());
    for (size_t i = 0; i < groups.size(); ++i) heap::StoreElement<Ref>(self, backtrace, 1 + i, *groups[i]->owner());
  }
  heap::Store<Ref>(self, throwable, known_offsets.throwable_backtrace, backtrace);
  heap::Store<int32_t>(self, throwable, known_offsets.throwable_depth, static_cast<int32_t>(frames.size()));
}

int LineOf(StackFrame frame) {
  return frame.method->is_native() ? kNativeLine : frame.method->code().LineAt(frame.bci);
}

// Empty if it is unknown.
std::string_view SourceFileOf(const Klass& klass) {
  return klass.file->source_file_index == 0 ? "" : klass.constants().Utf8(klass.file->source_file_index);
}

std::string_view TextOf(const Symbol* symbol) { return symbol == nullptr ? "" : symbol->view(); }

// Leaves the field null if `text` is empty.
bool SetText(Thread& self, Handle element, BootField& field, std::string_view text) {
  if (text.empty()) return true;
  const uint32_t offset = field.Offset(self);
  const Ref string = InternString(self, text);
  if (string) heap::Store<Ref>(self, *element, offset, string);
  return static_cast<bool>(string);
}

void SetLoaderName(Thread& self, Handle element, const Loader& loader) {
  if (loader.is_boot()) return;
  const uint32_t from = loader_name.Offset(self);
  const uint32_t to = element_loader_name.Offset(self);
  heap::Store<Ref>(self, *element, to, heap::Load<Ref>(self, *loader.object(), from));
}

bool IsBootClass(const Klass& klass, std::string_view name) {
  return klass.name->view() == name && klass.loader->is_boot();
}

}  // namespace

StackTrace CaptureStackTrace(const ThreadContext& thread) {
  StackTrace frames;
  WalkVisibleFrames(MethodWalker(thread), MostFrames(), [&](StackFrame frame, bool) { frames.push_back(frame); });
  return frames;
}

Ref NewStackTraceElements(Thread& self, std::span<const StackFrame> frames) {
  HandleScope scope(self);
  Klass* array_class = ArrayClassOf(self, element_class.Get(self));
  if (array_class == nullptr) return {};
  const Handle elements = self.Keep(NewArray(self, *array_class, static_cast<int32_t>(frames.size())));
  if (!elements) return {};
  const Handle element = self.Keep({});
  for (size_t i = 0; i < frames.size(); ++i) {
    element.set(element_class.Allocate(self));
    if (!element || !FillStackTraceElement(self, element, frames[i])) return {};
    heap::StoreElement<Ref>(self, *elements, i, *element);
  }
  return *elements;
}

bool FillStackTraceElement(Thread& self, Handle element, StackFrame frame) {
  const Klass& klass = *frame.method->holder;
  const Module& module = ModuleOf(klass);
  const uint32_t mirror_offset = element_mirror.Offset(self);
  const uint32_t line_offset = element_line.Offset(self);
  heap::Store<Ref>(self, *element, mirror_offset, klass.mirror());
  heap::Store<int32_t>(self, *element, line_offset, LineOf(frame));
  SetLoaderName(self, element, *klass.loader);
  return SetText(self, element, element_class_name, klass.JavaName()) &&
         SetText(self, element, element_method_name, frame.method->name->view()) &&
         SetText(self, element, element_file_name, SourceFileOf(klass)) &&
         SetText(self, element, element_module_name, TextOf(module.name)) &&
         SetText(self, element, element_module_version, TextOf(module.version));
}

std::string DescribeFrame(StackFrame frame) {
  const Klass& klass = *frame.method->holder;
  const Module& module = ModuleOf(klass);
  std::string place(TextOf(module.name));
  if (module.version != nullptr) place += Format("@{}", module.version->view());
  if (module.is_named()) place += '/';
  const int line = LineOf(frame);
  if (line == kNativeLine) {
    place += "Native Method";
  } else if (SourceFileOf(klass).empty()) {
    place += "Unknown Source";
  } else {
    place += SourceFileOf(klass);
    if (line >= 0) place += Format(":{}", line);
  }
  return Format("{}.{}({})", klass.JavaName(), frame.method->name->view(), place);
}

void PrintStackTrace(std::span<const StackFrame> frames, std::FILE* out) {
  for (const StackFrame& frame : frames) std::fprintf(out, "\tat %s\n", DescribeFrame(frame).c_str());
}

void PrintStackTrace(const ThreadContext& thread, std::FILE* out) {
  // Frame by frame, so that a crash report keeps all that comes before a damaged one.
  WalkVisibleFrames(MethodWalker(thread), MostFrames(),
                    [&](StackFrame frame, bool) { PrintStackTrace({&frame, 1}, out); });
}

void FillInStackTrace(Thread& self, Handle throwable) {
  MethodWalker walker(self);
  SkipOwnFrames(walker, *KlassOf(*throwable), "fillInStackTrace");
  SkipOwnFrames(walker, *KlassOf(*throwable), "<init>");
  std::vector<PackedFrame> frames = PackFrames(walker, MostFrames());
  const std::vector<const ClassGroup*> groups = GroupsToKeep(frames, frames.size());
  const Ref backtrace = TryNewBacktrace(self, frames.size(), groups.size());
  StoreBacktrace(self, *throwable, backtrace, frames, groups);
}

bool ReserveStackTrace(Thread& self, Handle throwable) {
  const Ref backtrace = TryNewBacktrace(self, kReservedFrames, kReservedOwners);
  if (!backtrace) ThrowOutOfMemory(self, "Java heap space");
  if (backtrace) StoreBacktrace(self, *throwable, backtrace, {}, {});
  return !self.has_exception();
}

void FillReservedStackTrace(Thread& self, Ref throwable) {
  std::vector<PackedFrame> frames = PackFrames(MethodWalker(self), std::min<size_t>(MostFrames(), kReservedFrames));
  const std::vector<const ClassGroup*> groups = GroupsToKeep(frames, kReservedOwners);
  StoreBacktrace(self, throwable, heap::Load<Ref>(self, throwable, known_offsets.throwable_backtrace), frames, groups);
}

StackTrace ReadBacktrace(Thread& self, Ref backtrace) {
  StackTrace frames;
  while (const PackedFrame frame = PackedFrame::At(self, backtrace, static_cast<int32_t>(frames.size()))) {
    frames.push_back(frame.Unpack());
  }
  return frames;
}

StackFrame OriginOf(Thread& self, Ref throwable) {
  const PackedFrame top = PackedFrame::At(self, heap::Load<Ref>(self, throwable, known_offsets.throwable_backtrace), 0);
  return top.follows_hidden() ? StackFrame{} : top.Unpack();
}

bool IsReflectionFrame(const Method& method) {
  if (method.linker != Linker::kNone || method.has(kLambdaFormCompiled)) return true;
  if (IsBootClass(*method.holder, "java/lang/reflect/Method")) return method.name->view() == "invoke";
  for (const Klass* klass = method.holder; klass != nullptr; klass = klass->super) {
    if (IsBootClass(*klass, "jdk/internal/reflect/MethodAccessorImpl")) return true;
  }
  return false;
}

Klass* CallerClass(const ThreadContext& thread, int depth) {
  for (MethodWalker walker(thread); walker; walker.Next(), --depth) {
    if (depth <= 0 && !IsReflectionFrame(walker.method())) return walker.method().holder;
  }
  return nullptr;
}

}  // namespace heddle
