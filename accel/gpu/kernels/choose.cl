/* Shortlists of the worst violators, without a sort: the active variables are divided into buckets,
 * each bucket nominates its worst, and each nominee counts those that beat it.
 *
 * The head of a list is exact, and so is the gap. Below it, a variable is missed when it shares a
 * bucket with a worse one. Both grids have a thread for each bucket of each list. */

/* An integer that orders as x does: many GPUs compare doubles slowly. */
DEVICE uint64_t ordinal(double x)
{
    uint64_t bits = double_bits(x), sign = (uint64_t)1 << 63;
    return bits & sign ? ~bits : bits | sign;
}

/* In a grid that a larger job has widened, it may be past the last list. */
DEVICE uint32_t own_list(Choice choice)
{
    return group_x() / groups_for(choice.buckets, GROUP);
}

DEVICE uint32_t own_bucket(Choice choice)
{
    return group_x() % groups_for(choice.buckets, GROUP) * GROUP + thread_index();
}

KERNEL nominate(JobArgs args, GLOBAL const char *restrict mail, GLOBAL char *restrict heap)
{
    Choice choice = OWN_JOB(Choice);
    DeviceDual dual = choice.dual;
    uint32_t bucket = own_bucket(choice), list = own_list(choice);
    if (bucket >= choice.buckets || list >= 2 * dual.sums)
        return;
    uint32_t candidates = dual.variables / dual.rows * dual.active_count;
    bool falling = list % 2;

    Nominee worst = {-INFINITY, {0, 0}};
    for (uint32_t k = bucket; k < candidates; k += choice.buckets) {
        bool second_half = k >= dual.active_count;
        Entry entry = AT(Entry, heap, dual.active)[second_half ? k - dual.active_count : k];
        uint32_t v = second_half ? dual.rows + entry.place : entry.place;
        Variable x = variable_at(dual, heap, v);
        double g = gradient_at(dual, heap, v);
        bool eligible = sum_of(dual, x) == list / 2 && (falling ? can_fall(x) : can_rise(x));
        /* An overflow heads every list, so that it cannot pass for convergence. */
        double score = !isfinite(g) ? INFINITY : !eligible ? -INFINITY : falling ? g : -g;
        if (score > worst.score) {
            worst.score = score;
            worst.entry.row = entry.row;
            worst.entry.place = v;
        }
    }
    AT(Nominee, heap, choice.nominees)[list * choice.buckets + bucket] = worst;
}

/* Ties go to the earlier bucket, so each rank has exactly one writer. */
KERNEL shortlist(JobArgs args, GLOBAL const char *restrict mail, GLOBAL char *restrict heap)
{
    SHARED uint64_t rivals[GROUP];
    Choice choice = OWN_JOB(Choice);
    bool needed = own_list(choice) < 2 * choice.dual.sums;
    uint32_t list = needed ? own_list(choice) : 0, buckets = needed ? choice.buckets : 0;
    GLOBAL const Nominee *nominees = AT(Nominee, heap, choice.nominees) + list * choice.buckets;
    uint32_t bucket = own_bucket(choice);
    Nominee mine = nominees[min(bucket, choice.buckets - 1)];
    uint64_t key = ordinal(mine.score);

    uint32_t rank = 0;
    for (uint32_t first = 0; first < buckets; first += GROUP) {
        uint32_t count = min(buckets - first, (uint32_t)GROUP);
        if (thread_index() < count)
            rivals[thread_index()] = ordinal(nominees[first + thread_index()].score);
        sync_group();
#pragma unroll 8
        for (uint32_t r = 0; r < count; r++)
            rank += rivals[r] + (first + r < bucket) > key;
        sync_group();
    }
    if (bucket < buckets && rank < choice.length)
        AT(Nominee, heap, choice.shortlists)[list * choice.length + rank] = mine;
}
