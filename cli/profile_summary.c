#include "cli/summary.h"

#include "core/data/date.h"

#define NAME_WIDTH 24
#define PAIRS_SHOWN 5

/* Cut or padded to NAME_WIDTH characters. */
static void print_name(const json_t *name)
{
    g_autofree char *text = value_text(name);
    long length = MIN(g_utf8_strlen(text, -1), NAME_WIDTH);
    *g_utf8_offset_to_pointer(text, length) = 0;
    printf("%s%*s", text, (int)(NAME_WIDTH - length), "");
}

static void print_cell(const json_t *value)
{
    if (json_is_integer(value))
        printf(" %10" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        printf(" %10.4g", json_real_value(value));
    else
        printf(" %10s", "-");
}

static void print_figure(const json_t *column, const char *figure)
{
    static const char *const POINTS[] = {"min", "mean", "max", NULL};
    const json_t *value = json_at(column, figure);
    if (g_strcmp0(json_text(column, "type"), "date") == 0 && g_strv_contains(POINTS, figure) &&
        json_is_number(value))
        printf(" %.10s", date_text(json_number_value(value)).text);
    else
        print_cell(value);
}

void print_profile(const json_t *result)
{
    static const char *const FIGURES[] = {"missing", "distinct", "min",        "mean",
                                          "max",     "spearman", "separation", NULL};
    printf("%-*s", NAME_WIDTH, "column");
    for (const char *const *figure = FIGURES; *figure; figure++)
        printf(" %10s", *figure);
    size_t i;
    json_t *item;
    json_array_foreach (json_at(result, "columns"), i, item) {
        putchar('\n');
        print_name(json_at(item, "name"));
        for (const char *const *figure = FIGURES; *figure; figure++)
            print_figure(item, *figure);
    }
    if (number_at(result, "unlisted") > 0)
        printf("\nand %.0f more", number_at(result, "unlisted"));
    puts("\n");

    const json_t *pairs = json_at(result, "correlation.strongest");
    if (json_array_size(pairs) == 0)
        return;
    printf("%-*s %10s %10s\n", 2 * NAME_WIDTH + 1, "strongest pairs", "pearson", "spearman");
    for (i = 0; i < MIN(json_array_size(pairs), PAIRS_SHOWN); i++) {
        item = json_array_get(pairs, i);
        print_name(json_array_get(json_at(item, "columns"), 0));
        putchar(' ');
        print_name(json_array_get(json_at(item, "columns"), 1));
        print_cell(json_at(item, "pearson"));
        print_cell(json_at(item, "spearman"));
        putchar('\n');
    }
    putchar('\n');
}
