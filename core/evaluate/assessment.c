#include "core/evaluate/assessment.h"

#include <math.h>

#define MAX_CONFUSED_CLASSES 64

/* The jackknife leaves out one block of the rows at a time. Very many classes get fewer than
 * MOST_BLOCKS, since each block has a tally for each. */
#define LEAST_BLOCKS 10
#define BLOCK_TALLIES 20000

struct Assessment {
    const Labels *labels;
    Scorecard *card;
    size_t *confusion; /* rows, by true class and then by predicted one; or NULL */
    size_t rows;
    size_t lone_rows; /* in no group */
    GHashTable *groups;
    size_t blocks;
    Scorecard *block[MOST_BLOCKS]; /* NULL while it has no rows */
    Estimate estimate[METRIC_COUNT];
    Ranking ranking; /* of two classes */
};

static size_t blocks_for(const Labels *labels)
{
    return CLAMP(BLOCK_TALLIES / (labels->count + 1), LEAST_BLOCKS, MOST_BLOCKS);
}

Assessment *assessment_new(const Labels *labels)
{
    size_t classes = labels->count <= MAX_CONFUSED_CLASSES ? labels->count : 0;
    Assessment *assessment = g_new(Assessment, 1);
    *assessment =
        (Assessment){labels, scorecard_new(labels), g_new0(size_t, (classes + 1) * classes),
                     .groups = g_hash_table_new(NULL, NULL), .blocks = blocks_for(labels)};
    return assessment;
}

void assessment_free(Assessment *assessment)
{
    if (!assessment)
        return;
    g_free(assessment->card);
    g_free(assessment->confusion);
    g_hash_table_unref(assessment->groups);
    for (size_t b = 0; b < assessment->blocks; b++)
        g_free(assessment->block[b]);
    ranking_clear(&assessment->ranking);
    g_free(assessment);
}

size_t assessment_memory(const Labels *labels, size_t rows)
{
    return (MIN(blocks_for(labels), rows) + 2) * scorecard_bytes(labels);
}

void assessment_add(Assessment *assessment, const ScoredRow *row)
{
    Scorecard **block = &assessment->block[block_of(row, assessment->blocks)];
    if (!*block)
        *block = scorecard_new(assessment->labels);
    scorecard_add(*block, row->truth, row->predicted, row->weight);
    if (assessment->confusion)
        assessment
            ->confusion[(size_t)row->truth * assessment->labels->count + (size_t)row->predicted]++;
    assessment->rows++;
    if (row->group)
        g_hash_table_add(assessment->groups, GUINT_TO_POINTER(row->group));
    else
        assessment->lone_rows++;
}

static void tally_without(const Assessment *assessment, size_t left_out, Scorecard *card)
{
    scorecard_reset(card);
    for (size_t b = 0; b < assessment->blocks; b++)
        if (b != left_out && assessment->block[b])
            scorecard_merge(card, assessment->block[b]);
}

/* Every metric of classes but accuracy is only as certain as the rarest class lets it be. */
static SampleSize sample_size(const Assessment *assessment, Metric metric)
{
    double units = (double)(assessment->lone_rows + g_hash_table_size(assessment->groups));
    double share = metric == METRIC_ACCURACY ? 1 : scorecard_rarest_share(assessment->card);
    return (SampleSize){(double)assessment->rows, units * share};
}

bool assessment_finish(Assessment *assessment, const ScoredRow *rows, size_t count, Fault *fault)
{
    const Labels *labels = assessment->labels;
    tally_without(assessment, assessment->blocks, assessment->card);
    bool ranked = can_rank(labels, rows, count);
    Areas areas[MOST_BLOCKS + 1];
    if (ranked &&
        !measure_areas(labels, rows, count, assessment->blocks, areas, &assessment->ranking, fault))
        return false;
    if (ranked)
        scorecard_set_areas(assessment->card, areas[assessment->blocks]);

    double without[METRIC_COUNT][MOST_BLOCKS];
    size_t filled = 0;
    g_autoptr(Scorecard) rest = scorecard_new(labels);
    for (size_t b = 0; b < assessment->blocks; b++) {
        if (!assessment->block[b])
            continue;
        tally_without(assessment, b, rest);
        if (ranked)
            scorecard_set_areas(rest, areas[b]);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            without[metric][filled] = METRICS[metric].of(rest);
        filled++;
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        assessment->estimate[metric] =
            jackknife(metric, METRICS[metric].of(assessment->card), without[metric], filled,
                      sample_size(assessment, metric));
    return true;
}

Estimate assessment_estimate(const Assessment *assessment, Metric metric)
{
    return assessment->estimate[metric];
}

const Ranking *assessment_ranking(const Assessment *assessment)
{
    return &assessment->ranking;
}

json_t *assessment_metrics(const Assessment *assessment)
{
    json_t *metrics = scorecard_json(assessment->card), *uncertainty = json_object();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *name = METRICS[metric].name;
        if (json_object_get(metrics, name) && !isnan(assessment->estimate[metric].standard_error))
            json_object_set_new(uncertainty, name, uncertainty_json(&assessment->estimate[metric]));
    }
    json_object_set_new(metrics, "uncertainty", uncertainty);
    return metrics;
}

/* Rows of a label that the model lacks have no place in it. */
static json_t *confusion_json(const Labels *labels, const size_t *cell)
{
    size_t classes = labels->count;
    json_t *names = json_array(), *counts = json_array();
    for (size_t line = 0; line < classes; line++) {
        size_t actual = labels_listed(labels, line);
        json_t *row = json_array();
        for (size_t place = 0; place < classes; place++)
            json_array_append_new(
                row,
                json_integer((json_int_t)cell[actual * classes + labels_listed(labels, place)]));
        json_array_append_new(counts, row);
        json_array_append_new(names, label_json(labels, actual));
    }
    return json_pack("{so so}", "labels", names, "counts", counts);
}

json_t *assessment_report(const Assessment *assessment)
{
    const size_t *confusion = assessment->confusion;
    return json_pack("{so so*}", "metrics", assessment_metrics(assessment), "confusion",
                     confusion ? confusion_json(assessment->labels, confusion) : NULL);
}
