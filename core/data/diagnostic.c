#include "core/data/diagnostic.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_visible(gunichar character)
{
    return character == ' ' || (g_unichar_validate(character) && g_unichar_isgraph(character));
}

Quoted quote(const char *begin, const char *end)
{
    Quoted quoted = {"\""};
    char *out = quoted.text + 1;
    const char *full = quoted.text + sizeof quoted.text - sizeof "\\xff...\"";
    while (begin < end && out <= full) {
        if (is_visible(g_utf8_get_char_validated(begin, end - begin))) {
            const char *next = g_utf8_next_char(begin);
            out = mempcpy(out, begin, next - begin);
            begin = next;
        } else {
            out += snprintf(out, sizeof "\\xff", "\\x%02x", (unsigned char)*begin++);
        }
    }
    g_stpcpy(out, begin < end ? "...\"" : "\"");
    return quoted;
}

Quoted quote_string(const char *text)
{
    return quote(text, text + strlen(text));
}

bool fault_at_line(Fault *fault, uint64_t line, uint64_t column)
{
    fault->line = line;
    fault->column = column;
    return fault_prefix(fault, "line %" PRIu64, line);
}

bool fault_at(Fault *fault, const TextLine *line, const char *where)
{
    return fault_at_line(fault, line->number, where - line->begin + 1);
}

bool spells_non_finite(const char *begin, const char *end)
{
    g_autofree char *text = g_strndup(begin, end - begin);
    char *rest;
    double value = g_ascii_strtod(text, &rest);
    return rest - text == end - begin && !isfinite(value);
}

bool refuse_number(Fault *fault, const char *begin, const char *end)
{
    Quoted text = quote(begin, end);
    if (spells_non_finite(begin, end)) {
        fault_set(fault, ERR_NOT_FINITE, "%s is not a finite number", text.text);
        return fault_advise(fault, "Fill in missing values, or leave their rows out.");
    }
    fault_set(fault, ERR_BAD_NUMBER, "%s is not a number", text.text);
    if (memchr(begin, ',', end - begin))
        fault_advise(fault, "Write numbers with a decimal point and no commas, as in 1234.5.");
    return false;
}
