#include "src/compiler/code/deoptimizer.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "src/base/flags.h"
#include "src/base/memory.h"
#include "src/classfile/instruction.h"
#include "src/compiler/code/code_cache.h"
#include "src/compiler/code/deopt_info.h"
#include "src/compiler/code/installation.h"
#include "src/gc/access.h"
#include "src/interpreter/interpreter.h"
#include "src/runtime/allocation.h"
#include "src/threads/monitors.h"

namespace heddle::compiler {
namespace {

// A value of the frame, safe from the collector.
struct Value {
  Slot bits = 0;
  Handle reference;
  int object = -1;  // One that has to be made.
};

struct PendingObject {
  struct FieldValue {
    uint32_t offset;
    Kind kind;
    Value value;
  };

  Klass* klass = nullptr;
  Value length_or_cache;
  std::vector<FieldValue> fields;
  Handle made;
};

struct PendingFrame {
  Method* method = nullptr;
  int bci = 0;
  std::vector<Value> locals;
  std::vector<Value> stack;
  std::vector<Value> monitors;
};

class Deoptimizer {
 public:
  // Reads the whole frame before anything can move.
  Deoptimizer(Thread& self, uintptr_t* return_slot, Slot result)
      : self_(self), site_(ReturnSite::At(*return_slot)), sp_(return_slot + 1), in_(site_.state) {
    reason_ = in_.Read<TrapReason>();
    resume_ = in_.Read<Resume>();
    result_kind_ = in_.Read<Kind>();
    result_.bits = result;
    objects_.resize(in_.Read());
    for (PendingObject& object : objects_) ReadObject(object);
    for (int32_t at = site_.position; at != InlinePosition::kOutermost; at = site_.code->positions[at].caller) {
      ReadFrame(site_.code->positions[at]);
    }
  }

  FrameReplacement* Run(DeoptCause cause) {
    const Handle exception = self_.Keep(self_.TakeException());
    if (cause == DeoptCause::kInvalidated && result_kind_ == Kind::kReference) {
      result_.reference = self_.Keep(FromSlot<Ref>(result_.bits));
    }
    auto& code = const_cast<CompiledCode&>(static_cast<const CompiledCode&>(*site_.code));
    if (cause != DeoptCause::kInvalidated) {
      OnTrap(self_, code, *frames_.front().method, frames_.front().bci,
             cause == DeoptCause::kTrap ? reason_ : TrapReason::kException);
    }
    FrameImage image;
    if (!MakeObjects()) {
      Abandon();
    } else {
      PrepareInnermost(exception);
      BuildImage(image);
    }
    const std::span<const uint64_t> words = image.words();
    auto* replacement = static_cast<FrameReplacement*>(AllocateNative(sizeof(FrameReplacement) + words.size_bytes()));
    *replacement = {reinterpret_cast<uintptr_t>(sp_) + site_.frame_bytes - words.size_bytes(), words.size(),
                    BitsOf(result_)};
    std::ranges::copy(words, reinterpret_cast<uint64_t*>(replacement + 1));
    return replacement;
  }

 private:
  Value ReadValue() {
    const auto tag = in_.Read<ValueTag>();
    if (tag == ValueTag::kZero) return {};
    const uint64_t operand = in_.Read();
    Value value;
    if (tag == ValueTag::kObject) {
      value.object = static_cast<int>(operand);
    } else if (tag == ValueTag::kRoot) {
      value.reference = Handle(code_cache.roots() + operand);
    } else {
      value.bits = tag == ValueTag::kBits ? operand : (sp_ - kSavedRegisterWords)[operand];
      if (tag == ValueTag::kFrameReference) value.reference = self_.Keep(FromSlot<Ref>(value.bits));
    }
    return value;
  }

  void ReadObject(PendingObject& object) {
    object.klass = reinterpret_cast<Klass*>(in_.Read());
    object.length_or_cache = ReadValue();
    object.fields.resize(in_.Read());
    for (auto& field : object.fields) field = {in_.Read<uint32_t>(), in_.Read<Kind>(), ReadValue()};
  }

