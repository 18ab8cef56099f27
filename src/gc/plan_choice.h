#pragma once

#include <string>

#include "src/gc/generational_plan.h"

namespace heddle::gc {

// The collector that the flags ask for, with its heap mapped. Null on failure, with the cause in `error`.
GenerationalPlan* MakePlanFromFlags(std::string& error);

}  // namespace heddle::gc
