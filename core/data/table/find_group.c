/* Finds a column such as "patient_id", whose values repeat and all but settle the label. A model
 * would learn those values by heart, and be flattered by any score that splits their rows. */
#include "core/data/table/identifier.h"

#include <math.h>

#include "core/data/hash.h"

#define SAMPLED_GROUPS 512
#define MOST_CANDIDATES 32
#define FEWEST_GROUPS 10
#define GROUPS_PER_CLASS 3 /* with fewer, the column is rather another name for the label */
#define HARDLY_VARIES                                                                              \
    0.1 /* the label's variation within groups, as a share of that between them                    \
         */
#define FEWEST_REPEATS 20

/* The rows of one value, each compared with the first. */
typedef struct {
    uint64_t hash;
    double first_label;
    uint64_t repeats;
    double distances;
} Group;

/* It keeps the groups whose hashes start with so many zeros, and so all of a group or nothing. */
typedef struct {
    Column *column;
    GHashTable *groups;
    unsigned zeros;
} Candidate;

typedef struct {
    const Sheet *sheet;
    Candidate candidates[MOST_CANDIDATES];
    size_t count;
} GroupFinder;

static double distance(const Column *label, double a, double b)
{
    return label->type == TYPE_NUMBER ? (a - b) * (a - b) : a != b;
}

static gboolean is_unsampled(void *hash, void *group G_GNUC_UNUSED, void *candidate)
{
    return *(uint64_t *)hash > UINT64_MAX >> ((Candidate *)candidate)->zeros;
}

static void add_to_group(Candidate *candidate, uint64_t hash, const Column *label, double value)
{
    if (is_unsampled(&hash, NULL, candidate))
        return;
    Group *group = g_hash_table_lookup(candidate->groups, &hash);
    if (group) {
        group->repeats++;
        group->distances += distance(label, group->first_label, value);
        return;
    }
    group = g_new(Group, 1);
    *group = (Group){.hash = hash, .first_label = value};
    g_hash_table_insert(candidate->groups, &group->hash, group);
    if (g_hash_table_size(candidate->groups) > 2 * SAMPLED_GROUPS && candidate->zeros < 63) {
        candidate->zeros++;
        g_hash_table_foreach_remove(candidate->groups, is_unsampled, candidate);
    }
}

static bool read_label(const Sheet *sheet, const char *cell, double *value)
{
    const Column *label = sheet->label;
    if (column_is_missing(sheet, label, cell))
        return false;
    if (label->type == TYPE_NUMBER)
        return column_number(label, cell, label->decimal, value);
    *value = (double)dictionary_find(label->dictionary, cell);
    return true;
}

static bool visit_row(void *context, const SheetRow *row, Fault *fault G_GNUC_UNUSED)
{
    GroupFinder *finder = context;
    const Sheet *sheet = finder->sheet;
    double label;
    if (!row->fits || !read_label(sheet, row->cells[sheet->label - sheet->columns], &label))
        return true;
    for (Candidate *each = finder->candidates; each < finder->candidates + finder->count; each++) {
        const char *cell = row->cells[each->column - sheet->columns];
        if (!column_is_missing(sheet, each->column, cell))
            add_to_group(each, hash_text(cell), sheet->label, label);
    }
    return true;
}

/* About how many groups the column has, or infinity unless the label hardly varies within them. */
static double judge(const Candidate *candidate, const Column *label)
{
    g_autoptr(GList) groups = g_hash_table_get_values(candidate->groups);
    double count = g_hash_table_size(candidate->groups);
    double repeats = 0, within = 0, between = 0, classes = 0;
    for (const GList *one = groups; one; one = one->next) {
        const Group *group = one->data;
        repeats += (double)group->repeats;
        within += group->distances;
        bool is_last_of_class = true;
        for (const GList *other = one->next; other; other = other->next) {
            double apart = distance(label, group->first_label, ((Group *)other->data)->first_label);
            between += apart / (count * (count - 1) / 2);
            is_last_of_class &= apart > 0;
        }
        classes += is_last_of_class && label->type != TYPE_NUMBER;
    }
    bool settles = repeats >= FEWEST_REPEATS && within < HARDLY_VARIES * between * repeats;
    bool are_many = count >= FEWEST_GROUPS && count >= GROUPS_PER_CLASS * classes;
    return settles && are_many ? ldexp(count, (int)candidate->zeros) : INFINITY;
}

static bool is_candidate(const Column *column)
{
    bool is_wanted = column->role == ROLE_LABEL || column->role == ROLE_WEIGHT ||
                     (column->role == ROLE_FEATURE && column->forced);
    return !is_wanted && !column->distinct && !column->counts.fractions &&
           column->type != TYPE_DATE &&
           (column->type == TYPE_IDENTIFIER || column_may_name_groups(column));
}

bool sheet_find_group(Sheet *sheet, Fault *fault)
{
    GroupFinder finder = {.sheet = sheet};
    for (size_t c = 0; c < sheet->width && finder.count < MOST_CANDIDATES; c++)
        if (is_candidate(&sheet->columns[c]) && &sheet->columns[c] != sheet->time)
            finder.candidates[finder.count++] = (Candidate){
                &sheet->columns[c],
                .groups = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    bool read = !finder.count || sheet_visit_rows(sheet, visit_row, &finder, fault);

    /* Of patients and their visits, it is the patients that must not be split. */
    double fewest = INFINITY;
    for (Candidate *each = finder.candidates; each < finder.candidates + finder.count; each++) {
        double groups = judge(each, sheet->label);
        sheet->group = groups < fewest ? each->column : sheet->group;
        fewest = MIN(groups, fewest);
        g_hash_table_unref(each->groups);
    }
    return read;
}
