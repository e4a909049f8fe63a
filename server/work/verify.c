#include "server/work/verify.h"

#define QUICKLY_VERIFIED_BYTES (1 << 20)

typedef struct {
    const Dataset *dataset;
    size_t number, count;
    uint64_t difference;
    Turn turn;
} Share;

static void verify_share(void *pointer)
{
    Share *share = pointer;
    share->difference = dataset_difference(share->dataset, share->number, share->count);
}

static bool verify_in_shares(RequestWork *work, ThreadPool *pool, const Dataset *dataset,
                             size_t count, Fault *fault)
{
    g_autofree Share *shares = g_new(Share, count);
    for (size_t s = 1; s < count; s++) {
        shares[s] =
            (Share){dataset, s, count, .turn = {.run = verify_share, .context = &shares[s]}};
        work_submit(work, &shares[s].turn);
    }
    bool wanted = true;
    uint64_t difference = dataset_difference(dataset, 0, count);
    for (size_t s = 1; s < count; s++) {
        wanted = wanted && work_await(work, &shares[s].turn, fault);
        thread_pool_end(pool, &shares[s].turn);
        difference ^= shares[s].difference;
    }
    return wanted && dataset_check_difference(difference, fault);
}

bool verify_dataset(RequestWork *work, ThreadPool *pool, const Dataset *dataset, Fault *fault)
{
    size_t shares = dataset_shares(dataset, thread_pool_size(pool));
    if (shares > 1)
        return work_take_turn(work, fault) &&
               verify_in_shares(work, pool, dataset, shares, fault) && work_take_turn(work, fault);
    return (g_bytes_get_size(dataset->mapping) <= QUICKLY_VERIFIED_BYTES ||
            work_take_turn(work, fault)) &&
           dataset_verify(dataset, fault);
}
