#include "server/store/store.h"

#include "core/wire/message.h"
#include "server/store/upkeep.h"

#define BY_ID(table)                                                                               \
    "SELECT json_quote(id) FROM " table " WHERE id = :id AND (:all OR owner = :owner)"
#define BY_NAME(table)                                                                             \
    "SELECT json_quote(id) FROM " table                                                            \
    " WHERE name = :id AND owner = :owner ORDER BY seq DESC LIMIT 2"

#define BY_ALIAS "SELECT json_quote(model) FROM aliases WHERE name = :id AND owner = :owner"
#define MOST_LOOKUPS 3

/* The view of a kind's documents is named NOUN_documents. */
static const struct {
    const char *noun;
    const char *table;
    ErrorCode missing;
    ErrorCode in_use;
    const char *lookups[MOST_LOOKUPS + 1]; /* the first that finds something counts */
} KINDS[] = {
    // clang-format off
    [ITEM_DATASET] = {"dataset", "datasets", ERR_DATASET_NOT_FOUND, ERR_DATASET_IN_USE,
                      {BY_ID("datasets"), BY_NAME("datasets")}},
    [ITEM_JOB] = {"job", "jobs", ERR_JOB_NOT_FOUND, .lookups = {BY_ID("jobs")}},
    [ITEM_MODEL] = {"model", "models", ERR_MODEL_NOT_FOUND, ERR_MODEL_IN_USE,
                    {BY_ID("models"), BY_ALIAS, BY_NAME("models")}},
    [ITEM_ALIAS] = {"alias", "aliases", ERR_ALIAS_NOT_FOUND,
                    .lookups = {BY_ID("aliases"), BY_NAME("aliases")}},
    [ITEM_TOKEN] = {"token", "tokens", .missing = ERR_TOKEN_NOT_FOUND},
    [ITEM_WORKER_KEY] = {"worker_key", "worker_keys", .missing = ERR_WORKER_KEY_NOT_FOUND},
    // clang-format on
};

void refuse_missing(Db *db, ItemKind kind, const char *id)
{
    fault_set(db_refuse(db), KINDS[kind].missing, "there is no %s \"%.100s\"", KINDS[kind].noun,
              id);
}

json_t *require_row(Db *db, const char *sql, ItemKind kind, const char *id)
{
    json_auto_t *values = json_pack("{s:s}", "id", id);
    json_t *row = db_get(db, sql, values);
    if (!row)
        refuse_missing(db, kind, id);
    return row;
}

json_t *require_item(Db *db, ItemKind kind, const char *id)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT document FROM %s_documents WHERE id = :id", KINDS[kind].noun);
    return require_row(db, g_intern_string(sql), kind, id);
}

json_t *store_item(Store *store, ItemKind kind, const char *id, Fault *fault)
{
    Db *db = db_begin(store->db, DB_READ);
    return db_end_with(db, require_item(db, kind, id), fault);
}

/* A statement for each set of filters lets each use its index. Only names enter the text. */
static char *matching_rows(ItemKind kind, json_t *filters)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "%s_documents WHERE true", KINDS[kind].noun);
    const char *column;
    json_t *value;
    json_object_foreach (filters, column, value) {
        if (json_is_null(value))
            continue;
        if (g_str_equal(column, "q"))
            g_string_append(sql, " AND instr(folded(name), folded(:q))");
        else
            g_string_append_printf(sql, " AND %s = :%s", column, column);
    }
    return g_string_free(sql, false);
}

/* The token of the page that ends at :after. The empty token gives the first page. */
static json_t *previous_token(Db *db, const char *rows, json_t *values, Page page)
{
    if (!page.after)
        return json_null();
    g_autofree char *sql = g_strdup_printf(
        "SELECT seq FROM %s AND seq >= :after ORDER BY seq LIMIT 1 OFFSET :size", rows);
    json_object_set_new(values, "size", json_integer(page.size));
    int64_t after = db_get_number(db, g_intern_string(sql), values);
    return after ? json_sprintf("%" G_GINT64_FORMAT, after) : json_string("");
}

