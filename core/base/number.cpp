/* This is C++ because C has neither a fast reader nor a shortest writer of doubles. */
#include "core/base/number.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <fast_float/fast_float.h>

const char *number_scan(const char *begin, const char *end, double *value)
{
    if (end - begin > 1 && begin[0] == '+' && begin[1] != '-')
        begin++;
    auto parsed = fast_float::from_chars(begin, end, *value);
    bool found = parsed.ec != std::errc::invalid_argument && std::isfinite(*value);
    return found ? parsed.ptr : nullptr;
}

NumberText number_text(double value)
{
    NumberText number{};
    char *begin = number.text, *end = begin + sizeof number.text - 1;
    double size = std::fabs(value);
    if (size <= 0x1p53 && value == std::trunc(value))
        std::to_chars(begin, end, static_cast<int64_t>(value));
    else if (size >= 1e-4 && size < 1e17) /* as with "%.17g" */
        std::to_chars(begin, end, value, std::chars_format::fixed);
    else
        std::to_chars(begin, end, value, std::chars_format::scientific);
    return number;
}
