/* Second-order SMO (Fan, Chen and Lin) on working sets, a group to each. Member m belongs to thread
 * m % GROUP, which keeps its gradient in a register and its freedom in a bit. So the work that is
 * done for every member needs no float64 and no exact division, unless Real is double.
 *
 * Iterations run one after another, so their latency is what counts. Each holds two auctions, for
 * the member i that rises and the member j that falls, and an auction takes one barrier: every
 * thread posts the offer of its best member and bids, and then reads the winner's offer. What is
 * read after one barrier is next written after the other.
 *
 * No barrier is conditional, and the loop ends on values that every thread reads from one place. */

enum {
    OWNED = WHOLE / GROUP,
    NO_BID = 0,
    NOBODY = WHOLE,
};

/* Over a thread's members. The loop is unrolled, so that their arrays stay in registers. */
#define FOR_OWNED(k, count)                                                                        \
    _Pragma("unroll") for (uint32_t k = 0; k < OWNED && k * GROUP < (count); k++)

typedef struct {
    Real g[OWNED]; /* less the middle of the gap, which leaves all its digits for the differences */
    Real diagonal[OWNED];
    uint32_t offset[OWNED];                  /* of its column in a line, in bytes */
    uint32_t rising, falling, in_second_sum; /* a bit for each */
} Owned;

typedef struct {
    Real g;
    Real diagonal;
    uint32_t member;
    uint32_t offset;
} Offer;

DEVICE uint32_t member_at(uint32_t k)
{
    return k * GROUP + thread_index();
}

DEVICE void note_freedom(Owned *own, uint32_t k, Variable x)
{
    own->rising = (own->rising & ~(1U << k)) | (uint32_t)can_rise(x) << k;
    own->falling = (own->falling & ~(1U << k)) | (uint32_t)can_fall(x) << k;
}

/* A thread that is short of members repeats the last one, which can then neither rise nor fall. */
DEVICE void adopt(Owned *own, uint32_t k, LocalProblem job, Member member, GLOBAL char *heap,
                  GLOBAL const Real *block)
{
    Variable x = variable_at(job.dual, heap, member.variable);
    uint32_t sum = sum_of(job.dual, x);
    own->g[k] = (Real)(gradient_at(job.dual, heap, member.variable) -
                       (sum ? job.middle[1] : job.middle[0]));
    own->diagonal[k] = block[member.place * job.block.stride + member.place];
    own->offset[k] = member.place * sizeof(Real);
    own->in_second_sum |= sum << k;
    if (member_at(k) < job.member_count) {
        note_freedom(own, k, x);
        AT(Variable, heap, job.variables)[member_at(k)] = x;
    }
}

/* A block has at most 4/3 WHOLE lines and columns, so its size in bytes fits 32 bits. */
DEVICE void fetch_row(const Owned *own, uint32_t count, GLOBAL const Real *block, uint32_t stride,
                      Offer of, Real *row)
{
    GLOBAL const char *line = (GLOBAL const char *)block + of.offset * stride;
    FOR_OWNED (k, count)
        row[k] = *AT(const Real, line, own->offset[k]);
}

DEVICE Offer offer_of(const Owned *own, uint32_t k)
{
    Offer offer = {own->g[k], own->diagonal[k], member_at(k), own->offset[k]};
    return offer;
}

/* Orders as the score does, to 15 binary digits. The thread's number fills the rest. */
DEVICE uint32_t bid_for(Offer offer, Real score)
{
    uint32_t bits = float_bits((float)score), sign = 0x80000000;
    uint32_t bid = (bits & sign ? ~bits : bits | sign) / GROUP * GROUP + thread_index();
    return offer.member == NOBODY ? NO_BID : bid;
}

/* For the smallest gradient among the eligible members. */
DEVICE uint32_t bid_to_rise(const Owned *own, uint32_t count, uint32_t eligible, LOCAL Offer *post)
{
    Offer best = {INFINITY, 0, NOBODY, 0};
    FOR_OWNED (k, count)
        if (eligible >> k & 1 && own->g[k] < best.g)
            best = offer_of(own, k);
    *post = best;
    return bid_for(best, -best.g);
}

/* The floor makes a flat or concave direction run to its bound. */
DEVICE Real curvature_of(Real diagonal_i, Real diagonal_j, Real between)
{
    return fmax(diagonal_i + diagonal_j - 2 * between, (Real)1e-12);
}

/* For the partner that lowers the objective most. Its offer has the pair's curvature in place of
 * its diagonal. */