json_t *store_items(Store *store, ItemKind kind, json_t *filters, Page page, Fault *fault)
{
    g_autofree char *rows = matching_rows(kind, filters);
    g_autofree char *sql = g_strdup_printf(
        "SELECT document, seq FROM %s AND seq < ifnull(:after, 9e18) ORDER BY seq DESC", rows);
    Db *db = db_begin(store->db, DB_READ);
    json_t *items = db_page(db, g_intern_string(sql), filters, page);
    json_object_set_new(items, "previous_page_token", previous_token(db, rows, filters, page));
    json_decref(filters);
    return db_end_with(db, items, fault);
}

char *store_find(Store *store, ItemKind kind, const Account *account, const char *reference,
                 bool unique, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s, s:s, s:b}", "id", reference, "owner", account->owner,
                                    "all", account->sees_all);
    Db *db = db_begin(store->db, DB_READ);
    json_auto_t *ids = NULL;
    for (const char *const *sql = KINDS[kind].lookups; *sql && !json_array_size(ids); sql++) {
        json_decref(ids);
        ids = db_all(db, *sql, values);
    }
    if (json_array_size(ids) == 0)
        refuse_missing(db, kind, reference);
    if (json_array_size(ids) > 1 && unique)
        fault_set(db_refuse(db), ERR_AMBIGUOUS_NAME, "several %s are named \"%.100s\": give an id",
                  KINDS[kind].table, reference);
    return db_end(db, fault) ? g_strdup(json_string_value(json_array_get(ids, 0))) : NULL;
}

static void require_unused(Db *db, ItemKind kind, const json_t *values)
{
    json_auto_t *job =
        db_get(db,
               "SELECT json_quote(job) FROM tasks WHERE train = :id OR test = :id OR model = :id"
               " OR live_model = :id OR warm_start = :id",
               values);
    if (!job)
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, KINDS[kind].in_use, "job %s still needs this %s", json_string_value(job),
              KINDS[kind].noun);
    fault_advise(refusal, "wait for the job, or cancel it");
}

static void require_no_alias(Db *db, const json_t *values)
{
    json_auto_t *name =
        db_get(db, "SELECT json_quote(name) FROM aliases WHERE model = :id", values);
    if (!name)
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, ERR_MODEL_IN_USE, "the alias \"%s\" points to this model",
              json_string_value(name));
    fault_advise(refusal, "move the alias, or delete it");
}

static void require_ended(Db *db, const json_t *values)
{
    json_auto_t *state = db_get(
        db, "SELECT json_quote(state) FROM jobs WHERE id = :id AND state IN ('queued', 'running')",
        values);
    if (!state)
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, ERR_JOB_ACTIVE, "the job is still %s", json_string_value(state));
    fault_advise(refusal, "cancel it first");
}

static void delete_item(Db *db, json_t *values)
{
    ItemKind kind = (ItemKind)json_count(values, "kind");
    if (kind == ITEM_JOB)
        require_ended(db, values);
    if (kind == ITEM_MODEL)
        require_no_alias(db, values);
    if (KINDS[kind].in_use)
        require_unused(db, kind, values);
    g_autofree char *sql = g_strdup_printf("DELETE FROM %s WHERE id = :id", KINDS[kind].table);
    if (db_run(db, g_intern_string(sql), values) == 0)
        refuse_missing(db, kind, json_text(values, "id"));
}

bool store_delete(Store *store, ItemKind kind, const char *id, Fault *fault)
{
    json_auto_t *values = json_pack("{s:s, s:i}", "id", id, "kind", kind);
    if (!commit_from_reserve(store, DB_WRITE_DURABLY, delete_item, values, fault))
        return false;
    if (item_has_owner(kind))
        purge_discarded(store);
    return true;
}
