#include "core/data/date.h"

#include <glib.h>
#include <math.h>
#include <time.h>

#include "core/data/token.h"

#define LONGEST_DATE 80
#define LONGEST_WORD 12
#define SHORTEST_NAME 3    /* of a month or a weekday */
#define CENTURY_TURN 50    /* a year of two digits lies from 1950 to 2049 */
#define JULIAN_1970 719163 /* as GDate counts days */
#define SERIAL_1970 25569  /* as spreadsheets count them */
#define LAST_YEAR 9999

/* In English, German, French, Spanish, Italian, Portuguese and Dutch. Each name follows a space. */
static const char *const MONTHS[] = {
    " january januar jänner janvier enero gennaio janeiro januari",
    " february februar février febrero febbraio fevereiro februari",
    " march märz mrz mars marzo março maart mrt",
    " april avril abril aprile",
    " may mai mayo maggio maio mei",
    " june juni juin junio giugno junho",
    " july juli juillet julio luglio julho",
    " august août agosto augustus",
    " september septembre septiembre settembre setembro",
    " october oktober octobre octubre ottobre outubro",
    " november novembre noviembre novembro",
    " december dezember décembre diciembre dicembre dezembro",
};
static const char WEEKDAYS[] = " monday tuesday wednesday thursday friday saturday sunday";
static const char *const FILLERS[] = {"t",  "at", "of", "de", "st", "nd",
                                      "rd", "th", "年", "月", "日", NULL};

static const struct {
    const char *name;
    int hours;
} ZONES[] = {{"z", 0},    {"utc", 0},  {"gmt", 0},  {"cet", 1},  {"cest", 2},
             {"est", -5}, {"edt", -4}, {"cst", -6}, {"cdt", -5}, {"mst", -7},
             {"mdt", -6}, {"pst", -8}, {"pdt", -7}};

typedef struct {
    int value;
    int digits;
} Field;

/* The parts of a date, as they were written. */
typedef struct {
    const char *at;
    Field fields[3]; /* its numbers, apart from the clock's */
    int count;
    char mark; /* after the first of those */
    int month; /* from 1, if it is named */
    bool has_clock;
    int hour;
    double seconds; /* past the hour, less the zone's offset */
} Written;

static bool take(Written *date, char wanted)
{
    bool found = *date->at == wanted;
    date->at += found;
    return found;
}

static Field take_digits(Written *date, int most)
{
    Field field = {0};
    for (; field.digits < most && is_digit(*date->at); field.digits++)
        field.value = 10 * field.value + *date->at++ - '0';
    return field;
}

static bool take_sixtieths(Written *date, int unit)
{
    Field field = take_digits(date, 2);
    date->seconds += unit * field.value;
    return field.digits == 2 && field.value < 60;
}

static void take_fraction(Written *date)
{
    if (!*date->at || !strchr(".,", *date->at) || !is_digit(date->at[1]))
        return;
    date->at++;
    Field fraction = take_digits(date, 9);
    date->seconds += fraction.value / pow(10, fraction.digits);
}

/* 9:30, 09:30:15.25 or 093015. */
static bool take_clock(Written *date)
{
    date->has_clock = true;
    date->hour = take_digits(date, 2).value;
    take(date, ':');
    if (date->hour > 24 || !take_sixtieths(date, 60))
        return false;
    if ((take(date, ':') || is_digit(*date->at)) && !take_sixtieths(date, 1))
        return false;
    take_fraction(date);
    return !is_digit(*date->at) && (date->hour < 24 || date->seconds == 0);
}

/* +02, +0200 or -05:30. */
static bool take_offset(Written *date)
{
    int sign = *date->at++ == '-' ? -1 : 1;
    Field hours = take_digits(date, 2);
    date->seconds -= sign * hours.value * 3600;
    bool has_minutes = take(date, ':') || is_digit(*date->at);
    return hours.digits && hours.value <= 14 &&
           (!has_minutes || take_sixtieths(date, -sign * 60)) && *date->at != ':';
}

static bool take_number(Written *date)
{
    size_t digits = strspn(date->at, DIGITS);
    bool compact_clock = date->count == 3 && date->mark == '\0' && digits >= 4;
    if (!date->has_clock && (compact_clock || (digits <= 2 && date->at[digits] == ':')))
        return take_clock(date);
    if (date->count == 0 && digits == 8) {
        date->fields[date->count++] = take_digits(date, 4);
        date->fields[date->count++] = take_digits(date, 2);
        date->fields[date->count++] = take_digits(date, 2);
        return true;
    }
    if (date->count == 3 || digits == 3 || digits > 4)
        return false;
    date->fields[date->count++] = take_digits(date, 4);
    if (date->count == 1)
        date->mark = *date->at;
    if (digits == 4)
        take(date, ':'); /* as in a web server's log */
    return true;
}

static bool is_letter(char c)
{
    return g_ascii_isalpha(c) || (unsigned char)c >= 0x80;
}

static bool read_clock_word(Written *date, const char *word)
{
    if (g_str_equal(word, "am") || g_str_equal(word, "pm")) {
        bool fits = date->hour >= 1 && date->hour <= 12;
        date->hour = date->hour % 12 + (*word == 'p' ? 12 : 0);
        return fits;
    }
    for (size_t z = 0; z < G_N_ELEMENTS(ZONES); z++) {
        if (g_str_equal(word, ZONES[z].name)) {
            date->seconds -= ZONES[z].hours * 3600;
            return true;
        }
    }
    return false;
}

