#include "core/base/number.h"

#include <cmath>
#include <fast_float/fast_float.h>

const char *number_scan(const char *begin, const char *end, double *value)
{
    if (end - begin > 1 && begin[0] == '+' && begin[1] != '-')
        begin++;
    auto parsed = fast_float::from_chars(begin, end, *value);
    bool found = parsed.ec != std::errc::invalid_argument && std::isfinite(*value);
    return found ? parsed.ptr : nullptr;
}
