#include "core/search/adaptive.h"

#include "core/search/ladder.h"

/* How far a contender may be behind, in its loss summed over the rows, as a multiple of the
 * deviation of one row's loss. As in a sequential test the bound is on the sum, so a small dataset,
 * whose scores are noisy and cheap, keeps many contenders, and a large one keeps few. */
#define CONTENDING_DEFICIT 15

/* The shares of the folds after which contenders are compared, in fifths. */
static const size_t STAGES[] = {1, 3, 5};

/* How far along each list the walk begins, which is near a plain job's defaults. */
static const double START[AXIS_COUNT] = {[AXIS_GAMMA] = 0.7, [AXIS_NU] = 0.7, [AXIS_C] = 0.3};

/* Each is also made in reverse. */
static const int MOVES[][AXIS_COUNT] = {
    {[AXIS_GAMMA] = 1},
    {[AXIS_NU] = 1},
    {[AXIS_EPSILON] = 1},
    {[AXIS_C] = 1},
    {[AXIS_GAMMA] = 1, [AXIS_C] = -1}, /* good settings tend to lie along this ridge */
};

typedef struct {
    const Search *search;
    Ladder ladder[MAX_VARIANTS][AXIS_COUNT];
    size_t room; /* for trials off the grid, within the limit on a job's fits */
    GArray *chosen;
} Chooser;

static size_t folds_ended(const Search *search, const Trial *trial)
{
    return trial ? trial_totals(search, trial).ended : 0;
}

static size_t end_of_stage(const Search *search, size_t stage)
{
    return (search->spec->folds * STAGES[stage] + 4) / 5;
}

static bool is_chosen(const Chooser *chooser, const TrialSetting *setting)
{
    for (unsigned c = 0; c < chooser->chosen->len; c++)
        if (!setting_compare(setting, &g_array_index(chooser->chosen, FoldRange, c).setting))
            return true;
    return false;
}

/* `ended` of its folds have run, and they are not all. */
static void choose_next_stage(Chooser *chooser, const TrialSetting *setting, size_t ended)
{
    size_t stage = 0;
    while (stage + 1 < G_N_ELEMENTS(STAGES) && end_of_stage(chooser->search, stage) <= ended)
        stage++;
    FoldRange range = {*setting, ended, end_of_stage(chooser->search, stage)};
    g_array_append_val(chooser->chosen, range);
}

static void choose_if_new(Chooser *chooser, const TrialSetting *setting)
{
    const Trial *trial = search_find(chooser->search, setting);
    if (folds_ended(chooser->search, trial) || is_chosen(chooser, setting) ||
        (!trial && !chooser->room))
        return;
    chooser->room -= !trial;
    choose_next_stage(chooser, setting, 0);
}

/* Only a setting on whole steps has neighbours, so refining does not go on for ever. */
static bool find_neighbour(const Chooser *chooser, const TrialSetting *from, const int *move,
                           int step, TrialSetting *to)
{
    to->variant = from->variant;
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        to->value[axis] = ladder_climb(&chooser->ladder[from->variant][axis], from->value[axis],
                                       move[axis] * step);
        if (isnan(to->value[axis]))
            return false;
    }
    return true;
}

typedef enum {
    ON_THE_GRID,
    ANYWHERE
} Reach;

static void choose_neighbours(Chooser *chooser, const TrialSetting *from, Reach reach)
{
    for (size_t m = 0; m < G_N_ELEMENTS(MOVES); m++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            TrialSetting to;
            if (find_neighbour(chooser, from, MOVES[m], direction * WHOLE_STEP, &to) &&
                (reach == ANYWHERE || grid_encloses(search_grid(chooser->search, to.variant), &to)))
                choose_if_new(chooser, &to);
        }
    }
}

/* The allowance shrinks with the folds that are left to make up the deficit. */
static bool contends(const Search *search, const Trial *trial)
{
    TrialTotals totals = trial_totals(search, trial);
    const Standing *standing = &trial->standing;
    if (!totals.ended || totals.error.code)
        return false;
    if (!(standing->deficit > 0))
        return true;
    const MetricInfo *metric = &METRICS[search->spec->metric];
    double loss = metric->is_error ? standing->leader_score : 1 - standing->leader_score;
    double deviation = metric->for_regression ? loss : sqrt(fmax(loss, 1 / standing->rows));
    size_t folds = search->spec->folds;
    double left = (double)(folds - totals.ended) / (double)(folds - end_of_stage(search, 0));
    return standing->deficit * standing->rows <= CONTENDING_DEFICIT * deviation * sqrt(left);
}

