// The flag table as HotSpotDiagnosticMXBean shows it. No flag can be changed while the VM runs.
#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr const char* kFlag = "com/sun/management/internal/Flag";
constinit BootMethod new_flag(kFlag, "<init>",
                              "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V");
constinit BootMethod origin_named("com/sun/management/VMOption$Origin", "valueOf",
                                  "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;");

struct Option {
  std::string_view name;
  std::string value;
  bool is_default;
};

std::vector<Option> AllOptions() {
#define HEDDLE_OPTION(type, name, initial, help) \
  {#name, Format("{}", flags::name), std::equal_to<type>()(flags::name, initial)},
  // Libraries that estimate the sizes of objects ask for the first two.
  return {{"UseCompressedOops", Format("{}", sizeof(RefSlot) < sizeof(void*)), true},
          {"ObjectAlignmentInBytes", Format("{}", kObjectAlignment), true},
          HEDDLE_FLAGS(HEDDLE_OPTION)};
#undef HEDDLE_OPTION
}

Ref NewFlag(Thread& self, const Option& option) {
  const HandleScope scope(self);
  const auto text = [&](std::string_view value) {
    return self.has_exception() ? Handle() : self.Keep(NewString(self, value));
  };
  const Handle name = text(option.name);
  const Handle value = text(option.value);
  // The table does not record whether the user or the VM chose a value.
  const Handle origin_name = text(option.is_default ? "DEFAULT" : "OTHER");
  const Handle origin = origin_name ? self.Keep(origin_named.Call<Ref>(self, origin_name)) : Handle();
  return origin ? new_flag.Construct(self, name, value, false, true, origin) : Ref();
}

int32_t CountFlags(Thread& /*self*/) { return static_cast<int32_t>(AllOptions().size()); }

Ref GetFlagNames(Thread& self) {
  const std::vector<Option> options = AllOptions();
  return MakeArray(self, *known_classes.string, options.size(),
                   [&](size_t i) { return NewString(self, options[i].name); });
}

// Stores the flags with these names, or all if `names` is null, and returns their number.
int32_t GetFlags(Thread& self, Handle names, Handle out, int32_t /*count*/) {
  std::vector<std::string> wanted;
  for (int32_t i = 0; names && i < LengthOf(*names); ++i) {
    wanted.push_back(ToUtf8(self, heap::LoadElement<Ref>(self, *names, i)));
  }
  int32_t found = 0;
  for (const Option& option : AllOptions()) {
    if (found == LengthOf(*out) || (names && !std::ranges::contains(wanted, option.name))) continue;
    const Ref flag = NewFlag(self, option);
    if (!flag) return 0;
    heap::StoreElement<Ref>(self, *out, found++, flag);
  }
  return found;
}

const BuiltinTable kFlags(kFlag,
                          {Bind<CountFlags>("getInternalFlagCount"), Bind<GetFlagNames>("getAllFlagNames"),
                           Bind<GetFlags>("getFlags", "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I")});

}  // namespace
}  // namespace heddle
