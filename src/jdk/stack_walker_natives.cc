// The natives of java.lang.StackWalker. callStackWalk keeps a MethodWalker on the native stack while it calls back into
// Java, and Java passes its address, the anchor, to fetchStackFrames for each further batch.
#include <string_view>

#include "src/frames/frame_walker.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/member_names.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/strings.h"
#include "src/runtime/virtual_threads.h"

namespace heddle {
namespace {

constexpr const char* kFactoryClass = "java/lang/StackStreamFactory";
constexpr const char* kWalkerClass = "java/lang/StackStreamFactory$AbstractStackWalker";
constexpr const char* kClassFrame = "java/lang/ClassFrameInfo";
constexpr const char* kStackFrame = "java/lang/StackFrameInfo";

// StackStreamFactory's modes.
constexpr int32_t kClassesOnly = 0x2;
constexpr int32_t kShowHidden = 0x20;
constexpr int32_t kLiveFrames = 0x100;

constinit BootMethod do_stack_walk(kWalkerClass, "doStackWalk", "(JIIII)Ljava/lang/Object;");
constinit BootClass factory_class(kFactoryClass);
constinit BootClass public_walker("java/lang/StackWalker");
constinit BootField frame_subject(kClassFrame, "classOrMemberName");
constinit BootField frame_flags(kClassFrame, "flags");
constinit BootField frame_bci(kStackFrame, "bci");
constinit BootField frame_name(kStackFrame, "name");
constinit BootField frame_type(kStackFrame, "type");

int32_t FlagsOf(const Method& method) {
  return method.access_flags | (method.has(kCallerSensitive) ? kMemberIsCallerSensitive : 0) |
         (method.is_hidden() ? kMemberIsHidden : 0);
}

bool FillFrame(Thread& self, int32_t mode, Handle info, const MethodWalker& walker) {
  Method& method = walker.method();
  const uint32_t flags = frame_flags.Offset(self);
  heap::Store<int32_t>(self, *info, flags, heap::Load<int32_t>(self, *info, flags) | FlagsOf(method));
  const uint32_t subject_offset = frame_subject.Offset(self);
  const bool has_method = (mode & kClassesOnly) == 0;
  if (has_method) {
    const uint32_t bci = frame_bci.Offset(self);
    heap::Store<int32_t>(self, *info, bci, walker.bci());
  }
  const Ref subject = has_method ? NewResolvedMethodName(self, method) : method.holder->mirror();
  heap::Store<Ref>(self, *info, subject_offset, subject);
  return static_cast<bool>(subject);
}

// Fills `frames` from `start` up to `end`, and returns how many it has filled.
int32_t FillBatch(Thread& self, MethodWalker& walker, int32_t mode, Handle frames, int32_t start, int32_t end) {
  const Handle info = self.Keep({});
  int32_t next = start;
  for (; walker && next < end; walker.Next()) {
    if ((mode & kShowHidden) == 0 && walker.method().is_hidden()) continue;
    info.set(heap::LoadElement<Ref>(self, *frames, next++));
    if (!FillFrame(self, mode, info, walker)) return 0;
  }
  return next - start;
}

Ref CallStackWalk(Thread& self, Handle stream, int32_t mode, int32_t skipped, Handle /*scope*/, Handle continuation,
                  int32_t end, int32_t start, Handle frames) {
  if ((mode & kLiveFrames) != 0) {
    Throw(self, "java/lang/UnsupportedOperationException", "Heddle has no LiveStackFrame yet");
    return {};
  }
  const Method& callback = do_stack_walk.Get(self);
  const Klass* facade = &public_walker.Get(self);
  const auto is_own = [&](const Klass* klass) {
    return klass == facade || klass == callback.holder || klass->super == callback.holder;
  };
  FrameRun suspended;
  if (continuation) CopySuspendedFrames(self, continuation, suspended);
  MethodWalker walker(continuation ? suspended.youngest() : Frame(self.top_frame));
  while (walker && is_own(walker.method().holder)) walker.Next();
  for (int32_t i = 0; walker && i < skipped; ++i) walker.Next();
  const int32_t count = FillBatch(self, walker, mode, frames, start, end);
  if (self.has_exception()) return {};
  return Call<Ref>(self, callback, stream, reinterpret_cast<int64_t>(&walker), skipped, count, start, start + count);
}

int32_t FetchStackFrames(Thread& self, Handle /*stream*/, int32_t mode, int64_t anchor, int32_t /*last_count*/,
                         int32_t end, int32_t start, Handle frames) {
  constexpr int64_t kClosed = -1;
  if (anchor == 0 || anchor == kClosed) {
    Throw(self, "java/lang/InternalError", "the stack walk has ended");
    return 0;
  }
  return FillBatch(self, *reinterpret_cast<MethodWalker*>(anchor), mode, frames, start, end);
}

const Method& MethodOfFrame(Thread& self, Handle info) {
  const uint32_t offset = frame_subject.Offset(self);
  return *heap::LoadPointer<Method>(self, heap::Load<Ref>(self, *info, offset), known_offsets.resolved_target);
}

void SetIfNull(Thread& self, Handle info, BootField& field, std::string_view text) {
  const uint32_t offset = field.Offset(self);
  if (heap::Load<Ref>(self, *info, offset)) return;
  const Ref string = InternString(self, text);
  if (string) heap::CompareExchange<Ref>(self, *info, offset, {}, string);
}

void ExpandFrame(Thread& self, Handle info) {
  const Method& method = MethodOfFrame(self, info);
  SetIfNull(self, info, frame_name, method.name->view());
  if (!self.has_exception()) SetIfNull(self, info, frame_type, method.descriptor->view());
}

void InitElement(Thread& self, Handle element, Handle info) {
  const Method& method = MethodOfFrame(self, info);
  const uint32_t bci = frame_bci.Offset(self);
  FillStackTraceElement(self, element, {&method, heap::Load<int32_t>(self, *info, bci)});
}

bool CheckModes(Thread& self) {
  const Klass& factory = factory_class.Get(self);
  const auto agrees = [&](std::string_view name, uint32_t value) {
    const Field* field = factory.FindField(name);
    return field != nullptr && factory.constants().Bits32(field->info->constant_value_index) == value;
  };
  return agrees("CLASS_INFO_ONLY", kClassesOnly) && agrees("SHOW_HIDDEN_FRAMES", kShowHidden) &&
         agrees("FILL_LIVE_STACK_FRAMES", kLiveFrames);
}

const BuiltinTable kFactory(kFactoryClass, {Bind<CheckModes>("checkStackWalkModes")});
const BuiltinTable kWalker(kWalkerClass, {Bind<CallStackWalk>("callStackWalk"),
                                          Bind<FetchStackFrames>("fetchStackFrames", "(IJIII[Ljava/lang/Object;)I")});
const BuiltinTable kFrame(kStackFrame, {Bind<ExpandFrame>("expandStackFrameInfo")});
const BuiltinTable kElement("java/lang/StackTraceElement", {Bind<InitElement>("initStackTraceElement")});

}  // namespace
}  // namespace heddle
