#include "src/compiler/backend/site_writer.h"

#include <algorithm>
#include <new>

#include "src/compiler/code/code_cache.h"

namespace heddle::compiler {
namespace {

// From the frame's rsp.
int32_t OffsetOf(const Location& location) {
  return location.is_register() ? SavedRegisterOffset(location.index) : location.index * int32_t{sizeof(Slot)};
}

}  // namespace

ReturnSite& SiteWriter::Write(const Node& node, bool is_trap) {
  const std::span<const Location> references =
      is_trap ? std::span<const Location>() : allocation_.LiveAcross(node).references;
  auto* site = ::new (code_cache.AllocateData(sizeof(ReturnSite) + (references.size() * sizeof(int32_t)))) ReturnSite();
  site->kind = FrameKind::kCompiled;
  site->reference_count = references.size();
  site->frame_bytes = frame_bytes_;
  site->position = PositionOf(node.state);
  site->code = &code_;
  for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
    site->holds_monitors |= state->monitor_count != 0;
  }
  std::ranges::transform(references, reinterpret_cast<int32_t*>(site + 1), OffsetOf);
  WriteState(node);
  site->state = code_cache.CopyData(out_.bytes).data();
  return *site;
}

RefSlot* SiteWriter::RootOf(const Node& constant) {
  ObjectConstant& object = *constant.object;
  if (object.root == nullptr) {
    const ScopedRunning running(self_);
    object.root = code_cache.AddRoot(*object.handle);
  }
  return object.root;
}

int32_t SiteWriter::PositionOf(FrameState* state) {
  if (state == nullptr) return InlinePosition::kOutermost;
  if (state->position < 0) {
    positions_.push_back({state->method, state->bci, PositionOf(state->caller)});
    state->position = static_cast<int32_t>(positions_.size() - 1);
  }
  return state->position;
}

void SiteWriter::WriteState(const Node& node) {
  const int position = allocation_.PositionOf(node) + kLate;
  out_.bytes.clear();
  out_.Write(node.reason);
  out_.Write(node.state->resume);
  // Only a call's result is kept. Any other node is run again.
  out_.Write(node.Has(kCalls) && node.type == Type::kRef ? Kind::kReference : Kind::kVoid);
  objects_.clear();
  for (const ObjectSnapshot* snapshot = node.snapshots; snapshot != nullptr; snapshot = snapshot->next)
    objects_.push_back(snapshot);
  out_.Write(objects_.size());
  for (const ObjectSnapshot* snapshot : objects_) {
    const Node& object = *snapshot->object;
    out_.Write(object.ref_type.klass->id());
    WriteValue(object.inputs.empty() ? nullptr : object.input(1), position);
    out_.Write(snapshot->fields.size());
    for (const VirtualField& field : snapshot->fields) {
      out_.Write(field.offset);
      out_.Write(field.kind);
      WriteValue(field.value, position);
    }
  }
  for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
    out_.Write(state->stack_size);
    out_.Write(state->monitor_count);
    for (const Node* value : state->values) WriteValue(value, position);
  }
}

void SiteWriter::WriteValue(const Node* value, int position) {
  if (value == nullptr || value->is_null()) return out_.Write(ValueTag::kZero);
  const auto write = [this](ValueTag tag, int64_t operand) {
    out_.Write(tag);
    out_.Write(operand);
  };
  if (value->Is(Op::kVirtualObject)) {
    return write(ValueTag::kObject, std::ranges::find(objects_, value, &ObjectSnapshot::object) - objects_.begin());
  }
  if (value->is_constant() && value->type == Type::kRef)
    return write(ValueTag::kRoot, RootOf(*value) - code_cache.roots());
  if (value->is_constant())
    return write(ValueTag::kBits, IsWide(value->type) ? value->imm : static_cast<uint32_t>(value->imm));
  write(value->type == Type::kRef ? ValueTag::kFrameReference : ValueTag::kFrameBits,
        (OffsetOf(allocation_.LocationAt(value, position)) / int32_t{sizeof(Slot)}) + kSavedRegisterWords);
}

}  // namespace heddle::compiler
