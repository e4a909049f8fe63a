/* The memory that requests and open models share. Any thread may call it.
 *
 * An owner may hold three quarters of what the others have left, so there is always some for the
 * next one. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

typedef struct Budget Budget;

/* Bytes of the budget that are held for one purpose. Zeros hold none. */
typedef struct {
    Budget *budget;
    GQuark owner;
    uint64_t bytes;
} Claim;

/* Frees some memory that is only kept in case it is wanted, or returns false if no more than
 * `spared` bytes are. */
typedef bool Reclaimer(void *context, uint64_t spared);

Budget *budget_new(uint64_t bytes);
/* Every claim must have been cleared. */
void budget_free(Budget *budget);
/* Call it before the first claim. */
void budget_set_reclaimer(Budget *budget, Reclaimer *reclaim, void *context);
/* What one owner can be sure to get if nobody else is using any. */
uint64_t budget_largest_claim(const Budget *budget);

/* Resizes the claim, waiting for memory until the monotonic deadline. 0 does not wait. */
MUST_CHECK bool claim_resize(Claim *claim, uint64_t bytes, int64_t deadline);
/* To so many bytes, if it has more. */
void claim_shrink(Claim *claim, uint64_t bytes);
void claim_clear(Claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Claim, claim_clear)
