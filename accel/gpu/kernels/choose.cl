/* Shortlists of the worst violators, without a sort: the active variables are divided into buckets,
 * each bucket nominates its worst, and each nominee counts those that beat it.
 *
 * The head of a list is exact, and so is the gap. Below it, a variable is missed when it shares a
 * bucket with a worse one. Both grids have a thread for each bucket, by a line for each list. */

/* An integer that orders as x does: many GPUs compare doubles slowly. */
DEVICE uint64_t ordinal(double x)
{
    uint64_t bits = double_bits(x), sign = (uint64_t)1 << 63;
    return bits & sign ? ~bits : bits | sign;
}

KERNEL nominate(ChooseArgs args, GLOBAL const Entry *restrict active,
                GLOBAL const double *restrict f, GLOBAL const double *restrict dual,
                GLOBAL Nominee *restrict nominees)
{
    DualShape shape = args.shape;
    uint32_t bucket = group_x() * GROUP + thread_index(), list = group_y();
    if (bucket >= args.buckets)
        return;
    uint32_t way = list % 2 ? CAN_FALL : CAN_RISE;
    uint32_t candidates = shape.variables / shape.rows * shape.active;

    Nominee worst = {-INFINITY, {0, 0}};
    for (uint32_t k = bucket; k < candidates; k += args.buckets) {
        bool second_half = k >= shape.active;
        Entry entry = active[second_half ? k - shape.active : k];
        uint32_t v = second_half ? shape.rows + entry.place : entry.place;
        Variable x = variable_at(shape, dual, v);
        double g = gradient_at(shape, dual, f, v);
        bool eligible = x.sum == list / 2 && x.freedom & way;
        /* An overflow heads every list, so that it cannot pass for convergence. */
        double score = !isfinite(g) ? INFINITY : !eligible ? -INFINITY : way == CAN_FALL ? g : -g;
        if (score > worst.score) {
            worst.score = score;
            worst.entry.row = entry.row;
            worst.entry.place = v;
        }
    }
    nominees[list * args.buckets + bucket] = worst;
}

/* Ties go to the earlier bucket, so each rank has exactly one writer. */
KERNEL shortlist(ChooseArgs args, GLOBAL const Nominee *restrict nominees,
                 GLOBAL Nominee *restrict shortlists)
{
    SHARED uint64_t rivals[GROUP];
    GLOBAL const Nominee *list = nominees + group_y() * args.buckets;
    uint32_t bucket = group_x() * GROUP + thread_index();
    Nominee mine = list[min(bucket, args.buckets - 1)];
    uint64_t key = ordinal(mine.score);

    uint32_t rank = 0;
    for (uint32_t first = 0; first < args.buckets; first += GROUP) {
        uint32_t count = min(args.buckets - first, (uint32_t)GROUP);
        if (thread_index() < count)
            rivals[thread_index()] = ordinal(list[first + thread_index()].score);
        sync_group();
#pragma unroll 8
        for (uint32_t r = 0; r < count; r++)
            rank += rivals[r] + (first + r < bucket) > key;
        sync_group();
    }
    if (bucket < args.buckets && rank < args.length)
        shortlists[group_y() * args.length + rank] = mine;
}