DEVICE uint32_t bid_to_fall(const Owned *own, uint32_t count, uint32_t eligible, Offer riser,
                            const Real *riser_row, Real tolerance, LOCAL Offer *post)
{
    Offer best = {0, 1, NOBODY, 0};
    Real most = -1;
    FOR_OWNED (k, count) {
        Real curvature = curvature_of(riser.diagonal, own->diagonal[k], riser_row[k]);
        Real violation = own->g[k] - riser.g;
        Real inverse =
            sizeof(Real) == sizeof(float) ? rough_reciprocal((float)curvature) : 1 / curvature;
        Real gain = violation * inverse * violation;
        if (eligible >> k & 1 && violation > tolerance && gain > most) {
            most = gain;
            best = offer_of(own, k);
            best.diagonal = curvature;
        }
    }
    *post = best;
    return bid_for(best, most);
}

/* A beta that its thread has changed, and may store once the others have read the old one. */
typedef struct {
    uint32_t member;
    double beta;
} Change;

DEVICE Change move_if_owned(Owned *own, uint32_t member, Variable x, double step)
{
    Change change = {NOBODY, 0};
    if (member % GROUP == thread_index()) {
        x = moved(x, step);
        note_freedom(own, member / GROUP, x);
        change.member = member;
        change.beta = x.beta;
    }
    return change;
}

DEVICE void store_change(GLOBAL Variable *variables, Change *change)
{
    if (change->member != NOBODY)
        variables[change->member].beta = change->beta;
    change->member = NOBODY;
}

DEVICE void report(LocalProblem job, GLOBAL const Member *members, GLOBAL char *heap)
{
    for (uint32_t m = thread_index(); m < job.member_count; m += GROUP) {
        Variable x = AT(Variable, heap, job.variables)[m];
        GLOBAL double *beta = dual_array(job.dual, heap, DUAL_BETA) + members[m].variable;
        Move move = {x.beta - *beta, standing_of(x)};
        AT(Move, heap, job.moves)[m] = move;
        *beta = x.beta;
    }
}

GREEDY_KERNEL solve(JobArgs args, GLOBAL const char *restrict mail, GLOBAL char *heap,
                    GLOBAL const char *restrict values)
{
    /* Turns use these alternately, so that one can be cleared while the other is in use. */
    SHARED uint32_t rise_bids[2], fall_bids[2];
    SHARED Offer risers[GROUP], fallers[GROUP];
    LocalProblem job = OWN_JOB(LocalProblem);
    GLOBAL const Member *members = AT(const Member, mail, job.members);
    GLOBAL const Real *block = AT(const Real, values, job.block.start);
    GLOBAL Variable *variables = AT(Variable, heap, job.variables);
    uint32_t count = job.member_count;

    Owned own = {{0}, {0}, {0}, 0, 0, 0};
    FOR_OWNED (k, count)
        adopt(&own, k, job, members[min(member_at(k), count - 1)], heap, block);
    if (thread_index() == 0)
        rise_bids[0] = fall_bids[0] = NO_BID;
    sync_group();

    /* Two sums take turns, until neither has a pair that violates by more than the tolerance. */
    Change rise = {NOBODY, 0}, fall = {NOBODY, 0};
    uint32_t iterations = 0, idle = 0;
    for (uint32_t turn = 0; idle < job.dual.sums && iterations < job.max_iterations; turn++) {
        uint32_t now = turn % 2;
        uint32_t in_sum = now & (job.dual.sums - 1) ? own.in_second_sum : ~own.in_second_sum;
        Real row_i[OWNED], row_j[OWNED];

        raise_to(&rise_bids[now],
                 bid_to_rise(&own, count, own.rising & in_sum, &risers[thread_index()]));
        sync_group();
        Offer i = risers[rise_bids[now] % GROUP];
        fetch_row(&own, count, block, job.block.stride, i, row_i);
        store_change(variables, &rise);
        store_change(variables, &fall);
        if (thread_index() == 0)
            rise_bids[!now] = fall_bids[!now] = NO_BID;

        raise_to(&fall_bids[now], bid_to_fall(&own, count, own.falling & in_sum, i, row_i,
                                              (Real)job.tolerance, &fallers[thread_index()]));
        sync_group();
        Offer j = fallers[fall_bids[now] % GROUP];
        idle = j.member == NOBODY ? idle + 1 : 0;
        if (!idle) {
            fetch_row(&own, count, block, job.block.stride, j, row_j);
            Variable x_i = variables[i.member], x_j = variables[j.member];
            double room = fmin(x_i.upper - x_i.beta, x_j.beta - x_j.lower);
            double step = fmin((double)((j.g - i.g) / j.diagonal), room);
            rise = move_if_owned(&own, i.member, x_i, step);
            fall = move_if_owned(&own, j.member, x_j, -step);
            FOR_OWNED (k, count)
                own.g[k] += (Real)step * (row_i[k] - row_j[k]);
            iterations++;
        }
    }

    sync_group();
    store_change(variables, &rise);
    store_change(variables, &fall);
    report(job, members, heap);
    if (thread_index() == 0)
        *AT(uint64_t, heap, job.iterations) = iterations;
}
