/* This is C++ because C has no shortest writer of doubles. */
#include "core/base/number.h"

#include <cmath>
#include <cstdint>

#define FMT_HEADER_ONLY
#define FMT_ASSERT(condition, message) ((void)0) /* it would print and abort */
#include <fmt/compile.h>

NumberText number_text(double value)
{
    NumberText number{};
    if (std::fabs(value) < 1e17 && value == std::trunc(value)) /* as with "%.17g" */
        fmt::format_to(number.text, FMT_COMPILE("{}"), static_cast<int64_t>(value));
    else
        fmt::format_to(number.text, FMT_COMPILE("{}"), value);
    return number;
}
