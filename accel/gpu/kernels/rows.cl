/* Patches of kernel values, and the sums over them.
 *
 * A group is LANES x LANES threads, each with EACH x EACH dot products in registers. Threads past
 * a patch's edge repeat its last row and store nothing, so the inner loops have no tests and all
 * threads reach every barrier. */

enum {
    LANES = 16,
    EACH = TILE / LANES,
};

DEVICE Entry vector_at(Patch patch, GLOBAL const Entry *vectors, uint32_t v)
{
    return vectors[patch.first_vector + min(v, patch.vectors - 1)];
}

DEVICE Entry target_at(Patch patch, GLOBAL const Entry *targets, uint32_t t)
{
    return targets[patch.first_target + min(t, patch.targets - 1)];
}

DEVICE uint32_t line_of(Patch patch, Entry vector, uint32_t v)
{
    return patch.placed ? vector.place : patch.first_line + v;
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

DEVICE void store_value(RowsArgs args, GLOBAL const Entry *vectors, GLOBAL const Entry *targets,
                        GLOBAL const Real *norm, GLOBAL Real *out, uint32_t v, uint32_t t, Real dot)
{
    Patch patch = args.patch;
    if (v >= patch.vectors || t >= patch.targets)
        return;
    Entry vector = vector_at(patch, vectors, v), target = target_at(patch, targets, t);
    out[line_of(patch, vector, v) * patch.stride + (patch.placed ? target.place : t)] =
        kernel_value(args, dot, norm[vector.row] + norm[target.row]);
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

/* Grid: tiles of targets by tiles of vectors. Neighbouring threads fetch neighbouring columns of
 * one row, so gathering rows by number costs nothing, and they store neighbouring targets. */
KERNEL dense_rows(RowsArgs args, GLOBAL const Entry *restrict vectors,
                  GLOBAL const Entry *restrict targets, GLOBAL const Real *restrict norm,
                  GLOBAL Real *restrict out, GLOBAL const Real *restrict x)
{
    /* The padding spreads a column over the memory banks, and keeps wide loads aligned. */
    SHARED Real vector_tile[DEPTH][TILE + 4] __attribute__((aligned(16)));
    SHARED Real target_tile[DEPTH][TILE + 2];
    uint32_t lane = thread_index() % LANES, line = thread_index() / LANES;
    uint32_t v0 = group_y() * TILE, t0 = group_x() * TILE;

    uint64_t vector_start[EACH], target_start[EACH];
#pragma unroll
    for (uint32_t i = 0; i < EACH; i++) {
        vector_start[i] = vector_at(args.patch, vectors, v0 + i * LANES + line).row * args.pitch;
        target_start[i] = target_at(args.patch, targets, t0 + i * LANES + line).row * args.pitch;
    }

    Real dot[EACH][EACH] = {{0}};
    for (uint64_t column = 0; column < args.pitch; column += DEPTH) {
#pragma unroll
        for (uint32_t i = 0; i < EACH; i++) {
            vector_tile[lane][i * LANES + line] = x[vector_start[i] + column + lane];
            target_tile[lane][i * LANES + line] = x[target_start[i] + column + lane];
        }
        sync_group();
#pragma unroll
        for (uint32_t k = 0; k < DEPTH; k++)
#pragma unroll
            for (uint32_t i = 0; i < EACH; i++)
#pragma unroll
                for (uint32_t j = 0; j < EACH; j++)
                    dot[i][j] += vector_tile[k][line * EACH + i] * target_tile[k][j * LANES + lane];
        sync_group();
    }

#pragma unroll
    for (uint32_t i = 0; i < EACH; i++)
#pragma unroll
        for (uint32_t j = 0; j < EACH; j++)
            store_value(args, vectors, targets, norm, out, v0 + line * EACH + i,
                        t0 + j * LANES + lane, dot[i][j]);
}

/* Grid: a group for each vector. Writes sparse vectors into the panel, which is otherwise zeros
 * and has a line for each of the matrix's columns; or erases them again. */
KERNEL paint_panel(PanelArgs args, GLOBAL const Entry *restrict vectors,
                   GLOBAL const uint64_t *restrict start, GLOBAL const uint32_t *restrict column,
                   GLOBAL const Real *restrict value, GLOBAL Real *restrict panel)
{
    uint64_t row = vectors[args.first_vector + group_x()].row;
    for (uint64_t e = start[row] + thread_index(); e < start[row + 1]; e += GROUP)
        panel[column[e] * args.pitch + group_x()] = args.erase ? 0 : value[e];
}

/* Grid: as for dense_rows, with the vectors in the panel. Neighbouring threads walk one target's
 * non-zeros in step, and read neighbouring vectors. */
KERNEL sparse_rows(RowsArgs args, GLOBAL const Entry *restrict vectors,
                   GLOBAL const Entry *restrict targets, GLOBAL const Real *restrict norm,
                   GLOBAL Real *restrict out, GLOBAL const Real *restrict value,
                   GLOBAL const uint32_t *restrict column, GLOBAL const uint64_t *restrict start,
                   GLOBAL const Real *restrict panel)
{
    uint32_t v0 = group_y() * TILE + thread_index() % LANES;
    uint32_t t0 = group_x() * TILE + thread_index() / LANES;

    for (uint32_t j = 0; j < EACH; j++) {
        uint64_t row = target_at(args.patch, targets, t0 + j * LANES).row;
        Real dot[EACH] = {0};
        for (uint64_t e = start[row]; e < start[row + 1]; e++) {
            GLOBAL const Real *line = panel + column[e] * args.pitch;
#pragma unroll
            for (uint32_t i = 0; i < EACH; i++)
                dot[i] += value[e] * line[min(v0 + i * LANES, args.patch.vectors - 1)];
        }
#pragma unroll
        for (uint32_t i = 0; i < EACH; i++)
            store_value(args, vectors, targets, norm, out, v0 + i * LANES, t0 + j * LANES, dot[i]);
    }
}

/* Grid: a thread for each target, which adds its terms in order: the bits do not depend on how
 * the work was cut into patches. */
KERNEL accumulate(Patch patch, GLOBAL const Entry *restrict vectors,
                  GLOBAL const Entry *restrict targets, GLOBAL const double *restrict coef,
                  GLOBAL const Real *restrict values, GLOBAL double *restrict f)
{
    uint32_t t = group_x() * GROUP + thread_index();
    if (t >= patch.targets)
        return;
    uint32_t position = targets[patch.first_target + t].place;
    GLOBAL const Real *mine = values + (patch.placed ? position : t);
    double sum = f[position];
#pragma unroll 8
    for (uint32_t v = 0; v < patch.vectors; v++) {
        uint32_t line = line_of(patch, vectors[patch.first_vector + v], v);
        sum += coef[patch.first_vector + v] * mine[line * patch.stride];
    }
    f[position] = sum;
}

/* Grid: a thread for each target. */
KERNEL gather(Patch patch, GLOBAL const Entry *restrict targets, GLOBAL const double *restrict f,
              GLOBAL double *restrict out)
{
    uint32_t t = group_x() * GROUP + thread_index();
    if (t < patch.targets)
        out[t] = f[targets[patch.first_target + t].place];
}
