#include "core/train/importance.h"

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/prepare/preprocess.h"
#include "core/train/evaluate.h"

#define SHUFFLES 5
/* The rows are sampled, and the more so the more columns there are. */
#define MOST_CELLS 250000
#define LEAST_ROWS 500
#define MOST_ROWS 5000

void importance_clear(Importance *importance)
{
    g_free(importance->drops);
}

static size_t sample_rows(const Dataset *train)
{
    return CLAMP(MOST_CELLS / MAX(train->features, 1), LEAST_ROWS, MOST_ROWS);
}

double importance_predictions(const Dataset *train, size_t held_out)
{
    return (double)train->features * SHUFFLES * (double)MIN(held_out, sample_rows(train));
}

/* Held-out rows, of which one column can be replaced. */
typedef struct {
    JobRun *run;
    const FittedSvm *svm;
    double boundary; /* see evaluate_at_boundary(): it stays where the intact rows have it */
    unsigned base;   /* the column that the first feature has in training */
    RowSet set;
    double *cells; /* by position: the column that is being shuffled */
    Matrix raw, encoded, scaled;
} Sample;

static void sample_clear(Sample *sample)
{
    row_set_clear(&sample->set);
    g_free(sample->cells);
    matrix_clear(&sample->raw);
    matrix_clear(&sample->encoded);
    matrix_clear(&sample->scaled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

/* Keeps one row in `stride`, of each class alike. */
static bool sample_take(Sample *sample, const RowSet *held, size_t stride, Fault *fault)
{
    g_autofree uint32_t *part = assign_folds(held, stride, sample->run->spec->seed, fault);
    g_auto(RowSet) others = {0};
    if (!part || !row_set_split(held, part, 0, &sample->set, &others, fault))
        return false;
    sample->cells = TRY_ARRAY(double, sample->set.count, fault);
    return sample->cells;
}

/* A test set whose rows give only positions may count its columns from elsewhere. */
static unsigned first_column(const Sample *sample)
{
    const Dataset *rows = sample->run->train;
    return rows->positional ? rows->base : sample->base;
}

/* Returns whether the feature's cells differ. */
static bool read_cells(Sample *sample, size_t feature)
{
    const AccelMatrix *x = &sample->run->train->x;
    bool differ = false;
    for (size_t i = 0; i < sample->set.count; i++) {
        sample->cells[i] = row_value(x, sample->set.rows[i], first_column(sample) + feature);
        differ |= sample->cells[i] != sample->cells[0];
    }
    return differ;
}

static void shuffle_cells(Sample *sample, Random *random)
{
    for (size_t i = 1; i < sample->set.count; i++) {
        size_t other = random_below(random, i + 1);
        double moved = sample->cells[other];
        sample->cells[other] = sample->cells[i];
        sample->cells[i] = moved;
    }
}

static void copy_columns(Sample *sample, size_t row, uint64_t first, uint64_t count)
{
    for (RowEntry entry = row_entries_in(&sample->run->train->x, row, first, count);
         next_entry(&entry);)
        matrix_append(&sample->raw, entry.column - first_column(sample) + sample->base,
                      entry.value);
}

/* The score of the rows with `cells` in place of one feature. */
static bool score_with_cells(Sample *sample, size_t feature, double *score, Fault *fault)
{
    const AccelMatrix *x = &sample->run->train->x;
    RowSet set = sample->set;
    size_t column = first_column(sample) + feature;
    size_t columns = MAX(x->columns, column + 1) - first_column(sample) + sample->base;
    if (!matrix_restart(&sample->raw, columns, set.count,
                        matrix_entries_in(x, set.rows, set.count) + set.count, fault))
        return false;
    for (size_t i = 0; i < set.count; i++) {
        copy_columns(sample, set.rows[i], 0, column);
        if (sample->cells[i] != 0)
            matrix_append(&sample->raw, sample->base + feature, sample->cells[i]);
        copy_columns(sample, set.rows[i], column + 1, x->columns);
        matrix_end_row(&sample->raw);
    }
    const Workspace *workspace = sample->run->workspace;
    AccelMatrix rows = matrix_view(&sample->raw);
    set.values = &rows;
    return preprocess_rows(&workspace->encoder, &workspace->scaler, &rows,
                           sample->run->train->cells, &sample->encoded, &sample->scaled, fault) &&
           evaluate_at_boundary(sample->run, sample->svm, &set, &sample->boundary, score, fault);
}

/* West's update. A score that is undefined on these rows adds nothing. */
static void drop_add(Drop *drop, double value, double weight)
{
    if (!isfinite(value))
        return;
    double distance = value - drop->mean;
    drop->weight += weight;
    drop->mean += distance * weight / drop->weight;
    drop->squares += weight * distance * (value - drop->mean);
}

static bool measure(Importance *importance, Sample *sample, size_t features, Fault *fault)
{
    const JobRun *run = sample->run;
    double intact, weight = 0, sign = METRICS[run->spec->metric].is_error ? -1 : 1;
    for (size_t c = 0; c < sample->set.classes; c++)
        weight += row_set_class_mass(&sample->set, run->train, c);
    if (!importance->drops)
        importance->drops = g_new0(Drop, features);
    read_cells(sample, 0);
    if (!score_with_cells(sample, 0, &intact, fault))
        return false;

    Random random = {run->spec->seed ^ random_mix(sample->set.rows[0])};
    for (size_t feature = 0; feature < features; feature++) {
        bool differ = read_cells(sample, feature);
        for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
            double score = intact;
            shuffle_cells(sample, &random);
            if (differ && !score_with_cells(sample, feature, &score, fault))
                return false;
            drop_add(&importance->drops[feature], sign * (intact - score), weight);
        }
    }
    return true;
}

/* `run->train` has the rows, and `in_all` counts those of the other folds too. */
static bool add_rows(Importance *importance, JobRun *run, const FittedSvm *svm, const RowSet *held,
                     size_t in_all, double boundary, Fault *fault)
{
    const Dataset *train = run->task->train;
    g_auto(Sample) sample = {run, svm, boundary, .base = train->base};
    return sample_take(&sample, held, divide_up(in_all, sample_rows(train)), fault) &&
           measure(importance, &sample, train->features, fault);
}

bool importance_add(Importance *importance, JobRun *run, const FittedSvm *svm, const RowSet *held,
                    Fault *fault)
{
    return add_rows(importance, run, svm, held, held->count, 0, fault);
}

static bool add_fold(void *importance, JobRun *run, const FittedSvm *svm, const RowSet *held,
                     Fault *fault)
{
    return add_rows(importance, run, svm, held, run->split.rows->count, NAN, fault);
}

RowVisitor importance_of_folds(Importance *importance)
{
    return (RowVisitor){DECIDE_WINNER, .context = importance, .visit_fold = add_fold};
}

/* Rows with a label that the model lacks are wrong however they are shuffled, and are left out. */
static bool arrange_by_class(RowSet *set, const JobRun *run, const ScoredRow *scored, size_t count,
                             Fault *fault)
{
    if (!row_set_allocate(set, run->rows.classes, run->rows.fold_order, count, fault))
        return false;
    bool has_classes = run->classes.labels.count;
    for (size_t c = 0; c < set->classes; set->class_start[++c] = set->count) {
        for (size_t i = 0; i < count; i++)
            if ((has_classes ? (size_t)scored[i].truth : 0) == c)
                set->rows[set->count++] = scored[i].row;
        qsort(set->rows + set->class_start[c], set->count - set->class_start[c], sizeof *set->rows,
              compare_uint32s);
    }
    return true;
}

bool importance_add_test(Importance *importance, JobRun *run, const FittedSvm *svm,
                         const Dataset *test, const ScoredRow *scored, size_t count, Fault *fault)
{
    g_auto(RowSet) set = {0};
    if (!arrange_by_class(&set, run, scored, count, fault))
        return false;
    JobRun on_test = *run;
    on_test.train = test;
    on_test.split = (Split){0};
    bool done = !set.count || importance_add(importance, &on_test, svm, &set, fault);
    run->out_of_time = on_test.out_of_time;
    return done;
}

static int largest_first(const void *a, const void *b)
{
    const Drop *left = *(const Drop *const *)a, *right = *(const Drop *const *)b;
    return left->mean != right->mean ? COMPARE(right->mean, left->mean) : COMPARE(left, right);
}

json_t *importance_json(const Importance *importance, const Dataset *train)
{
    if (!importance->drops)
        return NULL;
    g_autofree const Drop **sorted = g_new(const Drop *, train->features);
    for (size_t f = 0; f < train->features; f++)
        sorted[f] = &importance->drops[f];
    qsort(sorted, train->features, sizeof(Drop *), largest_first);

    json_t *list = json_array();
    for (size_t place = 0; place < train->features; place++) {
        const Drop *drop = sorted[place];
        size_t f = drop - importance->drops;
        NumberText number = number_text((double)(train->base + f));
        json_array_append_new(
            list, json_pack("{ss so so}",                                                        //
                            "name", train->table ? train->table->features[f].name : number.text, //
                            "drop", number_json(drop->weight > 0 ? drop->mean : NAN),            //
                            "spread", number_json(sqrt(drop->squares / drop->weight))));
    }
    return list;
}
