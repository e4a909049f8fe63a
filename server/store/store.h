/* The data directory: svmpool.db, and a file for each dataset and each large model or output. Any
 * thread may call anything here and in the headers beside it. A function that returns JSON returns
 * the document that the API shows, or a page of them. */
#pragma once

#include "server/store/db.h"

/* What a client can list, fetch by id, and delete. */
typedef enum {
    ITEM_NONE,
    ITEM_DATASET,
    ITEM_JOB,
    ITEM_MODEL,
    ITEM_ALIAS,
    ITEM_TOKEN,
    ITEM_WORKER_KEY,
} ItemKind;

/* Users' data has an owner, who alone may see it. Credentials are for admins. */
static inline bool item_has_owner(ItemKind kind)
{
    return kind == ITEM_DATASET || kind == ITEM_JOB || kind == ITEM_MODEL || kind == ITEM_ALIAS;
}

/* Who is asking. */
typedef struct {
    const char *owner;
    bool sees_all;
    uint64_t storage_quota; /* 0: none */
    unsigned job_quota;     /* queued or running; 0: none */
} Account;

typedef struct {
    char *directory; /* absolute */
    char *dataset_dir;
    char *content_dir;
    int lock; /* the directory, opened and locked */
    Database *db;

    GMutex files_lock;  /* over `pinned`, and held to remove a file */
    GPtrArray *pinned;  /* the names of files whose rows are on their way */
    GMutex claims_lock; /* over `claims` */
    GHashTable *claims; /* owner -> uint64_t, the bytes of their uploads and results in progress */
} Store;

/* Creates what is missing, and removes what a crash left. Only one process can have it open. */
Store *store_open(const char *directory, Fault *fault);
/* Creates the folders for datasets and for contents. */
MUST_CHECK bool make_subfolders(const char *directory, Fault *fault);
/* For reading a backup. */
Store *store_open_read_only(const char *directory, Fault *fault);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

json_t *store_item(Store *store, ItemKind kind, const char *id, Fault *fault);
/* Newest first. Each member of `filters` that is not null names a column and its value, but `q` is
 * a text that the name must contain, in any case. Takes the filters. */
json_t *store_items(Store *store, ItemKind kind, json_t *filters, Page page, Fault *fault);

/* A job is refused until it has ended, a dataset or model while a task needs it, and a model while
 * an alias points to it. */
MUST_CHECK bool store_delete(Store *store, ItemKind kind, const char *id, Fault *fault);

/* The id, for g_free(), of an item that has an owner, if the account may see it. Its own, other
 * than jobs, can be given by name: the newest of that name or, with `unique`, the only one. An
 * alias stands for its model, and wins over a model's name. */
char *store_find(Store *store, ItemKind kind, const Account *account, const char *reference,
                 bool unique, Fault *fault);

/* Whether the database answers. */
MUST_CHECK bool store_check(Store *store, Fault *fault);

/* So many secure random bytes in hexadecimal, for g_free(). */
char *random_hex(size_t bytes);
/* "PREFIX_" and 96 random bits, for g_free(). */
char *new_id(const char *prefix);
bool looks_like_id(const char *text);

/* For the store's own files. */

/* SQL for a new row's seq. Page tokens show it, so it follows the clock and counts no rows. */
#define NEXT_SEQ(table) "max(:now, (SELECT ifnull(max(seq), 0) + 1 FROM " table "))"

/* Fails the transaction with "KIND_not_found". */
void refuse_missing(Db *db, ItemKind kind, const char *id);
/* db_get() with :id. Without a row it does that. */
json_t *require_row(Db *db, const char *sql, ItemKind kind, const char *id);
/* The same for the item's document. */
json_t *require_item(Db *db, ItemKind kind, const char *id);
