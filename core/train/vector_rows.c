#include "core/train/vector_rows.h"

#include "core/base/memory.h"

/* A row or a vector. Those with the same key are paired off in the order of their `row`. */
typedef struct {
    uint64_t key;
    uint32_t row;
    uint32_t place; /* a row's position, or a vector's number */
} Keyed;

static int by_key_and_row(const void *left, const void *right)
{
    const Keyed *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : (a->row > b->row) - (a->row < b->row);
}

typedef struct {
    uint64_t *key;      /* by row of the dataset; its hash plus its class */
    uint32_t *position; /* likewise, or NO_VECTOR for one that is not trained on */
    uint32_t *vector_at;
    Keyed *strays; /* the vectors that are no longer at their source rows */
    size_t stray_count;
} Matching;

/* This also tells apart equal rows with different targets. */
static void match_in_place(Matching *matching, const Model *model, size_t rows)
{
    const DecisionFunctions *functions = &model->functions;
    for (size_t v = 0, c = 0; v < functions->vectors.rows; v++) {
        while (v == functions->class_start[c + 1])
            c++;
        uint64_t key = prepared_row_hash(&functions->vectors, v) + c;
        size_t row = model->source_row ? model->source_row[v] : rows;
        uint32_t position =
            row < rows && matching->key[row] == key ? matching->position[row] : NO_VECTOR;
        if (position != NO_VECTOR && matching->vector_at[position] == NO_VECTOR)
            matching->vector_at[position] = v;
        else
            matching->strays[matching->stray_count++] = (Keyed){key, row, v};
    }
}

static bool match_strays(Matching *matching, const RowSet *set, Fault *fault)
{
    g_autofree Keyed *vacant = TRY_ARRAY(Keyed, set->count, fault);
    if (!vacant)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (matching->vector_at[i] == NO_VECTOR)
            vacant[count++] = (Keyed){matching->key[set->rows[i]], set->rows[i], i};
    qsort(vacant, count, sizeof *vacant, by_key_and_row);
    qsort(matching->strays, matching->stray_count, sizeof *vacant, by_key_and_row);
    for (size_t s = 0, i = 0; s < matching->stray_count; s++) {
        while (i < count && vacant[i].key < matching->strays[s].key)
            i++;
        if (i < count && vacant[i].key == matching->strays[s].key)
            matching->vector_at[vacant[i++].place] = matching->strays[s].place;
    }
    return true;
}

uint32_t *vectors_among_rows(const JobRun *run, const SeenRows *seen, const size_t *earlier,
                             Fault *fault)
{
    const Model *model = run->spec->warm_model;
    const RowSet *set = &run->rows;
    size_t rows = run->train->x.rows;
    g_autofree uint64_t *key = TRY_ZEROS(uint64_t, rows, fault);
    g_autofree uint32_t *position = TRY_ARRAY(uint32_t, rows, fault);
    g_autofree uint32_t *vector_at = TRY_ARRAY(uint32_t, set->count, fault);
    g_autofree Keyed *strays = TRY_ARRAY(Keyed, model->functions.vectors.rows, fault);
    if (!key || !position || !vector_at || !strays)
        return NULL;
    for (size_t row = 0; row < rows; row++)
        position[row] = NO_VECTOR;
    for (size_t c = 0; c < set->classes; c++) {
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
            key[set->rows[i]] = seen->hash[set->rows[i]] + earlier[c];
            position[set->rows[i]] = i;
            vector_at[i] = NO_VECTOR;
        }
    }
    Matching matching = {key, position, vector_at, .strays = strays};
    match_in_place(&matching, model, rows);
    return !matching.stray_count || match_strays(&matching, set, fault)
               ? g_steal_pointer(&vector_at)
               : NULL;
}