static bool take_word(Written *date)
{
    char spaced[LONGEST_WORD + 2] = " ", *word = spaced + 1;
    size_t length = 0;
    for (; length < LONGEST_WORD && is_letter(*date->at); date->at++) {
        word[length++] = g_ascii_tolower(*date->at);
        if (date->has_clock && length == 1 && date->at[1] == '.') /* p.m. */
            date->at++;
    }
    if (date->has_clock && read_clock_word(date, word))
        return true;
    for (size_t m = 0; length >= SHORTEST_NAME && !date->month && m < G_N_ELEMENTS(MONTHS); m++) {
        if (strstr(MONTHS[m], spaced)) {
            date->month = (int)m + 1;
            return true;
        }
    }
    return (length >= SHORTEST_NAME && strstr(WEEKDAYS, spaced)) ||
           (date->count && g_strv_contains(FILLERS, word));
}

static bool take_space(Written *date)
{
    static const char *const UNBREAKABLE[] = {"\u00a0", "\u202f"};
    for (size_t s = 0; s < G_N_ELEMENTS(UNBREAKABLE); s++) {
        if (g_str_has_prefix(date->at, UNBREAKABLE[s])) {
            date->at += strlen(UNBREAKABLE[s]);
            return true;
        }
    }
    return false;
}

static bool take_part(Written *date)
{
    char next = *date->at;
    if (is_digit(next))
        return take_number(date);
    if (is_letter(next))
        return take_space(date) || take_word(date);
    if (date->has_clock && (next == '+' || next == '-'))
        return take_offset(date);
    date->at++;
    if (date->has_clock && (next == '(' || next == '[')) /* the zone's name, after its offset */
        date->at += strlen(date->at);
    return strchr(date->has_clock ? " ,./([" : " ,./-", next);
}

static double midnight(Field year, int month, Field day)
{
    int full = year.value;
    if (year.digits == 2)
        full += full < CENTURY_TURN ? 2000 : 1900;
    if (year.digits < 2 || day.digits > 2 || month > 12 ||
        !g_date_valid_dmy(day.value, month, full))
        return NAN;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, day.value, month, full);
    return ((double)g_date_get_julian(&date) - JULIAN_1970) * DAY_SECONDS;
}

/* A month stands for its first day. Other years than these would let many codes pass for months. */
static double first_of_month(Field year, int month)
{
    return year.value >= 1900 && year.value < 2100 ? midnight(year, month, (Field){1, 1}) : NAN;
}

static double day_of_named_month(const Written *date)
{
    const Field *field = date->fields;
    if (date->count == 1)
        return first_of_month(field[0], date->month);
    bool year_first = field[0].digits == 4;
    return date->count == 2 ? midnight(field[!year_first], date->month, field[year_first]) : NAN;
}

static double day_in_order(const Written *date, DateOrder order)
{
    const Field *field = date->fields;
    bool year_first = field[0].digits == 4;
    if (date->month)
        return day_of_named_month(date);
    if (date->count == 0)
        return date->has_clock ? 0 : NAN;
    if (date->count == 1 || date->mark == ' ' || date->mark == ',')
        return NAN;
    if (date->count == 2)
        return field[year_first].digits == 2 && date->mark != '.'
                   ? first_of_month(field[!year_first], field[year_first].value)
                   : NAN;
    if (year_first || order == ORDER_YMD)
        return midnight(field[0], field[1].value, field[2]);
    bool day_first = order == ORDER_DMY;
    return order ? midnight(field[2], field[day_first].value, field[!day_first]) : NAN;
}

bool date_parse(const char *text, DateReadings *readings)
{
    Written date = {.at = text};
    if (strnlen(text, LONGEST_DATE) == LONGEST_DATE || !strpbrk(text, DIGITS))
        return false;
    while (*date.at)
        if (!take_part(&date))
            return false;

    double clock = 3600 * date.hour + date.seconds, plain = day_in_order(&date, ORDER_UNKNOWN);
    bool any = false;
    for (DateOrder order = ORDER_UNKNOWN; order < ORDER_COUNT; order++) {
        readings->seconds[order] = (isnan(plain) ? day_in_order(&date, order) : plain) + clock;
        any |= !isnan(readings->seconds[order]);
    }
    return any;
}

double date_from_number(double number)
{
    double end = midnight((Field){LAST_YEAR, 4}, 12, (Field){31, 2}) + DAY_SECONDS;
    double serial = round((number - SERIAL_1970) * DAY_SECONDS);
    if (number >= 0 && number < 1)
        return round(number * DAY_SECONDS);
    if (number >= 1900 && number < 2100 && number == trunc(number))
        return first_of_month((Field){(int)number, 4}, 1);
    if (number >= 1 && serial < end)
        return serial;
    if (fabs(number) < 1e7) /* Unix time so near 1970 is more likely a mark for "unknown" */
        return NAN;
    return fabs(number) < 1e10 ? number : fabs(number) < 1e13 ? number / 1000 : NAN;
}

DateText date_text(double seconds)
{
    DateText shown = {""};
    struct tm parts;
    time_t whole = (time_t)floor(fmax(fmin(seconds, 1e12), -1e12));
    gmtime_r(&whole, &parts);
    strftime(shown.text, sizeof shown.text, whole % DAY_SECONDS ? "%04Y-%m-%dT%T" : "%04Y-%m-%d",
             &parts);
    return shown;
}
