// Linear scan on SSA form with interval splitting, after Wimmer and Franz (CGO 2010). Cold blocks come last in the
// order, so what they need, a call above all, costs the hot code nothing but moves on the edges that lead to them.
#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "src/compiler/backend/allocation.h"

namespace heddle::compiler {
namespace {

using target::kNoRegister;
using target::kRegisterCount;
using target::RegisterSet;

constexpr int kNever = INT_MAX;

bool Has(RegisterSet set, int reg) { return reg != kNoRegister && (set >> reg & 1) != 0; }

// The first use in [from, interval.to); kNever if there is none.
int NextUse(const Interval& interval, int from, bool needing_register) {
  const Vector<Use>& uses = interval.lifetime->uses;
  for (auto use = std::ranges::lower_bound(uses, from, {}, &Use::position); use != uses.end(); ++use) {
    if (use->position >= interval.to) break;
    if (use->needs_register || !needing_register) return use->position;
  }
  return kNever;
}

// The last use in [interval.from, before); -1 if there is none.
int LastUse(const Interval& interval, int before) {
  const Vector<Use>& uses = interval.lifetime->uses;
  const auto after = std::ranges::lower_bound(uses, before, {}, &Use::position);
  return after == uses.begin() || after[-1].position < interval.from ? -1 : after[-1].position;
}

int FirstIntersection(const Interval& a, const Interval& b) {
  const Vector<LiveRange>& of_a = a.lifetime->ranges;
  const Vector<LiveRange>& of_b = b.lifetime->ranges;
  const int end = std::min(a.to, b.to);
  for (size_t i = a.cursor, j = b.cursor; i < of_a.size() && j < of_b.size();) {
    const int from = std::max(of_a[i].from, of_b[j].from);
    if (from >= end) break;
    if (from < std::min(of_a[i].to, of_b[j].to)) return from;
    ++(of_a[i].to < of_b[j].to ? i : j);
  }
  return kNever;
}

// Moves the cursor on to `position`. Returns where the interval is live next; kNever if it has ended.
int Advance(Interval& interval, int position) {
  if (interval.to <= position) return kNever;
  const Vector<LiveRange>& ranges = interval.lifetime->ranges;
  while (interval.cursor < ranges.size() && ranges[interval.cursor].to <= position) ++interval.cursor;
  if (interval.cursor == ranges.size() || ranges[interval.cursor].from >= interval.to) return kNever;
  return std::max(position, ranges[interval.cursor].from);
}

}  // namespace

class LinearScan {
 public:
  explicit LinearScan(Allocation& allocation) : allocation_(allocation) {}

  void Run() {
    // The first intervals are in order already. Only the parts that are split off need a heap.
    for (Lifetime* lifetime : allocation_.values_) {
      lifetime->intervals.push_back(New<Interval>(lifetime, lifetime->ranges.front().from, lifetime->ranges.back().to));
    }
    for (const Lifetime* lifetime : allocation_.values_) {
      Interval* first = lifetime->intervals.front();
      AllocateQueued(first->from);
      Allocate(*first);
    }
    AllocateQueued(kNever);
  }

 private:
  // For each register.
  using Positions = std::array<int, kRegisterCount>;

  struct Waiting {
    int resumes;
    Interval* interval;
  };

  void Queue(Interval* interval) {
    if (interval == nullptr) return;
    queue_.push_back(interval);
    std::ranges::push_heap(queue_, std::ranges::greater(), &Interval::from);
  }

  void AllocateQueued(int up_to) {
    while (!queue_.empty() && queue_.front()->from <= up_to) {
      std::ranges::pop_heap(queue_, std::ranges::greater(), &Interval::from);
      Interval* next = queue_.back();
      queue_.pop_back();
      Allocate(*next);
    }
  }

