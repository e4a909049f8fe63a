/* Numbers and amounts of money, as people and spreadsheets write them. */
#include "core/data/table/cell.h"

#include <glib.h>

#include "core/base/number.h"
#include "core/data/token.h"

#define NUMBER_MAX_BYTES 64
#define GROUP_DIGITS 3
#define ONLY(word) ((const char *const[]){word, NULL})

typedef struct {
    const char *code;
    const char *signs[3];
} Currency;

/* "US$" must come before "$", in which it ends. A sign of several currencies is listed once. */
static const Currency CURRENCIES[] = {
    {"AUD", {"A$"}},      {"BRL", {"R$"}},       {"CAD", {"C$"}},  {"HKD", {"HK$"}},
    {"NZD", {"NZ$"}},     {"USD", {"US$", "$"}}, {"EUR", {"€"}},   {"GBP", {"£"}},
    {"JPY", {"¥", "￥"}}, {"INR", {"₹", "Rs."}}, {"CHF", {"Fr."}}, {"CZK", {"Kč"}},
    {"HUF", {"Ft"}},      {"ILS", {"₪"}},        {"KRW", {"₩"}},   {"NGN", {"₦"}},
    {"PHP", {"₱"}},       {"PLN", {"zł"}},       {"RUB", {"₽"}}, {"SEK", {"kr.", "kr"}},
    {"THB", {"฿"}},       {"TRY", {"₺"}},        {"UAH", {"₴"}},   {"VND", {"₫"}},
    {"CNY", {"元"}},      {"AED", {0}},          {"DKK", {0}},     {"IDR", {0}},
    {"MXN", {0}},         {"NOK", {0}},          {"RON", {0}},     {"SGD", {0}},
    {"ZAR", {0}},
};

static const char *const SPACES[] = {" ", "\u00a0", "\u202f", NULL};
static const char *const MINUSES[] = {"-", "−", "–", NULL};
static const char *const NO_CENTS[] = {",-", ".-", ",–", ".–", ",--", ".--", NULL};

static bool take_prefix(Span *text, const char *const *choices)
{
    for (; *choices && text->begin < text->end; choices++) {
        if (*text->begin == **choices && starts_with(text->begin, text->end, *choices)) {
            text->begin += strlen(*choices);
            return true;
        }
    }
    return false;
}

static bool take_suffix(Span *text, const char *const *choices)
{
    for (; *choices; choices++) {
        size_t size = strlen(*choices);
        if ((size_t)(text->end - text->begin) >= size && text->end[-(ptrdiff_t)size] == **choices &&
            !memcmp(text->end - size, *choices, size)) {
            text->end -= size;
            return true;
        }
    }
    return false;
}

static void take_spaces(Span *text)
{
    while (take_prefix(text, SPACES) || take_suffix(text, SPACES))
        continue;
}

/* Letters must stand apart from the digits after them, or the category "EUR6" would be money. */
static bool take_leading(Span *text, const char *const *choices)
{
    Span rest = *text;
    if (!take_prefix(&rest, choices) || (g_ascii_isalpha(rest.begin[-1]) && is_digit(*rest.begin)))
        return false;
    *text = rest;
    return true;
}

static const char *take_currency(Span *text)
{
    if (text->begin == text->end)
        return NULL;
    bool before = !is_digit(*text->begin), after = !is_digit(text->end[-1]);
    for (size_t c = 0; (before || after) && c < G_N_ELEMENTS(CURRENCIES); c++) {
        const char *const *signs = CURRENCIES[c].signs, *code = CURRENCIES[c].code;
        if ((before && (take_leading(text, signs) || take_leading(text, ONLY(code)))) ||
            (after && (take_suffix(text, signs) || take_suffix(text, ONLY(code)))))
            return code;
    }
    return NULL;
}

/* A minus or brackets, which may stand inside the currency or outside it. */
static bool take_negation(Span *text)
{
    Span inner = *text;
    if (take_prefix(&inner, ONLY("(")) && take_suffix(&inner, ONLY(")"))) {
        *text = inner;
        return true;
    }
    return take_prefix(text, MINUSES) ||
           (!take_suffix(text, NO_CENTS) && take_suffix(text, MINUSES));
}

typedef struct {
    const char *currency; /* or NULL */
    bool negative;
    bool per_cent;
} Affixes;

static Affixes take_affixes(Span *text)
{
    bool minus = *text->begin == '-';
    if (is_digit(text->begin[minus]) && is_digit(text->end[-1])) { /* as most numbers are */
        text->begin += minus;
        return (Affixes){.negative = minus};
    }
    Affixes affixes = {.negative = !take_prefix(text, ONLY("+")) && take_negation(text)};
    affixes.per_cent = take_suffix(text, ONLY("%"));
    if (affixes.per_cent || (affixes.currency = take_currency(text))) {
        take_spaces(text);
        affixes.negative = affixes.negative || take_negation(text);
        take_suffix(text, NO_CENTS);
        take_spaces(text);
    }
    return affixes;
}

static size_t copy_digits(Span *text, char **out)
{
    size_t count = 0;
    for (; text->begin < text->end && is_digit(*text->begin); count++)
        *(*out)++ = *text->begin++;
    return count;
}

/* Writes the unsigned number with a decimal point and no groups. Returns its end, or NULL. */
static char *normalise(Span text, Decimal decimal, char *out)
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

/* Rules out most words quickly. Only a currency puts letters before a number, as in "R$ 5". */
static bool may_be_number(Span text)
{
    if (text.begin == text.end || !g_ascii_isalpha(*text.begin))
        return text.begin < text.end;
    return !g_ascii_isalpha(text.end[-1]) && strpbrk(text.begin, " $.\u00a0\u202f");
}

bool cell_number(const char *cell, Decimal decimal, double *value)
{
    Span text = {cell, cell + strlen(cell)};
    if (!may_be_number(text))
        return false;
    const char *point = decimal == DECIMAL_COMMA ? strchr(cell, '.') : NULL;
    if (!point && number_parse(cell, text.end, value))
        return true;
    if (point && is_digit(point[1]) && strspn(point + 1, DIGITS) != GROUP_DIGITS)
        return false;
    if (text.end - text.begin > NUMBER_MAX_BYTES)
        return false;

    Affixes affixes = take_affixes(&text);
    if (text.begin == text.end) { /* accountants write zero as a dash beside the currency */
        *value = 0;
        return affixes.currency && affixes.negative;
    }
    char plain[NUMBER_MAX_BYTES];
    const char *end = normalise(text, decimal, plain);
    if (!end || !number_parse(plain, end, value))
        return false;
    *value /= (affixes.negative ? -1 : 1) * (affixes.per_cent ? 100 : 1);
    return true;
}

bool cell_is_number(const char *cell)
{
    double value;
    return cell_number(cell, DECIMAL_POINT, &value) || cell_number(cell, DECIMAL_COMMA, &value);
}

const char *cell_currency(const char *cell)
{
    Span text = {cell, cell + strlen(cell)};
    return take_affixes(&text).currency;
}
