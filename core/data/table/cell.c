#include "core/data/table/cell.h"

#include <glib.h>

#include "core/data/number.h"
#include "core/data/token.h"

#define NUMBER_MAX_BYTES 64
#define GROUP_DIGITS 3
#define CASE_BIT 0x20
#define DIGITS "0123456789"

static bool is_one_of(const char *cell, const char *const *words)
{
    for (; *words; words++)
        if ((*cell | CASE_BIT) == (**words | CASE_BIT) && g_ascii_strcasecmp(cell, *words) == 0)
            return true;
    return false;
}

static bool is_usual(const char *cell, const char *const *usual, const Spellings *missing)
{
    return !is_digit(*cell) && is_one_of(cell, usual) &&
           !is_one_of(cell, (const char *const *)missing->except);
}

const char *const USUAL_MISSING[] = {"NA",     "N/A",   "n.a.",  "NaN",    "NaT",     "null",
                                     "?",      "\\N",   "<NA>",  "#N/A",   "#DIV/0!", "#VALUE!",
                                     "#NULL!", "#NUM!", "#REF!", "#NAME?", NULL};

bool cell_is_missing(const char *cell, const Spellings *missing)
{
    return !*cell || is_one_of(cell, (const char *const *)missing->also) ||
           is_usual(cell, USUAL_MISSING, missing);
}

bool cell_is_missing_number(const char *cell, const Spellings *missing)
{
    static const char *const SPELLINGS[] = {"-",    "--",  "–",       "—", ".",
                                            "none", "nil", "missing", NULL};
    return is_usual(cell, SPELLINGS, missing);
}

bool cell_is_unsettled_na(const char *cell, const Spellings *missing)
{
    return g_str_equal(cell, "NA") && !is_one_of(cell, (const char *const *)missing->also) &&
           !is_one_of(cell, (const char *const *)missing->except);
}

bool cell_is_code(const char *cell)
{
    return cell[0] == '0' && cell[1] && !cell[strspn(cell, DIGITS)];
}

bool cell_is_date(const char *cell)
{
    static GRegex *date;
    if (g_once_init_enter(&date))
        g_once_init_leave(&date, g_regex_new("^(\\d{1,4}([-/.])(\\d\\d?|\\pL{3})\\2\\d{1,4}"
                                             "|\\d\\d? \\pL{3,9}\\.? \\d{4}"
                                             "|\\pL{3,9}\\.? \\d\\d?, \\d{4})($|[ T,])",
                                             0, 0, NULL));
    return g_regex_match(date, cell, 0, NULL);
}

/* What is left of a cell, as its ends are taken off. */
typedef struct {
    const char *begin;
    const char *end;
} Text;

static const char *const SPACES[] = {" ", "\u00a0", "\u202f", NULL};
static const char *const CURRENCIES[] = {"$", "€", "£", "¥", "₹", NULL};
static const char *const MINUSES[] = {"-", "−", NULL};

static bool take_prefix(Text *text, const char *const *choices)
{
    for (; *choices; choices++) {
        if (starts_with(text->begin, text->end, *choices)) {
            text->begin += strlen(*choices);
            return true;
        }
    }
    return false;
}

static bool take_suffix(Text *text, const char *const *choices)
{
    for (; *choices; choices++) {
        size_t size = strlen(*choices);
        if ((size_t)(text->end - text->begin) >= size &&
            !memcmp(text->end - size, *choices, size)) {
            text->end -= size;
            return true;
        }
    }
    return false;
}

#define ONLY(word) ((const char *const[]){word, NULL})

/* Takes off signs, currency and per cent, and returns the divisor that they amount to. */
static double take_affixes(Text *text)
{
    bool negative = take_prefix(text, MINUSES);
    if (!negative && text->end[-1] == ')' && take_prefix(text, ONLY("(")))
        negative = take_suffix(text, ONLY(")"));
    if (!negative)
        take_prefix(text, ONLY("+"));

    bool per_cent = take_suffix(text, ONLY("%"));
    if (per_cent || take_suffix(text, CURRENCIES))
        take_suffix(text, SPACES);
    else if (take_prefix(text, CURRENCIES))
        take_prefix(text, SPACES);
    negative = negative || take_prefix(text, MINUSES) || take_suffix(text, MINUSES);
    return (negative ? -1 : 1) * (per_cent ? 100 : 1);
}

static size_t copy_digits(Text *text, char **out)
{
    size_t count = 0;
    for (; text->begin < text->end && is_digit(*text->begin); count++)
        *(*out)++ = *text->begin++;
    return count;
}

/* Writes the unsigned number with a decimal point and no groups. Returns its end, or NULL. */
static char *normalise(Text text, Decimal decimal, char *out)
{
    const char *mark = decimal == DECIMAL_COMMA ? "," : ".";
    const char *const separators[] = {decimal == DECIMAL_COMMA ? "." : ",", "'", "’", NULL};
    bool leading_zero = *text.begin == '0';
    size_t digits = copy_digits(&text, &out);
    while (take_prefix(&text, separators) || take_prefix(&text, SPACES))
        if (leading_zero || !digits || digits > GROUP_DIGITS ||
            copy_digits(&text, &out) != GROUP_DIGITS)
            return NULL;
    if (take_prefix(&text, ONLY(mark)))
        *out++ = '.';
    else if (!digits)
        return NULL;
    copy_digits(&text, &out);
    if (text.begin < text.end && g_ascii_tolower(*text.begin) != 'e')
        return NULL;
    return mempcpy(out, text.begin, text.end - text.begin);
}

bool cell_number(const char *cell, Decimal decimal, double *value)
{
    Text text = {cell, cell + strlen(cell)};
    if (!*cell || g_ascii_isalpha(*cell))
        return false;
    const char *group = decimal == DECIMAL_COMMA ? strchr(cell, '.') : NULL;
    if (group && strspn(group + 1, DIGITS) != GROUP_DIGITS)
        return false;
    if (!group && number_parse(cell, text.end, value))
        return true;
    if (text.end - text.begin > NUMBER_MAX_BYTES)
        return false;

    char plain[NUMBER_MAX_BYTES];
    double divisor = take_affixes(&text);
    const char *end = normalise(text, decimal, plain);
    if (!end || !number_parse(plain, end, value))
        return false;
    *value /= divisor;
    return true;
}
