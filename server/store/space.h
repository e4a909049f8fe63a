/* Who may take how much of the disk: owners' quotas, the floor, and the reserve. */
#pragma once

#include "server/store/store.h"

/* Quotas. What is being written counts as well as what is stored. */

/* Raises `claimed`, which starts at 0, to `size`, if that and the owner's other claims fit. */
MUST_CHECK bool store_claim(Store *store, const Account *account, uint64_t *claimed, uint64_t size,
                            Fault *fault);
void store_release(Store *store, const char *owner, uint64_t *claimed);
/* What is not yet stored, for an account that has a quota. */
MUST_CHECK bool store_quota_left(Store *store, const Account *account, uint64_t *left,
                                 Fault *fault);
/* Returns false. */
bool refuse_for_quota(const Account *account, uint64_t left, Fault *fault);
/* Fails the transaction unless the account may store so much more. */
void require_room(Db *db, const Account *account, uint64_t bytes);

/* 0 if that cannot be told. */
uint64_t store_free_bytes(const Store *store);

/* How much more may be written. Uploads stop at the floor of disk_room(). Large results may take
 * half of the floor, and the rest is for the database. */

uint64_t store_upload_room(const Store *store);
uint64_t store_result_room(const Store *store);
/* "The server's disk is too full for WHAT". Returns false. */
bool refuse_for_disk(const char *what, Fault *fault);

/* The reserve. Even a deletion must write, so a file holds some space back for one. */

/* Fills it, as far as the disk has room. */
void store_keep_reserve(Store *store);
/* Gives up a part of it, and returns whether there was any. */
bool store_spend_reserve(Store *store);
/* Refuses new work while the disk has little more than the reserve. */
MUST_CHECK bool store_check_space(Store *store, Fault *fault);