static void begin_variant(Chooser *chooser, size_t variant)
{
    const Grid *grid = search_grid(chooser->search, variant);
    TrialSetting start = {.variant = variant};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        const GridAxis *listed = &grid->axis[axis];
        if (listed->searched)
            start.value[axis] = listed->values[lround(START[axis] * (double)(listed->count - 1))];
    }
    choose_if_new(chooser, &start);
    choose_neighbours(chooser, &start, ON_THE_GRID);
}

static void begin(Chooser *chooser)
{
    for (size_t variant = 0; variant < job_variant_count(chooser->search->spec); variant++)
        begin_variant(chooser, variant);
}

/* Fits past the grid can be slow, so only a leader that has survived a stage goes there. While
 * every trial has failed, the walk spreads from those. */
static void explore(Chooser *chooser)
{
    const Search *search = chooser->search;
    for (unsigned t = 0; t < search->trials->len; t++) {
        const Trial *trial = search->trials->pdata[t];
        size_t ended = folds_ended(search, trial);
        bool proven = trial == search->leader && ended > end_of_stage(search, 0);
        if (search->leader ? contends(search, trial) : ended > 0)
            choose_neighbours(chooser, &trial->setting, proven ? ANYWHERE : ON_THE_GRID);
    }
}

static void advance_contenders(Chooser *chooser, size_t up_to_folds)
{
    const Search *search = chooser->search;
    for (unsigned t = 0; t < search->trials->len; t++) {
        const Trial *trial = search->trials->pdata[t];
        size_t ended = folds_ended(search, trial);
        if (ended < up_to_folds && contends(search, trial))
            choose_next_stage(chooser, &trial->setting, ended);
    }
}

static void catch_up(Chooser *chooser)
{
    advance_contenders(chooser, folds_ended(chooser->search, chooser->search->leader));
}

static void advance(Chooser *chooser)
{
    advance_contenders(chooser, chooser->search->spec->folds);
}

/* Of the setting a whole step from the leader; infinite if nothing is known of it. */
static double deficit_at(const Chooser *chooser, const int *move, int direction)
{
    const Search *search = chooser->search;
    TrialSetting setting;
    bool exists =
        find_neighbour(chooser, &search->leader->setting, move, direction * WHOLE_STEP, &setting);
    const Trial *trial = exists ? search_find(search, &setting) : NULL;
    return trial && !isnan(trial->standing.deficit) ? trial->standing.deficit : INFINITY;
}

/* Along each move, the peak lies on the side of the better neighbour. */
static void refine(Chooser *chooser)
{
    const Trial *leader = chooser->search->leader;
    for (size_t m = 0; leader && m < G_N_ELEMENTS(MOVES); m++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            TrialSetting to;
            if (deficit_at(chooser, MOVES[m], direction) <=
                    deficit_at(chooser, MOVES[m], -direction) &&
                find_neighbour(chooser, &leader->setting, MOVES[m], direction * HALF_STEP, &to))
                choose_if_new(chooser, &to);
        }
    }
}

/* A round does the first of these that finds anything to do. */
static void (*const STEPS[])(Chooser *chooser) = {begin, explore, catch_up, advance, refine};

static int compare_ranges(const void *left, const void *right)
{
    return setting_compare(left, right);
}

GArray *adaptive_choose(const Search *search)
{
    const JobSpec *spec = search->spec;
    size_t most = (JOB_MAX_FITS - 1 - JOB_CALIBRATION_FOLDS) / spec->folds - 1;
    Chooser chooser = {search, .room = most - MIN(most, search->trials->len),
                       .chosen = g_array_new(false, false, sizeof(FoldRange))};
    for (size_t v = 0; v < job_variant_count(spec); v++)
        for (Axis axis = 0; axis < AXIS_COUNT; axis++)
            chooser.ladder[v][axis] = ladder_new(search_grid(search, v), axis);
    for (size_t step = 0; step < G_N_ELEMENTS(STEPS) && !chooser.chosen->len; step++)
        STEPS[step](&chooser);
    for (size_t v = 0; v < job_variant_count(spec); v++)
        for (Axis axis = 0; axis < AXIS_COUNT; axis++)
            ladder_clear(&chooser.ladder[v][axis]);
    g_array_sort(chooser.chosen, compare_ranges);
    return chooser.chosen;
}
