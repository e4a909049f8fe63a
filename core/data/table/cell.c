#include "core/data/table/cell.h"

#include <glib.h>

#include "core/data/token.h"

#define CASE_BIT 0x20

/* A quick test, which most texts that differ fail. */
static bool start_alike(const char *a, const char *b)
{
    return (a[0] | CASE_BIT) == (b[0] | CASE_BIT) &&
           (!a[0] || !b[0] || (a[1] | CASE_BIT) == (b[1] | CASE_BIT));
}

inline bool cell_is_one_of(const char *cell, const char *const *words)
{
    for (; *words; words++)
        if (start_alike(cell, *words) && g_ascii_strcasecmp(cell, *words) == 0)
            return true;
    return false;
}

static bool is_usual(const char *cell, const char *const *usual, const MissingWords *missing)
{
    bool starts_as_number = is_digit(cell[*cell == '-']);
    return !starts_as_number && cell_is_one_of(cell, usual) &&
           !cell_is_one_of(cell, (const char *const *)missing->except);
}

const char *const USUAL_MISSING[] = {"NA",     "N/A",   "n.a.",  "NaN",    "NaT",     "null",
                                     "?",      "\\N",   "<NA>",  "#N/A",   "#DIV/0!", "#VALUE!",
                                     "#NULL!", "#NUM!", "#REF!", "#NAME?", NULL};

bool cell_is_missing(const char *cell, const MissingWords *missing)
{
    return !*cell || cell_is_one_of(cell, (const char *const *)missing->also) ||
           is_usual(cell, USUAL_MISSING, missing);
}

bool cell_is_missing_number(const char *cell, const MissingWords *missing)
{
    static const char *const SPELLINGS[] = {"-",    "--",  "–",       "—", ".",
                                            "none", "nil", "missing", NULL};
    return is_usual(cell, SPELLINGS, missing);
}

bool cell_is_unsettled_na(const char *cell, const MissingWords *missing)
{
    return g_str_equal(cell, "NA") && !cell_is_one_of(cell, (const char *const *)missing->also) &&
           !cell_is_one_of(cell, (const char *const *)missing->except);
}

bool cell_is_code(const char *cell)
{
    return cell[0] == '0' && cell[1] && !cell[strspn(cell, DIGITS)];
}
