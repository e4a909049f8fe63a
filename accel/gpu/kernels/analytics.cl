/* The kernels behind accel/analytics.h. They work in float64, whatever Real is. */

DEVICE uint64_t grid_index(void)
{
    return (uint64_t)group_x() * GROUP + thread_index();
}

/* A thread for each run. Sums are taken about its first value, and the squares in a second pass. */
KERNEL run_moments(MomentsArgs args, GLOBAL const double *restrict values,
                   GLOBAL Run *restrict runs)
{
    if (grid_index() >= args.runs)
        return;
    Run run = runs[grid_index()];
    GLOBAL const double *value = values + run.first;
    double origin = value[0], sum = 0;
    run.min = run.max = origin;
    for (uint64_t v = 0; v < run.count; v++) {
        sum += value[v] - origin;
        run.min = fmin(run.min, value[v]);
        run.max = fmax(run.max, value[v]);
    }
    double offset = sum / run.count;
    run.mean = origin + offset;
    run.squares = 0;
    for (uint64_t v = 0; v < run.count; v++)
        run.squares += (value[v] - origin - offset) * (value[v] - origin - offset);
    runs[grid_index()] = run;
}

/* Batcher's bitonic network, in the form whose first step mirrors each span. Every comparator then
 * puts the lesser item first, so those past the end are simply left out, and any number of items
 * sorts without padding. A thread is one comparator. */

DEVICE uint64_t lower_wire(uint64_t comparator, uint64_t reach)
{
    return 2 * comparator - (comparator & (reach - 1));
}

DEVICE uint64_t upper_wire(uint64_t lower, uint64_t span, uint64_t reach)
{
    return lower ^ (2 * reach == span ? span - 1 : reach);
}

DEVICE bool comes_after(SortItem a, SortItem b)
{
    if (a.list != b.list)
        return a.list > b.list;
    return a.value != b.value ? a.value > b.value : a.place > b.place;
}

KERNEL sort_step(SortArgs args, GLOBAL SortItem *restrict items)
{
    uint64_t lower = lower_wire(grid_index(), args.reach);
    uint64_t upper = upper_wire(lower, args.span, args.reach);
    if (upper >= args.items)
        return;
    SortItem a = items[lower], b = items[upper];
    if (comes_after(a, b)) {
        items[lower] = b;
        items[upper] = a;
    }
}

KERNEL sort_blocks(SortArgs args, GLOBAL SortItem *restrict items)
{
    SHARED SortItem block[SORT_BLOCK];
    uint64_t first = (uint64_t)group_x() * SORT_BLOCK;
    uint32_t count = args.items - first < SORT_BLOCK ? args.items - first : SORT_BLOCK;
    for (uint32_t i = thread_index(); i < count; i += GROUP)
        block[i] = items[first + i];
    sync_group();

    for (uint64_t span = args.span; span <= args.last_span; span *= 2) {
        for (uint32_t reach = span < SORT_BLOCK ? span / 2 : GROUP; reach > 0; reach /= 2) {
            uint32_t lower = lower_wire(thread_index(), reach);
            uint32_t upper = upper_wire(lower, span, reach);
            if (upper < count && comes_after(block[lower], block[upper])) {
                SortItem greater = block[lower];
                block[lower] = block[upper];
                block[upper] = greater;
            }
            sync_group();
        }
    }
    for (uint32_t i = thread_index(); i < count; i += GROUP)
        items[first + i] = block[i];
}

/* The grid is every square of the result, by a line for each slice. Those below the diagonal write
 * zeros. */
KERNEL panel_products(ProductsArgs args, GLOBAL const double *restrict panel,
                      GLOBAL double *restrict sums)
{
    SHARED double left[SQUARE][SQUARE + 1];
    SHARED double right[SQUARE][SQUARE + 1];
    uint32_t down = thread_index() / SQUARE, across = thread_index() % SQUARE;
    uint32_t top = group_x() / args.squares * SQUARE, side = group_x() % args.squares * SQUARE;
    uint64_t first = group_y() * args.slice_height;
    uint64_t end = top > side ? first : min(first + args.slice_height, args.height);

    double sum = 0;
    for (uint64_t r = first; r < end; r += SQUARE) {
        uint64_t row = r + across;
        left[down][across] =
            row < end && top + down < args.width ? panel[(top + down) * args.height + row] : 0;
        right[down][across] =
            row < end && side + down < args.width ? panel[(side + down) * args.height + row] : 0;
        sync_group();
        for (uint32_t k = 0; k < SQUARE; k++)
            sum += left[down][k] * right[across][k];
        sync_group();
    }
    if (top + down < args.width && side + across < args.width)
        sums[((uint64_t)group_y() * args.width + top + down) * args.width + side + across] = sum;
}

/* The same as centre_distance() in accel/analytics.h. */
DEVICE double distance_to_centre(GLOBAL const uint32_t *column, GLOBAL const double *value,
                                 uint64_t entries, GLOBAL const double *centre, uint64_t columns,
                                 double norm)
{
    double near = 0, covered = 0;
    for (uint64_t e = 0; e < entries; e++) {
        double c = centre[column[e]];
        near += (value[e] - c) * (value[e] - c);
        covered += c * c;
    }
    if (near + (norm - covered) > 1e-4 * norm)
        return near + (norm - covered);
    for (uint64_t c = 0, e = 0; c < columns; c++) {
        if (e < entries && column[e] == c)
            e++;
        else
            near += centre[c] * centre[c];
    }
    return near;
}

/* A thread for each row. The centres are followed by their squared lengths. */
KERNEL nearest_centres(NearestArgs args, GLOBAL const uint64_t *restrict start,
                       GLOBAL const uint32_t *restrict column, GLOBAL const double *restrict value,
                       GLOBAL const double *restrict centres, GLOBAL uint32_t *restrict nearest,
                       GLOBAL double *restrict distances)
{
    uint64_t row = grid_index();
    if (row >= args.rows)
        return;
    uint64_t first = start[row], entries = start[row + 1] - start[row];
    GLOBAL const double *norms = centres + args.centres * args.columns;
    double least = INFINITY;
    uint32_t which = 0;
    for (uint32_t c = 0; c < args.centres; c++) {
        double own = distance_to_centre(column + first, value + first, entries,
                                        centres + c * args.columns, args.columns, norms[c]);
        which = own < least ? c : which;
        least = fmin(own, least);
    }
    nearest[row] = which;
    distances[row] = least;
}
