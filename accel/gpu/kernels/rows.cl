/* Patches of kernel values, and the sums over them.
 *
 * A group is LANES x LANES threads, each with EACH x EACH dot products in registers. Threads past
 * a patch's edge repeat its last row and store nothing, so the inner loops have no tests and all
 * threads reach every barrier. */

enum {
    LANES = 16,
    EACH = TILE / LANES,
};

/* A group's share of its patch. The grid has room for the largest patch, so it may be empty. */
typedef struct {
    GLOBAL const Entry *vectors;
    GLOBAL const Entry *targets;
    uint32_t first_vector;
    uint32_t first_target;
    bool empty;
} Tile;

DEVICE Tile tile_of(Patch patch, GLOBAL const char *mail, GLOBAL const char *heap)
{
    uint32_t across = groups_for(patch.target_count, TILE);
    Tile tile;
    tile.vectors = AT(const Entry, mail, patch.vectors);
    tile.targets = AT(const Entry, patch.flags &TARGETS_POSTED ? mail : heap, patch.targets);
    tile.first_vector = group_x() / across * TILE;
    tile.first_target = group_x() % across * TILE;
    tile.empty = tile.first_vector >= patch.vector_count;
    return tile;
}

DEVICE Entry vector_at(Patch patch, Tile tile, uint32_t v)
{
    return tile.vectors[min(tile.first_vector + v, patch.vector_count - 1)];
}

DEVICE Entry target_at(Patch patch, Tile tile, uint32_t t)
{
    return tile.targets[min(tile.first_target + t, patch.target_count - 1)];
}

DEVICE Real power(Real base, uint32_t degree)
{
    Real product = 1;
    for (; degree; degree /= 2, base *= base)
        if (degree % 2)
            product *= base;
    return product;
}

DEVICE Real kernel_value(RowsArgs args, Real dot, Real norms)
{
    Real gamma = (Real)args.gamma, coef0 = (Real)args.coef0;
    Real distance = norms - 2 * dot;
    switch (args.function) {
    case FUNCTION_RBF:
        return exp(-gamma * (distance < 0 ? 0 : distance)); /* fmax would hide a NaN */
    case FUNCTION_POLY:
        return power(gamma * dot + coef0, args.degree);
    case FUNCTION_SIGMOID:
        return tanh(gamma * dot + coef0);
    case FUNCTION_LINEAR:
        return dot;
    }
    return NAN; /* which fails the fit */
}

/* What a kernel value needs of its vector or its target. */
typedef struct {
    uint64_t offset; /* in the patch's lines */
    Real norm;
    bool inside; /* the patch */
} Side;

DEVICE Side vector_side(Patch patch, Tile tile, GLOBAL const Real *norm, uint32_t v)
{
    Entry vector = vector_at(patch, tile, v);
    Side side = {vector.place * patch.out.stride, norm[vector.row],
                 tile.first_vector + v < patch.vector_count};
    return side;
}

DEVICE Side target_side(Patch patch, Tile tile, GLOBAL const Real *norm, uint32_t t)
{
    Entry target = target_at(patch, tile, t);
    Side side = {patch.flags & TARGETS_PLACED ? target.place : tile.first_target + t,
                 norm[target.row], tile.first_target + t < patch.target_count};
    return side;
}

DEVICE void store_value(RowsArgs args, GLOBAL Real *out, Side vector, Side target, Real dot)
{
    if (vector.inside && target.inside)
        out[vector.offset + target.offset] = kernel_value(args, dot, vector.norm + target.norm);
}

/* Grid: a thread for each row. The norm is summed as the dot products are, so that equal rows are
 * at a distance of exactly 0. */
KERNEL unpack(UnpackArgs args, GLOBAL const uint64_t *restrict start,
              GLOBAL const uint32_t *restrict column, GLOBAL const double *restrict value,
              GLOBAL Real *restrict x, GLOBAL Real *restrict norm)
{
    uint32_t r = group_x() * GROUP + thread_index();
    if (r >= args.rows)
        return;
    uint64_t row = args.first_row + r, first = start[args.first_row];
    Real sum = 0;
    for (uint64_t e = start[row]; e < start[row + 1]; e++) {
        Real rounded = (Real)value[e - first];
        x[args.pitch ? row * args.pitch + column[e - first] : e] = rounded;
        sum += rounded * rounded;
    }
    norm[row] = sum;
}

/* Grid: a group for each tile. Neighbouring threads fetch neighbouring columns of one row, so
 * gathering rows by number costs nothing, and they store neighbouring targets. The next columns
 * are fetched into registers while the present ones are multiplied. */
