#include "src/frames/interpreter_roots.h"

#include <utility>
#include <vector>

#include "src/base/memory.h"
#include "src/classfile/slot_kinds.h"
#include "src/object/klass.h"

namespace heddle {
namespace {

struct RootMap : NativeObject {
  int bci = 0;
  std::vector<uint32_t> slots;  // Ascending.
  void* next = nullptr;
};

std::vector<uint32_t> FindReferenceSlots(const Method& method, int bci) {
  std::vector<uint32_t> slots;
  if (!method.runs_bytecode()) {
    ForEachReferenceArgument(method, [&](uint32_t slot) { slots.push_back(slot); });
    return slots;
  }
  const auto add = [&](const std::vector<Kind>& kinds, uint32_t first) {
    for (uint32_t i = 0; i < kinds.size(); ++i) {
      if (kinds[i] == Kind::kReference) slots.push_back(first + i);
    }
  };
  const SlotKinds kinds = InferSlotKinds(method.holder->constants(), *method.info, bci);
  if (!HasReferenceBank(method)) add(kinds.locals, 0);
  add(kinds.stack, method.stack_base);
  return slots;
}

const RootMap& RootMapAt(Method& method, int bci) {
  void* first = method.frames_data.load(std::memory_order_acquire);
  for (const auto* map = static_cast<RootMap*>(first); map != nullptr; map = static_cast<RootMap*>(map->next)) {
    if (map->bci == bci) return *map;
  }
  auto* map = new RootMap{{}, bci, FindReferenceSlots(method, bci), first};
  while (!method.frames_data.compare_exchange_weak(map->next, map)) {
  }
  return *map;
}

}  // namespace

void VisitInterpreterRoots(InterpreterFrame& frame, RootVisitor visitor) {
  Method& method = *frame.method;
  for (const uint32_t slot : RootMapAt(method, frame.bci()).slots) {
    if (slot >= frame.stack_top) break;
    visitor(AsRoot(frame.slots()[slot]));
  }
  for (int i = 0; i < frame.monitor_count; ++i) visitor(AsRoot(frame.monitors()[i]));
  if (!HasReferenceBank(method)) return;
  for (uint32_t slot = method.code().max_locals; slot < method.stack_base; ++slot) {
    // A return address is a bci, which is too small to be a reference.
    RefSlot& root = AsRoot(frame.slots()[slot]);
    if (root.get().address() >= kHeapStart) visitor(root);
  }
}

void FreeRootMaps(Method& method) {
  for (void* map = method.frames_data.load(); map != nullptr;) {
    delete static_cast<RootMap*>(std::exchange(map, static_cast<RootMap*>(map)->next));
  }
}

void ForEachReferenceArgument(const Method& method, FunctionRef<void(uint32_t slot)> visitor) {
  uint32_t slot = 0;
  if (!method.is_static()) visitor(slot++);
  for (const std::string_view parameter : Parameters(method.descriptor->view())) {
    const Kind kind = KindOf(parameter.front());
    if (kind == Kind::kReference) visitor(slot);
    slot += InfoOf(kind).slots;
  }
}

}  // namespace heddle
