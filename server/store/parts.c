#include "server/store/parts.h"

#include "core/job/job_type.h"
#include "core/wire/message.h"

json_t *read_parts(Db *db, const char *job)
{
    json_auto_t *values = json_pack("{s:s}", "job", job);
    return db_all(
        db,
        "WITH RECURSIVE counter (n) AS"
        " (SELECT part_count FROM jobs WHERE id = :job AND part_count > 0"
        "  UNION ALL SELECT n - 1 FROM counter WHERE n > 1)"
        " SELECT outcome FROM counter LEFT JOIN parts ON job = :job AND part = n ORDER BY n",
        values);
}

json_t *read_plan(Db *db, const char *job, unsigned part)
{
    json_auto_t *values = json_pack("{s:s, s:i}", "job", job, "part", part);
    json_auto_t *row =
        db_get(db, "SELECT outcome FROM parts WHERE job = :job AND part = :part", values);
    return json_incref(json_object_get(row, "plan"));
}

void keep_plans(Db *db, const char *job, size_t earlier, json_t *plans)
{
    json_auto_t *values =
        json_pack("{s:s, s:I, s:O?}", "job", job, "earlier", (json_int_t)earlier, "plans", plans);
    db_run(db,
           "INSERT INTO parts SELECT :job, :earlier + key + 1, json_object('plan', json(value))"
           " FROM json_each(:plans) WHERE type = 'object'",
           values);
}

static unsigned add_next_round(Db *db, json_t *values)
{
    json_auto_t *stored = db_get(db,
                                 "SELECT spec FROM jobs WHERE id = :job"
                                 " AND part_count = json_extract(progress, '$.finished')",
                                 values);
    /* If the job can no longer be read, its last task will say so. */
    g_autoptr(JobSpec) spec = stored ? job_spec_parse(stored, &(Fault){0}) : NULL;
    if (!spec)
        return 0;
    const char *job = json_text(values, "job");
    json_auto_t *parts = read_parts(db, job);
    json_auto_t *plans = job_plan(spec, parts);
    if (!json_array_size(plans))
        return 0;

    keep_plans(db, job, json_array_size(parts), plans);
    json_object_set(values, "plans", plans);
    db_run(db,
           "INSERT INTO tasks (job, part, train, test, model, warm_start, priority, needs,"
           " storage_quota)"
           " SELECT job, part_count + plan.key + 1, train, test, tasks.model, warm_start,"
           " priority, needs, storage_quota"
           " FROM tasks JOIN jobs ON jobs.id = job, json_each(:plans) AS plan"
           " WHERE job = :job AND part = 0 ORDER BY plan.key",
           values);
    db_run(db,
           "UPDATE jobs SET part_count = part_count + json_array_length(:plans),"
           " progress = json_set(progress, '$.total', part_count + json_array_length(:plans))"
           " WHERE id = :job",
           values);
    return json_array_size(parts) + 1;
}

unsigned finish_part(Db *db, const char *job, unsigned part, json_t *outcome)
{
    json_auto_t *values =
        json_pack("{s:s, s:i, s:O?}", "job", job, "part", part, "outcome", outcome);
    db_run(db,
           "INSERT INTO parts VALUES (:job, :part, :outcome) ON CONFLICT (job, part)"
           " DO UPDATE SET outcome = json_set(outcome, '$.outcome', json(:outcome))",
           values);
    db_run(db,
           "UPDATE jobs SET progress = json_object('stage', 'searching', 'total', part_count,"
           " 'finished', ifnull(json_extract(progress, '$.finished'), 0) + 1) WHERE id = :job",
           values);
    return add_next_round(db, values);
}
