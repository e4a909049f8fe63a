/* C has no way to ask for the fewest digits that read back as the same number. */
#include "core/base/number_text.h"

#include <charconv>
#include <cmath>
#include <cstdint>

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
