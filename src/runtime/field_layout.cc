#include "src/runtime/field_layout.h"

#include <algorithm>
#include <vector>

namespace heddle {
namespace {

// Two cache lines, because processors fetch them in pairs.
constexpr uint32_t kContendedPadding = 128;

class Packer {
 public:
  Packer(uint32_t end, std::span<const LayoutHole> holes) : end_(end), holes_(holes.begin(), holes.end()) {}

  uint32_t end() const { return end_; }
  const std::vector<LayoutHole>& holes() const { return holes_; }

  // The widest first, so that few holes open. References come last, and so stay together.
  void Place(std::vector<Field*>& fields) {
    std::ranges::stable_sort(fields, std::greater(), [](const Field* field) {
      return field->kind == Kind::kReference ? 0 : InfoOf(field->kind).bytes;
    });
    for (Field* field : fields) field->offset = Take(InfoOf(field->kind).bytes);
  }

  void Pad() {
    holes_.clear();
    end_ += kContendedPadding;
  }

 private:
  uint32_t Take(uint32_t bytes) {
    for (auto hole = holes_.begin(); hole != holes_.end(); ++hole) {
      const uint32_t offset = AlignUp(hole->offset, bytes);
      const uint32_t hole_start = hole->offset;
      const uint32_t hole_end = hole->offset + hole->bytes;
      if (offset + bytes > hole_end) continue;
      holes_.erase(hole);
      AddHole(hole_start, offset);
      AddHole(offset + bytes, hole_end);
      return offset;
    }
    const uint32_t offset = AlignUp(end_, bytes);
    AddHole(end_, offset);
    end_ = offset + bytes;
    return offset;
  }

  void AddHole(uint32_t start, uint32_t end) {
    if (start < end) holes_.push_back({start, end - start});
  }

  uint32_t end_;
  std::vector<LayoutHole> holes_;
};

bool IsContended(const Field& field) { return (field.info->vm_annotations & kContended) != 0; }

template <typename Predicate>
std::vector<Field*> FieldsWhere(Klass& klass, Predicate predicate) {
  std::vector<Field*> fields;
  for (Field& field : klass.fields) {
    if (predicate(field)) fields.push_back(&field);
  }
  return fields;
}

// Returns whether there were any.
bool PlaceContendedGroups(Klass& klass, Packer& packer) {
  bool any = false;
  for (const Field& leader : klass.fields) {
    if (leader.is_static() || !IsContended(leader) || leader.offset != 0) continue;
    const uint16_t group = leader.info->contended_group;
    std::vector<Field*> members = FieldsWhere(klass, [&](const Field& field) {
      return &field == &leader || (group != 0 && !field.is_static() && field.info->contended_group == group);
    });
    packer.Pad();
    packer.Place(members);
    any = true;
  }
  return any;
}

std::vector<ReferenceRun> FindReferenceRuns(Klass& klass) {
  const bool declares_referent = klass.shape == Shape::kReference && klass.super->shape != Shape::kReference;
  std::vector<ReferenceRun> runs;
  if (klass.super != nullptr) runs.assign(klass.super->reference_runs.begin(), klass.super->reference_runs.end());
  for (const Field& field : klass.fields) {
    if (field.is_static() || field.kind != Kind::kReference) continue;
    if (!declares_referent || field.name->view() != "referent") runs.push_back({field.offset, 1});
  }
  std::ranges::sort(runs, {}, &ReferenceRun::offset);
  std::vector<ReferenceRun> merged;
  for (const ReferenceRun& run : runs) {
    if (!merged.empty() && merged.back().offset + (merged.back().count * sizeof(RefSlot)) == run.offset) {
      merged.back().count += run.count;
    } else {
      merged.push_back(run);
    }
  }
  return merged;
}

}  // namespace

void LayOutInstanceFields(Klass& klass, Arena& arena) {
  Packer packer =
      klass.super == nullptr ? Packer(kHeaderBytes, {}) : Packer(klass.super->fields_end, klass.super->holes);
  if (klass.is_contended) packer.Pad();
  std::vector<Field*> ordinary =
      FieldsWhere(klass, [](const Field& field) { return !field.is_static() && !IsContended(field); });
  packer.Place(ordinary);
  if (PlaceContendedGroups(klass, packer) || klass.is_contended) packer.Pad();

  klass.fields_end = packer.end();
  klass.instance_bytes = AlignUp(packer.end(), kObjectAlignment);
  klass.holes = arena.Copy(packer.holes());
  klass.reference_runs = arena.Copy(FindReferenceRuns(klass));
}

void LayOutStaticFields(Klass& klass, uint32_t start) {
  Packer packer(start, {});
  std::vector<Field*> references =
      FieldsWhere(klass, [](const Field& field) { return field.is_static() && field.kind == Kind::kReference; });
  std::vector<Field*> primitives =
      FieldsWhere(klass, [](const Field& field) { return field.is_static() && field.kind != Kind::kReference; });
  packer.Place(references);
  packer.Place(primitives);
  klass.static_references = {start, static_cast<uint32_t>(references.size())};
  klass.mirror_bytes = AlignUp(packer.end(), kObjectAlignment);
}

}  // namespace heddle
