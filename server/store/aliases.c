#include "server/store/aliases.h"

#include "core/wire/message.h"
#include "server/store/jobs.h"

#define MOST_ALIASES 1000 /* of one owner */
#define KEPT_MOVES 100    /* of one alias */

#define LIVE_MODEL "SELECT json_quote(model) FROM aliases WHERE owner = :owner AND name = :name"

static void add_alias(Db *db, json_t *move)
{
    g_autofree char *id = new_id("alias");
    json_object_set_new(move, "id", json_string(id));
    db_run(db,
           "INSERT INTO aliases (id, owner, name, model, created_at, seq)"
           " SELECT :id, :owner, :name, :model, :now, " NEXT_SEQ("aliases"),
           move);
}

/* `move` is {owner, name, model, cause, job}, and gains the alias's id. */
static void move_alias(Db *db, json_t *move)
{
    json_t *id = db_get(
        db, "SELECT json_quote(id) FROM aliases WHERE owner = :owner AND name = :name", move);
    if (id) {
        json_object_set_new(move, "id", id);
        if (!db_run(db, "UPDATE aliases SET model = :model WHERE id = :id AND model != :model",
                    move))
            return;
    } else {
        add_alias(db, move);
    }
    db_run(db,
           "INSERT INTO alias_moves (alias, model, cause, job, at)"
           " VALUES (:id, :model, :cause, :job, :now)",
           move);
    db_run(db,
           "DELETE FROM alias_moves WHERE seq IN (SELECT seq FROM alias_moves WHERE alias = :id"
           " ORDER BY seq DESC LIMIT -1 OFFSET " G_STRINGIFY(KEPT_MOVES) ")",
           move);
}

static void require_position(Db *db, const json_t *alias, const char *from)
{
    json_auto_t *live = db_get(db, LIVE_MODEL, alias);
    if (from && g_strcmp0(json_string_value(live), from) != 0)
        fault_set(db_refuse(db), ERR_ALIAS_MOVED, "the alias \"%s\" points to %s, not to %.100s",
                  json_text(alias, "name"), live ? json_string_value(live) : "nothing", from);
}

static void require_own_model(Db *db, const json_t *move)
{
    json_auto_t *owner = require_row(db, "SELECT json_quote(owner) FROM models WHERE id = :id",
                                     ITEM_MODEL, json_text(move, "model"));
    if (!owner || json_equal(owner, json_object_get(move, "owner")))
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, ERR_UNSUITABLE_MODEL, "the model belongs to %s, and the alias to %s",
              json_string_value(owner), json_text(move, "owner"));
    fault_advise(refusal, "export the model, and import it as the alias's owner");
}

static void require_place(Db *db, const json_t *move)
{
    if (db_get_number(db, "SELECT count(*) FROM aliases WHERE owner = :owner AND name != :name",
                      move) >= MOST_ALIASES)
        fault_set(db_refuse(db), ERR_TOO_MANY_ALIASES, "an owner may have %d aliases",
                  MOST_ALIASES);
}

static json_t *end_with_alias(Db *db, const json_t *move, Fault *fault)
{
    return db_end_with(db, db_get(db, "SELECT document FROM alias_documents WHERE id = :id", move),
                       fault);
}

json_t *store_set_alias(Store *store, const char *owner, const char *name, const char *model,
                        const char *from, Fault *fault)
{
    json_auto_t *move = json_pack("{s:s, s:s, s:s, s:s}", "owner", owner, "name", name, "model",
                                  model, "cause", "set");
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    require_own_model(db, move);
    require_position(db, move, from);
    require_place(db, move);
    move_alias(db, move);
    return end_with_alias(db, move, fault);
}

static void require_previous(Db *db, const json_t *move)
{
    if (!move || json_text(move, "model"))
        return;
    Fault *refusal = db_refuse(db);
    fault_set(refusal, ERR_NO_PREVIOUS_MODEL, "the alias \"%s\" has no earlier model to return to",
              json_text(move, "name"));
    fault_advise(refusal, "point it at a model of your choice, with PUT or `svmpool alias`");
}

json_t *store_roll_back_alias(Store *store, const char *id, const char *from, Fault *fault)
{
    Db *db = db_begin(store->db, DB_WRITE_DURABLY);
    json_auto_t *move = require_row(db,
                                    "SELECT json_object('id', id, 'owner', owner, 'name', name,"
                                    " 'model', previous, 'cause', 'rollback', 'left', model)"
                                    " FROM aliases_with_previous WHERE id = :id",
                                    ITEM_ALIAS, id);
    if (move)
        require_position(db, move, from);
    require_previous(db, move);
    /* A model that was rolled back is not returned to, however often it was live. */
    db_run(db, "UPDATE alias_moves SET undone = 1 WHERE alias = :id AND model = :left", move);
    move_alias(db, move);
    return end_with_alias(db, move, fault);
}

json_t *store_live_model(Store *store, const char *owner, const char *name, Fault *fault)
{
    return db_read(store->db, LIVE_MODEL, json_pack("{s:s, s:s}", "owner", owner, "name", name),
                   fault);
}

json_t *store_upload_of_model(Store *store, const char *model, Fault *fault)
{
    return db_read(store->db,
                   "SELECT json_quote(sha256) FROM models JOIN datasets ON datasets.id = dataset"
                   " WHERE models.id = :id",
                   json_pack("{s:s}", "id", model), fault);
}

/* The model was compared with one that is no longer live, so the comparison says nothing. */
static void withhold_promotion(Db *db, const json_t *move)
{
    db_run(db,
           "UPDATE jobs SET result = json_set(result, '$.promotion.promoted', json('false'),"
           " '$.promotion.reason', 'alias_moved', '$.promotion.message',"
           " 'The alias was moved while the job ran, so the new model was not compared with the"
           " one that is live now.') WHERE id = :job",
           move);
}

void apply_promotion(Db *db, const char *job)
{
    json_auto_t *values = json_pack("{s:s}", "job", job);
    db_run(db,
           "UPDATE jobs SET result = json_set(result, '$.promotion.previous.model', live_model)"
           " FROM tasks WHERE id = :job AND job = id AND live_model NOT NULL",
           values);
    /* The name comes from the job, and only the verdict from its worker. */
    json_auto_t *move =
        db_get(db,
               "SELECT json_object('owner', owner, 'name', json_extract(spec, '$.promote.alias'),"
               " 'model', jobs.model, 'cause', 'promotion', 'job', id, 'compared', live_model)"
               " FROM jobs JOIN tasks ON job = id AND part = 0 WHERE id = :job"
               " AND json_extract(spec, '$.promote.alias') NOT NULL"
               " AND json_extract(result, '$.promotion.promoted')",
               values);
    if (!move)
        return;
    json_auto_t *live = db_get(db, LIVE_MODEL, move);
    if (g_strcmp0(json_string_value(live), json_text(move, "compared")) != 0) {
        withhold_promotion(db, move);
        return;
    }
    move_alias(db, move);
    add_event(db, job, "promoted", json_pack("{s:s}", "alias", json_text(move, "name")));
}