KERNEL dense_rows(RowsArgs args, GLOBAL const char *restrict mail, GLOBAL const char *restrict heap,
                  GLOBAL char *restrict values, GLOBAL const Real *restrict norm,
                  GLOBAL const Real *restrict x)
{
    /* The padding spreads a column over the memory banks, and keeps wide loads aligned. */
    SHARED Real vector_tile[DEPTH][TILE + 4] __attribute__((aligned(16)));
    SHARED Real target_tile[DEPTH][TILE + 2];
    Patch patch = OWN_JOB(Patch);
    Tile tile = tile_of(patch, mail, heap);
    uint32_t lane = thread_index() % LANES, line = thread_index() / LANES;

    GLOBAL const Real *vector[EACH], *target[EACH];
    Real next_vector[EACH], next_target[EACH];
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        vector[i] = x + vector_at(patch, tile, i * LANES + line).row * args.pitch + lane;
        target[i] = x + target_at(patch, tile, i * LANES + line).row * args.pitch + lane;
        next_vector[i] = *vector[i];
        next_target[i] = *target[i];
    }

    Real dot[EACH][EACH] = {{0}};
    uint64_t columns = tile.empty ? 0 : args.pitch;
    for (uint64_t column = 0; column < columns; column += DEPTH) {
#pragma unroll
        for (uint32_t i = 0; i < EACH; i++) {
            vector_tile[lane][i * LANES + line] = next_vector[i];
            target_tile[lane][i * LANES + line] = next_target[i];
        }
        if (column + DEPTH < columns) {
#pragma unroll
            for (uint32_t i = 0; i < EACH; i++) {
                next_vector[i] = vector[i][column + DEPTH];
                next_target[i] = target[i][column + DEPTH];
            }
        }
        sync_group(); /* after the fetch, or the compiler would put that off to save registers */
#pragma unroll
        for (uint32_t k = 0; k < DEPTH; k++)
#pragma unroll
            for (uint32_t i = 0; i < EACH; i++)
#pragma unroll
                for (uint32_t j = 0; j < EACH; j++)
                    dot[i][j] += vector_tile[k][line * EACH + i] * target_tile[k][j * LANES + lane];
        sync_group();
    }

    Side targets[EACH];
#pragma unroll
    for (uint32_t j = 0; j < EACH; j++)
        targets[j] = target_side(patch, tile, norm, j * LANES + lane);
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        Side side = vector_side(patch, tile, norm, line * EACH + i);
#pragma unroll
        for (uint32_t j = 0; j < EACH; j++)
            store_value(args, AT(Real, values, patch.out.start), side, targets[j], dot[i][j]);
    }
}

/* Grid: a group for each vector. Writes sparse vectors into the panel, which is otherwise zeros
 * and has a line for each of the matrix's columns; or erases them again. */
KERNEL paint_panel(PanelArgs args, GLOBAL const char *restrict mail,
                   GLOBAL const Real *restrict value, GLOBAL const uint32_t *restrict column,
                   GLOBAL const uint64_t *restrict start, GLOBAL Real *restrict panel)
{
    Patch patch = OWN_JOB(Patch);
    if (group_x() >= patch.vector_count)
        return;
    uint64_t row = AT(const Entry, mail, patch.vectors)[group_x()].row;
    for (uint64_t e = start[row] + thread_index(); e < start[row + 1]; e += GROUP)
        panel[column[e] * args.pitch + patch.first_slot + group_x()] = args.erase ? 0 : value[e];
}

/* Grid: as for dense_rows, with the vectors in the panel. Neighbouring threads walk one target's
 * non-zeros in step, and read neighbouring vectors. */
KERNEL sparse_rows(RowsArgs args, GLOBAL const char *restrict mail,
                   GLOBAL const char *restrict heap, GLOBAL char *restrict values,
                   GLOBAL const Real *restrict norm, GLOBAL const Real *restrict value,
                   GLOBAL const uint32_t *restrict column, GLOBAL const uint64_t *restrict start,
                   GLOBAL const Real *restrict panel)
{
    Patch patch = OWN_JOB(Patch);
    Tile tile = tile_of(patch, mail, heap);
    if (tile.empty)
        return;
    uint32_t v0 = thread_index() % LANES, t0 = thread_index() / LANES;

    for (uint32_t j = 0; j < EACH; j++) {
        uint64_t row = target_at(patch, tile, t0 + j * LANES).row;
        Real dot[EACH] = {0};
        for (uint64_t e = start[row]; e < start[row + 1]; e++) {
            GLOBAL const Real *line = panel + column[e] * args.pitch + patch.first_slot;
#pragma unroll
            for (uint32_t i = 0; i < EACH; i++)
                dot[i] += value[e] *
                          line[min(tile.first_vector + v0 + i * LANES, patch.vector_count - 1)];
        }
#pragma unroll
        for (uint32_t i = 0; i < EACH; i++)
            store_value(args, AT(Real, values, patch.out.start),
                        vector_side(patch, tile, norm, v0 + i * LANES),
                        target_side(patch, tile, norm, t0 + j * LANES), dot[i]);
    }
}

/* Grid: a thread for each target, which adds its terms in order: the bits do not depend on how
 * the work was cut into jobs. */
KERNEL accumulate(JobArgs args, GLOBAL const char *restrict mail, GLOBAL char *restrict heap,
                  GLOBAL const char *restrict values)
{
    Sum job = OWN_JOB(Sum);
    uint32_t t = group_x() * GROUP + thread_index();
    if (t >= job.target_count)
        return;
    uint32_t position = AT(Entry, heap, job.targets)[t].place;
    uint32_t column = job.columns ? AT(uint32_t, heap, job.columns)[position] : t;
    GLOBAL const Real *mine = AT(const Real, values, job.lines.start) + column;
    GLOBAL const Term *terms = AT(const Term, mail, job.terms);
    double sum = AT(double, heap, job.sums)[position];
#pragma unroll 8
    for (uint32_t v = 0; v < job.term_count; v++)
        sum += terms[v].coef * mine[terms[v].line * job.lines.stride];
    AT(double, heap, job.sums)[position] = sum;
}
