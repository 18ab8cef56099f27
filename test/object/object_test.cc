#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>
#include <vector>

#include "src/object/class_space.h"
#include "src/object/handle_stack.h"
#include "src/object/roots.h"

namespace heddle {
namespace {

template <typename Roots>
std::multiset<uint32_t> LiveRoots(Roots& roots) {
  std::multiset<uint32_t> seen;
  roots.Visit([&](RefSlot& slot) {
    if (slot.get()) seen.insert(slot.get().bits());
  });
  return seen;
}

RC_GTEST_PROP(RootTable, VisitsWhatWasAddedAndNotRemoved, (const std::vector<bool>& adds)) {
  RootTable table;
  std::vector<Handle> live;
  uint32_t next = 0;
  for (const bool add : adds) {
    if (add || live.empty()) {
      live.push_back(table.Add(Ref::FromBits(++next)));
      continue;
    }
    table.Remove(live.front());
    live.erase(live.begin());
  }
  std::multiset<uint32_t> expected;
  for (const Handle root : live) expected.insert(root.get().bits());
  RC_ASSERT(LiveRoots(table) == expected);
  RC_ASSERT(std::set(expected.begin(), expected.end()).size() == live.size());
}

RC_GTEST_PROP(HandleStack, PoppingAcrossChunksKeepsOlderHandles, ()) {
  const auto kept = *rc::gen::inRange<uint32_t>(0, 1000);
  const auto dropped = *rc::gen::inRange<uint32_t>(1, 1000);
  HandleStack handles;
  std::multiset<uint32_t> expected;
  for (uint32_t i = 1; i <= kept; ++i) expected.insert(handles.Push(Ref::FromBits(i)).get().bits());
  const HandleStack::Mark mark = handles.mark();
  Handle last;
  for (uint32_t i = 0; i < dropped; ++i) last = handles.Push(Ref::FromBits(~0U));
  RC_ASSERT(handles.Contains(last));
  handles.PopTo(mark);
  RC_ASSERT(!handles.Contains(last));
  RC_ASSERT(LiveRoots(handles) == expected);
}

// Hierarchies deeper than the display, with more interfaces than the filter has bits.
RC_GTEST_PROP(Klass, SubtypeTestIsTheClosureOfTheDeclaredSupertypes, ()) {
  Arena arena;
  std::vector<Klass*> types{NewKlass(0)};
  std::vector<std::set<size_t>> supertypes{{0}};
  std::vector<bool> is_interface{false};
  SetSupertypes(*types[0], nullptr, false, {}, arena);
  for (size_t i = 1; i < 40; ++i) {
    is_interface.push_back(*rc::gen::arbitrary<bool>());
    size_t parent = is_interface[i] ? 0 : i - 1 - *rc::gen::inRange<size_t>(0, std::min<size_t>(i, 2));
    while (is_interface[parent]) --parent;
    std::set<size_t> closure = supertypes[parent];
    if (const auto other = *rc::gen::inRange<size_t>(0, i); is_interface[other]) {
      closure.insert(supertypes[other].begin(), supertypes[other].end());
    }
    std::vector<uint32_t> interfaces;
    for (const size_t super : closure) {
      if (is_interface[super]) interfaces.push_back(types[super]->id());
    }
    closure.insert(i);
    supertypes.push_back(closure);
    SetSupertypes(*types.emplace_back(NewKlass(0)), types[parent], is_interface[i], interfaces, arena);
  }
  for (size_t sub = 0; sub < types.size(); ++sub) {
    for (size_t super = 0; super < types.size(); ++super) {
      RC_ASSERT(types[sub]->IsSubtypeOf(*types[super]) == supertypes[sub].contains(super));
    }
  }
}

#ifdef HEDDLE_CHECKED
TEST(RefDeathTest, TrapsAfterASafepoint) {
  const Ref raw = Ref::FromBits(8);
  InvalidateRefs();
  EXPECT_DEATH(raw.bits(), "raw reference");
}
#endif

}  // namespace
}  // namespace heddle
