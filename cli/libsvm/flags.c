#include "cli/libsvm/flags.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "core/base/number.h"

bool flags_next(Flags *flags)
{
    for (; *flags->next && g_str_equal(*flags->next, "-q"); flags->next++)
        flags->quiet = true;
    if (!*flags->next || **flags->next != '-')
        return false;
    flags->name = *flags->next++;
    flags->value = *flags->next ? *flags->next++ : NULL;
    return true;
}

bool flag_number(const Flags *flags, double *number, Fault *fault)
{
    const char *text = flags->value ? flags->value : "";
    return number_parse(text, text + strlen(text), number) ||
           fault_set(fault, ERR_USAGE, "%s takes a number, not \"%s\"", flags->name, text);
}

bool flag_integer(const Flags *flags, int least, int most, int *integer, Fault *fault)
{
    double number;
    if (!flag_number(flags, &number, fault))
        return false;
    if (number != trunc(number) || number < least || number > most)
        return fault_set(fault, ERR_USAGE, "%s takes a whole number from %d to %d, not %s",
                         flags->name, least, most, flags->value);
    *integer = (int)number;
    return true;
}

bool flag_unknown(const Flags *flags, Fault *fault)
{
    return fault_set(fault, ERR_USAGE, "unknown option: %s", flags->name);
}