  // Returns the part from `position` on, without a register; null if the value is not live in it.
  static Interval* Split(Interval& interval, int position) {
    Lifetime& lifetime = *interval.lifetime;
    const auto range = std::ranges::upper_bound(lifetime.ranges, position, {}, &LiveRange::to);
    if (range == lifetime.ranges.end() || std::max(position, range->from) >= interval.to) return nullptr;
    if (position <= interval.from) {
      interval.reg = kNoRegister;
      return &interval;
    }
    auto* rest = New<Interval>(&lifetime, std::max(position, range->from), interval.to);
    rest->cursor = range - lifetime.ranges.begin();
    interval.to = position;
    lifetime.intervals.insert(std::ranges::upper_bound(lifetime.intervals, rest->from, {}, &Interval::from), rest);
    return rest;
  }

  // The start of the outermost loop around `position` that begins after `after`, where a move costs less.
  int OutOfLoops(int position, int after) const {
    const Block& block = allocation_.BlockAt(position);
    for (const Loop* loop = block.loop; loop != nullptr && loop->header->is_cold == block.is_cold;
         loop = loop->parent) {
      if (allocation_.StartOf(*loop->header) <= after) break;
      position = allocation_.StartOf(*loop->header);
    }
    return position;
  }

  // Leaves the interval on the stack until it needs a register, which is after `busy_until`.
  void Spill(Interval* interval, int busy_until) {
    if (interval == nullptr) return;
    interval->reg = kNoRegister;
    const int use = NextUse(*interval, interval->from, /*needing_register=*/true);
    if (use != kNever) Queue(Split(*interval, OutOfLoops(use, std::max(busy_until, interval->from))));
  }

  // Takes the register away by `position`, and earlier if that gets the move out of a loop.
  void Evict(Interval& interval, int position) {
    const int last_use = LastUse(interval, position);
    const bool is_unused = last_use < 0;
    Spill(Split(interval, is_unused ? interval.from : OutOfLoops(position, last_use)), position);
  }

  void MoveTo(int position) {
    if (position == position_) return;
    position_ = position;
    for (Interval*& interval : active_) {
      const int live = interval == nullptr ? kNever : Advance(*interval, position);
      if (live == position) continue;
      if (live != kNever && interval->reg != kNoRegister) inactive_.push_back({live, interval});
      interval = nullptr;
    }
    for (size_t i = 0; i < inactive_.size();) {
      Waiting& waiting = inactive_[i];
      if (waiting.resumes <= position) waiting.resumes = Advance(*waiting.interval, position);
      if (waiting.resumes == position) active_[waiting.interval->reg] = waiting.interval;
      if (waiting.resumes != position && waiting.resumes != kNever) {
        ++i;
        continue;
      }
      waiting = inactive_.back();
      inactive_.pop_back();
    }
  }

  // For each register, the first call within the interval that destroys it.
  Positions FindClobbers(const Interval& interval, RegisterSet registers) const {
    Positions clobbers;
    clobbers.fill(kNever);
    const Vector<int>& calls = allocation_.call_positions_;
    auto call = calls.begin();
    for (const LiveRange& range : std::span(interval.lifetime->ranges).subspan(interval.cursor)) {
      call = std::lower_bound(call, calls.end(), std::max(range.from, interval.from));
      for (; call != calls.end() && *call < std::min(range.to, interval.to) && registers != 0; ++call) {
        RegisterSet lost = registers & target::ClobberedBy(*allocation_.calls_[call - calls.begin()]);
        for (registers &= ~lost; lost != 0; lost &= lost - 1) clobbers[std::countr_zero(lost)] = *call;
      }
      if (registers == 0 || range.to >= interval.to || call == calls.end()) break;
    }
    return clobbers;
  }

  // The registers that would save a move, the best first.
  std::array<int, 3> HintsFor(const Interval& interval) const {
    const Lifetime& lifetime = *interval.lifetime;
    const auto register_of = [](const Lifetime* other, int position) {
      return other == nullptr ? kNoRegister : other->IntervalAt(position).reg;
    };
    std::array<int, 3> hints = {register_of(lifetime.partner, lifetime.partner_position), lifetime.wanted_register,
                                kNoRegister};
    const Node& value = *lifetime.value;
    if (&interval != lifetime.intervals.front()) {
      hints[2] = hints[0];
      hints[0] = kNoRegister;
      for (const Interval* earlier : lifetime.intervals) {
        if (earlier->reg != kNoRegister && earlier->from < interval.from) hints[0] = earlier->reg;
      }
    } else if (value.Has(kPure)) {
      hints[2] = register_of(allocation_.LifetimeOf(value.Is(Op::kSelect) ? value.input(3) : value.input(0)),
                             interval.from - kResult);
    }
    return hints;
  }

