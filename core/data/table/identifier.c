#include "core/data/table/identifier.h"

#include <string.h>

/* Row numbers keep this share of their range when a test set is split off. */
#define FILLED_SHARE (2.0 / 3)
#define FIRST_YEAR 1600
#define LAST_YEAR 2100

/* Each list has a space at both ends. */
static const char ID_WORDS[] = " id guid uuid uid pid cid sid eid oid rid tid ssn ";
static const char NUMBER_WORDS[] = " no nr nbr nro key ";
static const char COUNTERS[] = " idx line no nr num number obs rank record row rownames sno ";
static const char THING_SUFFIXES[] = " id no nr num number code ";
static const char THINGS[] =
    " account acct applicant application booking card case claim client contract cust customer "
    "emp employee entry invoice item line loan member order part passenger patient person phone "
    "policy product receipt record ref reference registration respondent row sample serial "
    "session student subject ticket tracking transaction user ";
static const char INDIVIDUALS[] =
    " account animal author client customer device donor driver employee family household "
    "individual machine member participant patient person player respondent session speaker "
    "student subject user writer ";
static const char QUANTITIES[] =
    " age amount area balance cost count depth distance dose duration fee height humid humidity "
    "income length paid price quantity revenue salary sales score size speed temp temperature "
    "total value volume weight width year years ";

static const char NAME_WORDS[] =
    " applicant author client contact customer employee first firstname full fullname last "
    "lastname member name names owner passenger patient person player student surname user ";
static const char POSTCODE_WORDS[] = " pincode plz postal postalcode postcode zip zipcode ";

static bool is_listed(const char *list, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(list, spaced) != NULL;
}

/* "SK_ID_CURR" is sk, id and curr, and "RowNumber" is row and number. */
static char **words_of(const char *name)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(spaced, ' ');
        g_string_append_c(spaced, *at);
    }
    return g_str_tokenize_and_fold(spaced->str, NULL, NULL);
}

static bool has_word(char **words, const char *list)
{
    for (; *words; words++)
        if (is_listed(list, *words))
            return true;
    return false;
}

/* As in "customerid", but not "humid" or "reynoldsnumber". */
static bool is_thing_number(const char *joined)
{
    for (size_t cut = 1; joined[cut - 1]; cut++) {
        g_autofree char *thing = g_strndup(joined, cut);
        if (is_listed(THING_SUFFIXES, joined + cut) && is_listed(THINGS, thing))
            return true;
    }
    return false;
}

static bool suggests_id(const char *name, char **words)
{
    size_t count = g_strv_length(words);
    if (count == 0)
        return false;
    const char *last = words[count - 1];
    g_autofree char *last_two = g_strconcat(count > 1 ? words[count - 2] : "", last, NULL);
    return has_word(words, ID_WORDS) || (count > 1 && is_listed(NUMBER_WORDS, last)) ||
           is_thing_number(last) || is_thing_number(last_two) || g_str_has_suffix(last, "nummer") ||
           g_str_has_suffix(name, "#");
}

bool column_is_named_as_id(const Column *column)
{
    static const char *const NAMES[] = {"id", "uuid", "index", "rowid", "unnamed: 0", NULL};
    g_autofree char *name = g_ascii_strdown(column->name, -1);
    size_t length = strlen(name);
    bool is_index = column->is_unnamed && g_str_equal(name, "1"); /* as pandas writes one */
    if (is_index || g_strv_contains(NAMES, name))
        return true;
    if (length < 3 || !g_str_has_suffix(name, "id"))
        return false;
    const char *suffix = column->name + length - 2;
    return strchr("_-. ", suffix[-1]) || (g_ascii_islower(suffix[-1]) && *suffix == 'I');
}

bool column_may_name_groups(const Column *column)
{
    g_auto(GStrv) words = words_of(column->name);
    return column_is_named_as_id(column) || suggests_id(column->name, words) ||
           (words[0] && !words[1] && is_listed(INDIVIDUALS, words[0]));
}

bool column_is_named_as_names(const Column *column)
{
    g_auto(GStrv) words = words_of(column->name);
    char **word = words;
    while (*word && is_listed(NAME_WORDS, *word))
        word++;
    return (word > words && !*word) || column_is_named_as_id(column);
}

bool column_is_named_as_postcode(const Column *column)
{
    g_auto(GStrv) words = words_of(column->name);
    return !column->counts.fractions && has_word(words, POSTCODE_WORDS) &&
           !has_word(words, QUANTITIES);
}

bool column_is_named_as_date(const Column *column)
{
    g_auto(GStrv) words = words_of(column->name);
    return has_word(words, " date datetime datum timestamp ") && !has_word(words, QUANTITIES);
}

/* Whether there are about as many cells as whole numbers in their range, as with row numbers. */
static bool fills_range(const CellCounts *counts)
{
    double cells = (double)counts->numbers, range = counts->greatest - counts->least + 1;
    return cells >= ENOUGH_CELLS && cells >= FILLED_SHARE * range && range >= FILLED_SHARE * cells;
}

bool column_may_be_swept(const Column *column)
{
    g_auto(GStrv) words = words_of(column->name);
    bool counts_rows = words[0] && !words[1] && is_listed(COUNTERS, words[0]);
    return !counts_rows && !suggests_id(column->name, words) && !column_is_named_as_id(column);
}

bool column_may_number_rows(const Sheet *sheet, const Column *column)
{
    const CellCounts *counts = &column->counts;
    if (!counts->numbers || counts->words || counts->fractions || counts->least < 0 || column->unit)
        return false;
    g_auto(GStrv) words = words_of(column->name);
    if (suggests_id(column->name, words))
        return true;
    bool years = counts->least >= FIRST_YEAR && counts->greatest <= LAST_YEAR;
    return fills_range(counts) && sheet->width > 2 && !years && !has_word(words, QUANTITIES);
}
