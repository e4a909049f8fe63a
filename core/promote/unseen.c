#include "core/promote/unseen.h"

#include "core/base/memory.h"
#include "core/job/refusal.h"
#include "core/model/fingerprints.h"
#include "core/predict/match.h"
#include "core/promote/support_check.h"

static bool set_of_rows(FingerprintSet *set, const Model *shape, const JobRun *run,
                        const RowSet *rows, Fault *fault)
{
    g_autofree uint32_t *fingerprints =
        row_fingerprints(shape, run->train, rows->rows, rows->count, 1, fault);
    return fingerprints && fingerprint_set_init(set, fingerprints, rows->count, fault);
}

void unseen_rows_clear(UnseenRows *unseen)
{
    g_free(unseen->rows);
    g_free(unseen->group);
}

static const char *source_name(const JobSpec *spec)
{
    return spec->test_dataset ? "test_dataset" : "holdout";
}

bool refuse_seen_by_job(const JobSpec *spec, Fault *fault)
{
    job_refuse(fault, ERR_NO_UNSEEN_ROWS, "promote", NULL,
               "every row of the %s is also among the rows that the job trains on",
               source_name(spec));
    return fault_advise(fault, "Give a test_dataset of other rows.");
}

bool refuse_seen_by_live_model(const JobSpec *spec, Fault *fault)
{
    job_refuse(fault, ERR_NO_UNSEEN_ROWS, "promote", NULL,
               "the live model of \"%s\" or the job itself trains on every row of the %s, so the "
               "two cannot be compared fairly",
               spec->promote_alias, source_name(spec));
    return fault_advise(fault,
                        "Add new rows, or give a test_dataset of rows that neither has seen.");
}

/* Matched rows have no groups. Those that weigh anything are the source's that do, in order. */
static void copy_groups(UnseenRows *unseen, const Dataset *matched)
{
    const Dataset *source = unseen->source;
    for (size_t row = 0, from = 0; row < matched->x.rows; row++) {
        while (from < source->x.rows && row_weight(source, from) == 0)
            from++;
        if (from < source->x.rows && row_weight(matched, row) > 0)
            unseen->group[row] = source->group[from++];
    }
}

/* Matching a table keeps the rows without a label, which its upload dropped. So a row of the
 * holdout is found again by its content, and not by its number. */
static bool list_unseen_by_job(UnseenRows *unseen, size_t *all, const JobRun *run, Fault *fault)
{
    const Model shape = model_shape(run->spec, run->train);
    const Dataset *rows = unseen->source;
    g_autoptr(Dataset) matched = NULL;
    g_auto(FingerprintSet) trained = {0}, held = {0};
    if (!model_match_rows(&shape, &rows, &matched, fault) ||
        !set_of_rows(&trained, &shape, run, &run->rows, fault) ||
        !set_of_rows(&held, &shape, run, &run->holdout, fault))
        return false;
    *all = rows->x.rows;
    unseen->rows = TRY_ARRAY(uint32_t, *all, fault);
    unseen->group = TRY_ARRAY(uint64_t, *all, fault);
    if (!unseen->rows || !unseen->group)
        return false;
    for (size_t row = 0; row < *all; row++) {
        uint32_t fingerprint = row_fingerprint(&shape, rows, row);
        unseen->group[row] = fingerprint;
        if (row_weight(rows, row) > 0 && !fingerprint_set_has(&trained, fingerprint) &&
            (run->task->test || fingerprint_set_has(&held, fingerprint)))
            unseen->rows[unseen->count++] = row;
    }
    unseen->common = unseen->count;
    if (unseen->source->group && splits_by_group(run->spec, unseen->source))
        copy_groups(unseen, rows);
    return unseen->count || refuse_seen_by_job(run->spec, fault);
}

static bool put_common_first(UnseenRows *unseen, const Model *live, const Dataset *rows,
                             Fault *fault)
{
    g_auto(FingerprintSet) trained = {0};
    if (!fingerprint_set_init(&trained, live->fingerprints, live->fingerprint_count, fault))
        return false;
    unseen->common = 0;
    for (size_t i = 0; i < unseen->count; i++) {
        uint32_t row = unseen->rows[i];
        if (fingerprint_set_has(&trained, row_fingerprint(live, rows, row)))
            continue;
        unseen->rows[i] = unseen->rows[unseen->common];
        unseen->rows[unseen->common++] = row;
    }
    return true;
}

/* Support vectors are only some of a model's training rows. One among the test rows shows that
 * there may be more, and leaving out only these hard rows would flatter the live model. */
static bool check_no_vector_is_tested(const JobSpec *spec, const Dataset *rows, Fault *fault)
{
    size_t found;
    if (!count_vector_rows(spec->live_model, rows, &found, fault))
        return false;
    if (!found)
        return true;
    job_refuse(
        fault, ERR_NO_UNSEEN_ROWS, "promote", NULL,
        "%zu rows of the test_dataset are support vectors of the live model of \"%s\", which "
        "does not record what other rows it was trained on",
        found, spec->promote_alias);
    return fault_advise(fault, "Give a test_dataset of rows that it has not seen.");
}

bool unseen_rows_find(UnseenRows *unseen, const JobRun *run, Fault *fault)
{
    const Model *live = run_live_model(run);
    const Dataset *rows = unseen->source = run->task->test ? run->task->test : run->train;
    size_t all = 0;
    if (!list_unseen_by_job(unseen, &all, run, fault))
        return false;
    if (!live)
        return true;

    g_autoptr(Dataset) matched = NULL;
    json_auto_t *discarded = json_array();
    if (!model_match_rows(live, &rows, &matched, fault) ||
        !model_check_rows(live, rows, discarded, fault) ||
        (rows->x.rows != all &&
         !fault_set(fault, ERR_UNSUITABLE_MODEL, "it reads other rows from the table"))) {
        fault_prefix(fault, "the live model of \"%s\"", run->spec->promote_alias);
        return fault->kind != FAULT_NO_MEMORY && job_blame(fault, "promote");
    }
    if (!live->fingerprints)
        return check_no_vector_is_tested(run->task->spec, rows, fault);
    return put_common_first(unseen, live, rows, fault) &&
           (unseen->common || refuse_seen_by_live_model(run->spec, fault));
}
