#include "core/data/table/unit.h"

#include <glib.h>
#include <string.h>

#include "core/data/table/cell.h"
#include "core/data/token.h"

#define SYMBOL_BYTES 2 /* a longer unit is a word */

static bool is_unit(const char *text)
{
    static const char *const ORDINALS[] = {"st", "nd", "rd", "th", "e", "er", "º", "ª", NULL};
    if (cell_is_one_of(text, ORDINALS))
        return false;
    const char *digit = strpbrk(text, DIGITS);
    return !digit || g_str_equal(digit - 1, "m2") || g_str_equal(digit - 1, "m3");
}

/* Returns the unit, or NULL. */
static const char *split(const char *cell, BareNumber *bare)
{
    const char *end = strpbrk(cell, DIGITS);
    if (!end)
        return NULL;
    const char *unit = end;
    for (; *unit; unit = g_utf8_next_char(unit)) {
        gunichar character = g_utf8_get_char(unit);
        if (g_unichar_isalpha(character) || g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL)
            break;
        if (!g_unichar_isspace(character))
            end = g_utf8_next_char(unit);
    }
    if (!*unit || (size_t)(end - cell) >= sizeof bare->text)
        return NULL;
    *(char *)mempcpy(bare->text, cell, end - cell) = '\0';
    return unit;
}

const char *cell_unit(const char *cell)
{
    BareNumber bare;
    const char *unit = split(cell, &bare);
    return unit && is_unit(unit) && cell_is_number(bare.text) ? unit : NULL;
}

static size_t singular_length(const char *unit)
{
    size_t length = strlen(unit);
    return length - (length > SYMBOL_BYTES && g_ascii_tolower(unit[length - 1]) == 's');
}

bool units_equal(const char *a, const char *b)
{
    size_t length = singular_length(a);
    if (length != singular_length(b))
        return false;
    return (length > SYMBOL_BYTES ? g_ascii_strncasecmp(a, b, length) : strncmp(a, b, length)) == 0;
}

const char *without_unit(const char *cell, const char *unit, BareNumber *bare)
{
    const char *own = unit ? split(cell, bare) : NULL;
    return own && units_equal(own, unit) ? bare->text : cell;
}
