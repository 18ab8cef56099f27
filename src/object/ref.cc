#include "src/object/ref.h"

#ifdef HEDDLE_CHECKED
namespace heddle {
namespace {

thread_local uint32_t ref_epoch = 0;

}  // namespace

uint32_t CurrentRefEpoch() { return ref_epoch; }
void InvalidateRefs() { ++ref_epoch; }

}  // namespace heddle
#endif
