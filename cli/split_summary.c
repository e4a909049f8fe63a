#include "cli/split_summary.h"

#include <math.h>

#define MOST_COLUMNS 10

static void print_latest(const json_t *latest, int width)
{
    g_autofree char *metric = value_text(json_at(latest, "metric"));
    g_autofree char *time = value_text(json_at(latest, "time"));
    g_autofree char *from = value_text(json_at(latest, "from"));
    printf("%-*s%s %.6g on the %.0f rows with %s from %s\n", width, "latest rows", metric,
           number_at(latest, "score"), number_at(latest, "rows"), time, from);
}

/* A score over all periods together can hide how poor it is within each. */
static void print_periods(const json_t *scores, int width)
{
    printf("%-*s", width, "  in each period");
    for (size_t fold = 0; fold < json_array_size(scores); fold++) {
        const json_t *score = json_array_get(scores, fold);
        printf("%s%.4g", fold ? ", " : "", json_is_number(score) ? json_number_value(score) : NAN);
    }
    putchar('\n');
}

void print_split(const json_t *result, int width)
{
    const json_t *report = json_at(result, "report"), *split = json_at(report, "split");
    if (!split)
        return;
    g_autofree char *time = value_text(json_at(split, "time"));
    g_autofree char *group = value_text(json_at(split, "group"));
    printf("%-*s", width, "split");
    if (json_at(split, "time"))
        printf("scored on rows with a later %s", time);
    else
        printf("shuffled");
    if (json_at(split, "group"))
        printf(", keeping rows of one %s together", group);
    if (json_at(split, "duplicates"))
        printf(", keeping duplicates together (%.0f)", number_at(split, "duplicates"));
    putchar('\n');
    if (json_at(split, "time") && json_at(result, "cv"))
        print_periods(json_at(result, "cv.scores"), width);
    if (json_at(report, "latest"))
        print_latest(json_at(report, "latest"), width);
}

void print_importance(const json_t *result, int width)
{
    const json_t *columns = json_at(result, "report.importance");
    size_t count = json_array_size(columns);
    if (count)
        printf("%-*show much worse the score is with a column shuffled\n", width, "importance");
    for (size_t c = 0; c < MIN(count, MOST_COLUMNS); c++) {
        const json_t *column = json_array_get(columns, c);
        g_autofree char *name = value_text(json_at(column, "name"));
        printf("%-*s%-10.4g +- %-9.2g %s\n", width, "", number_at(column, "drop"),
               number_at(column, "spread"), name);
    }
    if (count > MOST_COLUMNS)
        printf("%-*sand %zu more columns: see --json\n", width, "", count - MOST_COLUMNS);
}
