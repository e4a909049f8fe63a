#include "core/promote/contest.h"

#include "core/base/memory.h"
#include "core/predict/match.h"
#include "core/train/evaluate.h"

/* Some rows of a dataset, matched to one model. */
typedef struct {
    Dataset *matched;
    Matrix x;
    double *y;
    double *weight;
    uint64_t *group;
    Dataset rows; /* borrows from the others */
} Excerpt;

static void excerpt_clear(Excerpt *excerpt)
{
    dataset_free(excerpt->matched);
    matrix_clear(&excerpt->x);
    g_free(excerpt->y);
    g_free(excerpt->weight);
    g_free(excerpt->group);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

static bool take_features(Excerpt *excerpt, const Model *model, const UnseenRows *unseen,
                          size_t count, Fault *fault)
{
    const Dataset *all = unseen->source;
    if (!model_match_rows(model, &all, &excerpt->matched, fault) ||
        !matrix_gather(&excerpt->x, &all->x, unseen->rows, count, fault))
        return false;
    excerpt->rows = *all;
    excerpt->rows.x = matrix_view(&excerpt->x);
    excerpt->rows.nonzeros = matrix_length(&excerpt->rows.x);
    excerpt->rows.ids = NULL;
    excerpt->rows.group = NULL;
    excerpt->rows.time = NULL;
    return true;
}

static bool take_labels(Excerpt *excerpt, const UnseenRows *unseen, Fault *fault)
{
    Dataset *rows = &excerpt->rows;
    excerpt->y = TRY_ARRAY(double, unseen->count, fault);
    excerpt->weight = TRY_ARRAY(double, unseen->count, fault);
    rows->group = excerpt->group = TRY_ARRAY(uint64_t, unseen->count, fault);
    if (!excerpt->y || !excerpt->weight || !excerpt->group)
        return false;
    for (size_t i = 0; i < unseen->count; i++) {
        excerpt->y[i] = rows->y[unseen->rows[i]];
        excerpt->weight[i] = row_weight(rows, unseen->rows[i]);
        excerpt->group[i] = unseen->group[unseen->rows[i]];
    }
    rows->y = excerpt->y;
    rows->weight = excerpt->weight;
    return true;
}

static void share_labels(Dataset *rows, const Dataset *labelled)
{
    rows->y = labelled->y;
    rows->weight = labelled->weight;
    rows->labels = labelled->labels;
    rows->class_count = labelled->class_count;
    rows->classes = labelled->classes;
    rows->label_names = labelled->label_names;
}

/* How strongly a row favours one of its model's classes. */
static double favour_of(const ScoredRow *row, size_t class, size_t classes)
{
    if (classes > 2)
        return row->class_scores ? row->class_scores[class] : row->predicted == (double)class;
    return class == 0 ? row->decision : -row->decision;
}

/* For each of the live model's classes, and then for any that it lacks, the place among the joint
 * classes, or their count. For g_free(). */
static size_t *join_classes(Contest *contest, const Labels *live, const Labels *own)
{
    g_autofree bool *occurs = g_new0(bool, live->count + 1);
    for (size_t i = 0; i < contest->live.count; i++)
        occurs[(size_t)contest->live.rows[i].truth] = true;
    size_t *place = g_new(size_t, live->count + 1), count = own->count;
    for (size_t c = 0; c < live->count; c++) {
        NumberText buffer;
        place[c] = labels_find_text(own, label_text(live, c, &buffer));
        if (place[c] == own->count)
            place[c] = occurs[c] ? count++ : SIZE_MAX;
    }
    place[live->count] = SIZE_MAX;
    for (size_t c = 0; c <= live->count; c++)
        place[c] = MIN(place[c], count);
    if (count > own->count)
        contest->labels = (Labels){.count = count};
    return place;
}

static void join_truths(Contest *contest, const size_t *live_place, size_t own_classes)
{
    for (size_t i = 0; i < contest->own.count; i++) {
        ScoredRow *own = &contest->own.rows[i];
        ScoredRow *live = i < contest->live.count ? &contest->live.rows[i] : NULL;
        if (own->truth == (double)own_classes)
            own->truth = (double)(live ? live_place[(size_t)live->truth] : contest->labels.count);
        if (live)
            live->truth = own->truth;
    }
}

/* Turns a model's answers into the joint classes. It never favours one that it lacks. */
static bool join_answers(ScoredRows *scored, const size_t *place, size_t classes, size_t joint,
                         bool ranks, Fault *fault)
{
    size_t room = ranks ? scored->count * joint : 0;
    double *class_scores = TRY_ZEROS(double, room, fault);
    if (!class_scores)
        return false;
    for (size_t i = 0; i < scored->count; i++) {
        ScoredRow *row = &scored->rows[i];
        double *scores = ranks ? class_scores + i * joint : NULL;
        for (size_t c = 0; scores && c < classes; c++)
            if (place[c] < joint)
                scores[place[c]] = favour_of(row, c, classes);
        size_t predicted = place[(size_t)row->predicted];
        size_t wrong = row->truth == 0;
        row->predicted = (double)(predicted < joint ? predicted : wrong);
        row->decision = scores ? scores[0] - scores[1] : 0;
        row->class_scores = joint > 2 ? scores : NULL;
    }
    g_free(scored->class_scores);
    scored->class_scores = class_scores;
    return true;
}

static bool join(Contest *contest, const Labels *live, const Labels *own, bool ranks, Fault *fault)
{
    g_autofree size_t *live_place = join_classes(contest, live, own);
    g_autofree size_t *own_place = g_new(size_t, own->count);
    for (size_t c = 0; c < own->count; c++)
        own_place[c] = c;
    join_truths(contest, live_place, own->count);
    size_t joint = contest->labels.count;
    return join_answers(&contest->own, own_place, own->count, joint, ranks, fault) &&
           join_answers(&contest->live, live_place, live->count, joint, ranks, fault);
}

bool contest_run(Contest *contest, JobRun *run, const Model *own, const UnseenRows *unseen,
                 Fault *fault)
{
    const Model *live = run_live_model(run);
    g_auto(Excerpt) for_own = {0}, for_live = {0};
    bool ranks = METRICS[run->spec->metric].ranks;
    contest->labels = own->labels;
    if (!take_features(&for_own, own, unseen, unseen->count, fault) ||
        !take_labels(&for_own, unseen, fault) ||
        !score_dataset(&contest->own, run, own, &for_own.rows, ranks, NULL, fault))
        return false;
    if (!live)
        return true;
    if (!take_features(&for_live, live, unseen, unseen->common, fault))
        return false;
    share_labels(&for_live.rows, &for_own.rows);
    return score_dataset(&contest->live, run, live, &for_live.rows, ranks, NULL, fault) &&
           (!own->labels.count || join(contest, &live->labels, &own->labels, ranks, fault));
}

void contest_clear(Contest *contest)
{
    scored_rows_clear(&contest->own);
    scored_rows_clear(&contest->live);
}