  void Allocate(Interval& current) {
    MoveTo(current.from);
    Advance(current, current.from);
    const RegisterSet registers = target::RegistersFor(current.lifetime->value->type);
    const Positions clobbers = FindClobbers(current, registers);
    Positions free_until = clobbers;
    RegisterSet free = 0;
    for (int reg = 0; reg < kRegisterCount; ++reg) free |= active_[reg] == nullptr ? registers & (1U << reg) : 0;
    for (const auto& [resumes, interval] : inactive_) {
      if (resumes >= current.to || !Has(registers, interval->reg) || resumes >= free_until[interval->reg]) continue;
      free_until[interval->reg] = std::min(free_until[interval->reg], FirstIntersection(*interval, current));
    }
    const int reg = free != 0 ? ChooseFree(current, free, free_until) : TakeByForce(current, registers, clobbers);
    if (reg == kNoRegister) return;
    current.reg = reg;
    if (free_until[reg] < clobbers[reg]) {
      Queue(Split(current, free_until[reg]));
    } else if (clobbers[reg] != kNever) {
      Evict(current, clobbers[reg]);
    }
    if (current.reg != kNoRegister) active_[reg] = &current;
  }

  int ChooseFree(const Interval& current, RegisterSet free, const Positions& free_until) const {
    int best = kNoRegister;
    for (RegisterSet rest = free; rest != 0; rest &= rest - 1) {
      const int reg = std::countr_zero(rest);
      if (best == kNoRegister || free_until[reg] > free_until[best]) best = reg;
    }
    const int hot_end = allocation_.BlockAt(current.from).is_cold ? kNever : allocation_.cold_start_;
    for (const int hint : HintsFor(current)) {
      if (Has(free, hint) && free_until[hint] >= std::min({free_until[best], current.to, hot_end})) return hint;
    }
    return best;
  }

  // Evicts the value that is next used last, unless that is the current one.
  int TakeByForce(Interval& current, RegisterSet registers, const Positions& clobbers) {
    const int position = current.from;
    const bool must_have = NextUse(current, position, /*needing_register=*/true) == position;
    int best = kNoRegister;
    int farthest = -1;
    for (RegisterSet rest = registers; rest != 0; rest &= rest - 1) {
      const int reg = std::countr_zero(rest);
      if (NextUse(*active_[reg], position, /*needing_register=*/true) == position) continue;
      const int use = NextUse(*active_[reg], position, /*needing_register=*/false);
      if (use > farthest) {
        farthest = use;
        best = reg;
      }
    }
    const int own_use = NextUse(current, position, /*needing_register=*/false);
    if (!must_have && (best == kNoRegister || own_use >= farthest || own_use > clobbers[best])) {
      Spill(&current, std::max(position, own_use == kNever ? position : GapOf(own_use) - 1));
      return kNoRegister;
    }
    // A result's register may still hold an input, which is then stored before the node and read from the register.
    Evict(*active_[best], position % kStep == kResult ? position - 1 : position);
    active_[best] = nullptr;
    return best;
  }

  Allocation& allocation_;
  int position_ = -1;
  Vector<Interval*> queue_;
  std::array<Interval*, kRegisterCount> active_ = {};
  Vector<Waiting> inactive_;
};

Allocation::Allocation(const Graph& graph) : graph_(graph) {
  NumberNodes();
  FindLiveValues();
  BuildLifetimes();
  const auto cold = std::ranges::find(graph.blocks, true, &Block::is_cold);
  cold_start_ = block_starts_[cold - graph.blocks.begin()];
  LinearScan(*this).Run();
  AssignSlots();
  ChooseStores();
  FindMoves();
  FindLiveSets();
}

}  // namespace heddle::compiler
