#include "src/frames/x64/offsets.h"

#include <cstddef>

#include "src/frames/interpreter_frame.h"
#include "src/frames/return_site.h"
#include "src/frames/thread_context.h"

namespace heddle {

static_assert(HEDDLE_THREAD_STACK_LIMIT == offsetof(ThreadContext, stack_limit));
static_assert(HEDDLE_THREAD_TOP_FRAME == offsetof(ThreadContext, top_frame));

static_assert(HEDDLE_METHOD_ENTRY == offsetof(Method, entry));
static_assert(HEDDLE_METHOD_CELLS == offsetof(Method, cells));
static_assert(HEDDLE_METHOD_FRAME_BYTES == offsetof(Method, frame_bytes));
static_assert(HEDDLE_METHOD_STACK_BASE == offsetof(Method, stack_base));

static_assert(HEDDLE_FRAME_METHOD == offsetof(InterpreterFrame, method));
static_assert(HEDDLE_FRAME_PC == offsetof(InterpreterFrame, pc));
static_assert(HEDDLE_FRAME_STACK_TOP == offsetof(InterpreterFrame, stack_top));
static_assert(HEDDLE_FRAME_RESULT_SLOTS == offsetof(InterpreterFrame, result_slots));
static_assert(HEDDLE_FRAME_ADVANCE == offsetof(InterpreterFrame, advance));
static_assert(HEDDLE_FRAME_SLOTS == sizeof(InterpreterFrame));

static_assert(HEDDLE_SITE_BYTES == sizeof(ReturnSite));
static_assert(offsetof(ReturnSite, landing) == 0 && offsetof(ReturnSite, kind) == 4);
static_assert(HEDDLE_SITE_ENTRY == static_cast<int>(FrameKind::kEntry));
static_assert(HEDDLE_SITE_INTERPRETED == static_cast<int>(FrameKind::kInterpreted));

}  // namespace heddle
