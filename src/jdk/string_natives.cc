#include "src/runtime/builtins.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

Ref Intern(Thread& self, Handle string) { return InternString(self, string); }

const BuiltinTable kString("java/lang/String", {Bind<Intern>("intern")});

}  // namespace
}  // namespace heddle