  void ReadFrame(const InlinePosition& position) {
    PendingFrame& frame = frames_.emplace_back();
    frame.method = position.method;
    frame.bci = position.bci;
    frame.locals.resize(position.method->code().max_locals);
    frame.stack.resize(in_.Read());
    frame.monitors.resize(in_.Read());
    for (std::vector<Value>* values : {&frame.locals, &frame.stack, &frame.monitors}) {
      for (Value& value : *values) value = ReadValue();
    }
  }

  Slot BitsOf(const Value& value) const {
    if (value.object >= 0) return ToSlot(objects_[value.object].made);
    return value.reference.slot() != nullptr ? ToSlot(value.reference) : value.bits;
  }

  Ref Make(PendingObject& object) {
    Klass& klass = *object.klass;
    if (klass.is_array()) return NewArray(self_, klass, FromSlot<int32_t>(object.length_or_cache.bits));
    if (const Handle cache = object.length_or_cache.reference) {
      const auto& [offset, kind, value] = object.fields.front();
      const uint64_t index =
          static_cast<uint64_t>(kind == Kind::kInt ? FromSlot<int32_t>(value.bits) : FromSlot<int64_t>(value.bits)) -
          kLeastCachedBox;
      if (std::cmp_less(index, LengthOf(*cache))) {
        object.fields.clear();
        return heap::LoadElement<Ref>(self_, *cache, index);
      }
    }
    return NewInstance(self_, klass);
  }

  // Also takes the locks that were elided with them. False if the heap is full.
  bool MakeObjects() {
    for (PendingObject& object : objects_) {
      object.made = self_.Keep(Make(object));
      if (!object.made) return false;
    }
    for (const PendingObject& object : objects_) {
      for (const auto& [offset, kind, value] : object.fields)
        heap::StoreKind(self_, kind, *object.made, offset, BitsOf(value));
    }
    for (const PendingFrame& frame : frames_) {
      for (const Value& monitor : frame.monitors) {
        if (monitor.object >= 0) EnterMonitor(self_, objects_[monitor.object].made);
      }
    }
    return true;
  }

  // Without their objects the frames cannot run their handlers, so the OutOfMemoryError goes to their caller.
  void Abandon() {
    for (const PendingFrame& frame : frames_) {
      for (const Value& monitor : frame.monitors) {
        if (monitor.object < 0) ExitMonitor(self_, FromSlot<Ref>(BitsOf(monitor)));
      }
    }
  }

  void PrepareInnermost(Handle exception) {
    PendingFrame& frame = frames_.front();
    if (exception || resume_ == Resume::kThrow) {
      self_.pending_exception.set(exception ? *exception : FromSlot<Ref>(BitsOf(frame.stack.back())));
      frame.stack.clear();
    } else if (resume_ == Resume::kAfterInstruction) {
      if (result_kind_ == Kind::kReference) frame.stack.push_back(result_);
      frame.bci = Instruction::Decode(frame.method->code().bytecode, frame.bci).next();
    }
  }

  void BuildImage(FrameImage& image) const {
    const auto bits_of = [this](const std::vector<Value>& values) {
      std::vector<Slot> slots(values.size());
      std::ranges::transform(values, slots.begin(), [this](const Value& value) { return BitsOf(value); });
      return slots;
    };
    for (const PendingFrame& frame : std::views::reverse(frames_)) {
      const bool is_in_call = &frame != &frames_.front() || resume_ == Resume::kAfterCall;
      image.Push(*frame.method, frame.bci, is_in_call ? FrameImage::Resume::kAfterCall : FrameImage::Resume::kExecute,
                 bits_of(frame.locals), bits_of(frame.stack), bits_of(frame.monitors));
    }
  }

  Thread& self_;
  const ReturnSite& site_;
  const uintptr_t* sp_;
  NumberReader in_;
  TrapReason reason_;
  Resume resume_;
  Kind result_kind_;
  Value result_;
  std::vector<PendingObject> objects_;
  std::vector<PendingFrame> frames_;  // The innermost first.
};

}  // namespace

FrameReplacement* Deoptimize(Thread& self, uintptr_t* return_slot, DeoptCause cause, Slot result) {
  self.top_frame = return_slot;
  const HandleScope scope(self);
  return Deoptimizer(self, return_slot, result).Run(cause);
}

}  // namespace heddle::compiler
