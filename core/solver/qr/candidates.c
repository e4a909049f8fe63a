/* The draw is a race: a row's key is its chance over an exponential variate that is hashed from its
 * id, and the largest keys win. Processes then need to exchange only their own winners. */
#include "core/solver/qr/candidates.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/solver/top.h"

/* What the owner of a candidate tells the others first. */
enum {
    FIELD_ID,
    FIELD_RESIDUAL,
    FIELD_ENTRIES,
    FIELDS
};

#define ELSEWHERE SIZE_MAX

static void race(Top *own, const QrShard *shard, const double *residual, uint64_t seed)
{
    for (size_t i = 0; i < shard->count; i++) {
        double chance = weight_or_one(shard->weight, i) * residual[i];
        double unit = random_unit(&(Random){random_mix(seed + shard->id[i])});
        /* The variate is at least `unit`, which rules most rows out without a logarithm. */
        if (chance > unit * own->at[own->most - 1].score)
            top_offer(own, chance / -log1p(-unit), i);
    }
}

/* Fills in the position of each winner that this process has, and returns how many there are. */
static size_t merge_rankings(Group *group, const Top *own, size_t *position)
{
    double own_keys[MAX_CANDIDATES]; /* 0 in a free place */
    for (size_t k = 0; k < MAX_CANDIDATES; k++)
        own_keys[k] = own->at[k].score;
    g_autofree double *keys = group_share(group, own_keys, MAX_CANDIDATES);
    Top all = TOP(MAX_CANDIDATES);
    for (size_t k = 0; k < (size_t)group->size * MAX_CANDIDATES; k++)
        if (keys[k] > 0)
            top_offer(&all, keys[k], k);
    for (size_t c = 0; c < all.count; c++) {
        size_t k = all.at[c].item;
        position[c] =
            k / MAX_CANDIDATES == group->self ? own->at[k % MAX_CANDIDATES].item : ELSEWHERE;
    }
    return all.count;
}

/* Owners fill in their own parts of a message of zeros, so its sum is the whole. */
static bool share_rows(Candidates *candidates, const Trainer *trainer, const size_t *position,
                       double (*fields)[FIELDS], size_t count, Fault *fault)
{
    const AccelMatrix *x = &trainer->shard->x;
    size_t entries = 0;
    for (size_t c = 0; c < count; c++)
        entries += (size_t)fields[c][FIELD_ENTRIES];
    g_autofree double *message = TRY_ZEROS(double, 2 * entries, fault);
    if (!message || !matrix_restart(&candidates->x, x->columns, count, entries, fault))
        return false;

    double *column = message, *value = message + entries;
    for (size_t c = 0, at = 0; c < count; at += (size_t)fields[c++][FIELD_ENTRIES]) {
        if (position[c] == ELSEWHERE)
            continue;
        size_t e = at;
        for (RowEntry entry = row_entries(x, trainer->shard->rows[position[c]]);
             next_entry(&entry);) {
            column[e] = entry.column;
            value[e++] = entry.value;
        }
    }
    group_sum(trainer->group, message, 2 * entries);
    for (size_t c = 0; c < count; c++) {
        for (size_t e = 0; e < (size_t)fields[c][FIELD_ENTRIES]; e++)
            matrix_append(&candidates->x, (uint32_t)*column++, *value++);
        matrix_end_row(&candidates->x);
    }
    return true;
}

bool candidates_draw(Candidates *candidates, const Trainer *trainer, const double *residual,
                     uint64_t seed, Fault *fault)
{
    const QrShard *shard = trainer->shard;
    Top own = TOP(MAX_CANDIDATES);
    race(&own, shard, residual, seed);
    size_t position[MAX_CANDIDATES];
    size_t count = merge_rankings(trainer->group, &own, position);

    double fields[MAX_CANDIDATES][FIELDS] = {0};
    for (size_t c = 0; c < count; c++) {
        if (position[c] == ELSEWHERE)
            continue;
        fields[c][FIELD_ID] = shard->id[position[c]];
        fields[c][FIELD_RESIDUAL] = residual[position[c]];
        fields[c][FIELD_ENTRIES] = row_nonzeros(&shard->x, shard->rows[position[c]]);
    }
    group_sum(trainer->group, (double *)fields, count * FIELDS);
    for (size_t c = 0; c < count; c++) {
        candidates->origin[c] = (uint32_t)fields[c][FIELD_ID];
        candidates->residual[c] = fields[c][FIELD_RESIDUAL];
    }
    return share_rows(candidates, trainer, position, fields, count, fault);
}

bool candidates_take(Candidates *candidates, const AccelMatrix *given, size_t first, Fault *fault)
{
    size_t count = MIN(given->rows - first, MAX_CANDIDATES);
    for (size_t c = 0; c < count; c++) {
        candidates->origin[c] = first + c;
        candidates->residual[c] = 0;
    }
    return matrix_gather(&candidates->x, given, candidates->origin, count, fault);
}
