/* Second-order SMO (Fan, Chen and Lin) on one working set, by one group. Each thread keeps OWNED
 * members in registers, and only the set's kernel block is read from memory.
 *
 * Iterations run one after another, so their latency is what counts. Each holds two auctions, for
 * the member i that rises and the member j that falls, and an auction takes one barrier: every
 * thread posts the terms of its best member and bids, and then reads the winner's terms. What one
 * auction reads is next written after the other's barrier.
 *
 * No barrier is conditional, and the loop ends on values that every thread reads from one place. */

enum {
    OWNED = SET / GROUP,
    NO_BID = 0,
};

typedef struct {
    Variable x;
    Real g; /* less the middle of the gap, which leaves all its digits for the differences */
    Real diagonal;
} Member;

typedef struct {
    double room;
    Real g;
    Real diagonal;
} Riser;

DEVICE uint32_t member_at(uint32_t k)
{
    return k * GROUP + thread_index();
}

/* Orders as the score does, to 13 binary digits. The member's number fills the rest. */
DEVICE uint32_t bid_for(uint32_t member, Real score)
{
    uint32_t bits = float_bits((float)score), sign = 0x80000000;
    return (bits & sign ? ~bits : bits | sign) / SET * SET + member;
}

DEVICE Member member_of(SolveArgs args, GLOBAL const Entry *set, GLOBAL const Real *block,
                        GLOBAL const double *f, GLOBAL const double *dual, uint32_t m)
{
    uint32_t real = min(m, args.members - 1), v = set[real].place;
    Member member;
    member.x = variable_at(args.shape, dual, v);
    member.x.freedom = m == real ? member.x.freedom : 0;
    double middle = member.x.sum ? args.middle[1] : args.middle[0];
    member.g = (Real)(gradient_at(args.shape, dual, f, v) - middle);
    member.diagonal = block[real * args.members + real];
    return member;
}

DEVICE void fetch_row(GLOBAL const Real *block, uint32_t members, uint32_t m, Real *row)
{
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++)
        row[k] = block[m * members + min(member_at(k), members - 1)];
}

/* For the smallest gradient that can rise. */
DEVICE uint32_t bid_to_rise(const Member *own, uint32_t sum, LOCAL Riser *terms)
{
    uint32_t best = NO_BID;
    Riser riser = {0, 0, 0};
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++) {
        uint32_t bid = bid_for(member_at(k), -own[k].g);
        if (own[k].x.sum == sum && own[k].x.freedom & CAN_RISE && bid > best) {
            best = bid;
            riser.room = own[k].x.upper - own[k].x.beta;
            riser.g = own[k].g;
            riser.diagonal = own[k].diagonal;
        }
    }
    *terms = riser;
    return best;
}

/* For the partner that lowers the objective most. Its terms are the step. */
DEVICE uint32_t bid_to_fall(const Member *own, uint32_t sum, Riser riser, const Real *riser_row,
                            Real tolerance, LOCAL double *terms)
{
    uint32_t best = NO_BID;
    Real best_step = 0;
    double room = 0;
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++) {
        /* The floor makes a flat or concave direction run to its bound. */
        Real curvature = fmax(riser.diagonal + own[k].diagonal - 2 * riser_row[k], (Real)1e-12);
        Real violation = own[k].g - riser.g, step = violation / curvature;
        uint32_t bid = bid_for(member_at(k), violation * step);
        if (own[k].x.sum == sum && own[k].x.freedom & CAN_FALL && violation > tolerance &&
            bid > best) {
            best = bid;
            best_step = step;
            room = own[k].x.beta - own[k].x.lower;
        }
    }
    *terms = fmin((double)best_step, fmin(riser.room, room));
    return best;
}

DEVICE void take_step(Member *own, uint32_t i, uint32_t j, double step, const Real *row_i,
                      const Real *row_j)
{
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++)
        if (member_at(k) == i || member_at(k) == j)
            own[k].x = moved(own[k].x, member_at(k) == i ? step : -step);
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++)
        own[k].g += (Real)step * (row_i[k] - row_j[k]);
}

KERNEL solve(SolveArgs args, GLOBAL const Entry *restrict set, GLOBAL const Real *restrict block,
             GLOBAL const double *restrict f, GLOBAL double *restrict dual,
             GLOBAL Solution *restrict solution)
{
    /* Turns use these alternately, so that one can be cleared while the other is in use. */
    SHARED uint32_t rise_bids[2], fall_bids[2];
    SHARED Riser risers[GROUP];
    SHARED double steps[GROUP];

    Member own[OWNED];
#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++)
        own[k] = member_of(args, set, block, f, dual, member_at(k));
    if (thread_index() == 0)
        rise_bids[0] = fall_bids[0] = NO_BID;
    sync_group();

    /* Two sums take turns, until neither has a pair that violates by more than the tolerance. */
    uint32_t iterations = 0, idle = 0;
    for (uint32_t turn = 0; idle < args.shape.sums && iterations < args.max_iterations; turn++) {
        uint32_t now = turn % 2, sum = now & (args.shape.sums - 1);
        Real row_i[OWNED], row_j[OWNED];

        raise_to(&rise_bids[now], bid_to_rise(own, sum, &risers[thread_index()]));
        sync_group();
        uint32_t rise_bid = rise_bids[now], i = rise_bid % SET;
        fetch_row(block, args.members, i, row_i);
        if (thread_index() == 0)
            rise_bids[!now] = fall_bids[!now] = NO_BID;

        Real tolerance = rise_bid == NO_BID ? INFINITY : (Real)args.tolerance;
        raise_to(&fall_bids[now], bid_to_fall(own, sum, risers[i % GROUP], row_i, tolerance,
                                              &steps[thread_index()]));
        sync_group();
        uint32_t fall_bid = fall_bids[now], j = fall_bid % SET;
        fetch_row(block, args.members, j, row_j);

        idle = fall_bid == NO_BID ? idle + 1 : 0;
        if (!idle) {
            take_step(own, i, j, steps[j % GROUP], row_i, row_j);
            iterations++;
        }
    }

#pragma unroll
    for (uint32_t k = 0; k < OWNED; k++)
        if (member_at(k) < args.members) {
            uint64_t at = dual_index(args.shape, DUAL_BETA, set[member_at(k)].place);
            solution->change[member_at(k)] = own[k].x.beta - dual[at];
            solution->standing[member_at(k)] = standing_of(own[k].x);
            dual[at] = own[k].x.beta;
        }
    if (thread_index() == 0)
        solution->iterations = iterations;
}
