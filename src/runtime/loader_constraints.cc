#include "src/runtime/loader_constraints.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"

namespace heddle {
namespace {

// Loaders that must all mean one class by one name.
struct Agreement {
  std::vector<Loader*> loaders;
  Klass* klass = nullptr;  // Null until one of them has loaded it.
};

class Constraints final : public UnloadListener {
 public:
  Constraints() { AddUnloadListener(*this); }
  bool Add(const Symbol* name, Loader& first, Loader& second) {
    MutexLock lock(mutex_);
    std::vector<Agreement>& agreements = agreements_[name];
    const size_t kept = Join(agreements, name, first);
    const size_t merged = Join(agreements, name, second);
    if (kept == merged) return true;
    Agreement& into = agreements[kept];
    const Agreement& from = agreements[merged];
    if (into.klass != nullptr && from.klass != nullptr && into.klass != from.klass) return false;
    if (into.klass == nullptr) into.klass = from.klass;
    into.loaders.insert(into.loaders.end(), from.loaders.begin(), from.loaders.end());
    agreements.erase(agreements.begin() + static_cast<ptrdiff_t>(merged));
    return true;
  }

  Klass* Record(Loader& loader, Klass& klass) {
    MutexLock lock(mutex_);
    if (Klass* earlier = loader.Find(klass.name)) return earlier;
    if (const auto found = agreements_.find(klass.name); found != agreements_.end()) {
      for (Agreement& agreement : found->second) {
        if (!std::ranges::contains(agreement.loaders, &loader)) continue;
        if (agreement.klass != nullptr && agreement.klass != &klass) return nullptr;
        agreement.klass = &klass;
      }
    }
    return loader.Record(klass);
  }

  void OnGroupsDied() override {
    MutexLock lock(mutex_);
    for (auto& [name, agreements] : agreements_) {
      for (Agreement& agreement : agreements) {
        std::erase_if(agreement.loaders, [](const Loader* loader) { return loader->is_dead(); });
        if (agreement.klass != nullptr && agreement.klass->group->is_dead()) agreement.klass = nullptr;
      }
      std::erase_if(agreements, [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
    }
    std::erase_if(agreements_, [](const auto& entry) { return entry.second.empty(); });
  }

 private:
  // The index of the loader's agreement, which is made if need be.
  static size_t Join(std::vector<Agreement>& agreements, const Symbol* name, Loader& loader) {
    for (size_t i = 0; i < agreements.size(); ++i) {
      if (std::ranges::contains(agreements[i].loaders, &loader)) return i;
    }
    agreements.push_back({{&loader}, loader.Find(name)});
    return agreements.size() - 1;
  }

  Mutex mutex_;
  std::unordered_map<const Symbol*, std::vector<Agreement>> agreements_ HEDDLE_GUARDED_BY(mutex_);
};

Constraints& TheConstraints() {
  static Immortal<Constraints> constraints;
  return *constraints;
}

const Symbol* ConstrainType(std::string_view type, Loader& first, Loader& second) {
  type.remove_prefix(type.find_first_not_of('['));
  // Only the JDK's loaders can define classes in java.*, so no two loaders can differ on them.
  if (type.front() != 'L' || type.starts_with("Ljava/")) return nullptr;
  const Symbol* name = Symbol::Intern(ClassNameOf(type));
  return TheConstraints().Add(name, first, second) ? nullptr : name;
}

}  // namespace

const Symbol* ConstrainLoaders(std::string_view descriptor, Loader& first, Loader& second) {
  if (&first == &second) return nullptr;
  if (!descriptor.starts_with('(')) return ConstrainType(descriptor, first, second);
  for (const std::string_view parameter : Parameters(descriptor)) {
    if (const Symbol* disputed = ConstrainType(parameter, first, second)) return disputed;
  }
  return ConstrainType(ReturnType(descriptor), first, second);
}

Klass* RecordClass(Loader& loader, Klass& klass) { return TheConstraints().Record(loader, klass); }

}  // namespace heddle
