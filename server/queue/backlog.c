#include "server/queue/backlog.h"

#include "core/base/compare.h"

#define LOOK_AHEAD 64 /* jobs, in a lane whose workers are all busy */

/* An owner's jobs that have a task to start wait in a lane for each back end. So a long queue for
 * a card that is busy or absent costs the other workers nothing. */
typedef struct {
    char *owner;
    size_t jobs;
    size_t running;
    int64_t served;
    GSequence *lanes[]; /* by Backend */
} Share;

typedef struct {
    char *id;
    char *file;
    Share *share;
    int64_t priority;
    int64_t turn;
    GPtrArray *tasks;
    unsigned last_part;
    GQueue waiting; /* parts first */
    GSequenceIter *place;
} Job;

struct Backlog {
    GHashTable *jobs;
    GHashTable *shares;
    int64_t turns;
};

static void task_free(void *pointer)
{
    Task *task = pointer;
    g_free(task->lease);
    g_free(task->holder);
    g_free(task->dispute);
    json_decref(task->progress);
    g_free(task);
}

static void job_free(void *pointer)
{
    Job *job = pointer;
    g_clear_pointer(&job->place, g_sequence_remove);
    g_queue_clear(&job->waiting);
    g_ptr_array_unref(job->tasks);
    g_free(job->id);
    g_free(job->file);
    g_free(job);
}

static void share_free(void *pointer)
{
    Share *share = pointer;
    for (Backend lane = 0; lane < BACKEND_COUNT; lane++)
        g_sequence_free(share->lanes[lane]);
    g_free(share->owner);
    g_free(share);
}

Backlog *backlog_new(void)
{
    Backlog *backlog = g_new0(Backlog, 1);
    backlog->jobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_free);
    backlog->shares = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, share_free);
    return backlog;
}

void backlog_free(Backlog *backlog)
{
    g_hash_table_destroy(backlog->jobs);
    g_hash_table_destroy(backlog->shares);
    g_free(backlog);
}

static int most_urgent_first(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const Job *a = left, *b = right;
    return a->priority != b->priority ? COMPARE(b->priority, a->priority)
                                      : COMPARE(a->turn, b->turn);
}

/* Call it after any change to the job. */
static void update_place(Job *job)
{
    g_clear_pointer(&job->place, g_sequence_remove);
    const Task *next = g_queue_peek_head(&job->waiting);
    if (next && (next->part || job->tasks->len == 1))
        job->place = g_sequence_insert_sorted(job->share->lanes[next->needs.backend], job,
                                              most_urgent_first, NULL);
}

static Share *find_or_add_share(Backlog *backlog, const char *owner)
{
    Share *share = g_hash_table_lookup(backlog->shares, owner);
    if (share)
        return share;
    share = g_malloc0(sizeof *share + BACKEND_COUNT * sizeof(GSequence *));
    share->owner = g_strdup(owner);
    for (Backend lane = 0; lane < BACKEND_COUNT; lane++)
        share->lanes[lane] = g_sequence_new(NULL);
    g_hash_table_insert(backlog->shares, share->owner, share);
    return share;
}

static Job *find_or_add_job(Backlog *backlog, const Task *task)
{
    Job *job = g_hash_table_lookup(backlog->jobs, task->job);
    if (job)
        return job;
    job = g_new(Job, 1);
    *job = (Job){
        .id = g_strdup(task->job),
        .file = g_strdup(task->file),
        .share = find_or_add_share(backlog, task->owner),
        .priority = task->priority,
        .turn = ++backlog->turns,
        .tasks = g_ptr_array_new_with_free_func(task_free),
    };
    job->share->jobs++;
    g_hash_table_insert(backlog->jobs, job->id, job);
    return job;
}

Task *backlog_add(Backlog *backlog, const Task *recorded)
{
    Job *job = find_or_add_job(backlog, recorded);
    Task *task = g_memdup2(recorded, sizeof *recorded);
    task->job = job->id;
    task->owner = job->share->owner;
    task->file = job->file;
    task->lease = g_strdup(recorded->lease);
    task->holder = g_strdup(recorded->holder);
    task->index = job->tasks->len;
    g_ptr_array_add(job->tasks, task);
    job->last_part = MAX(job->last_part, task->part);
    const Task *last = g_queue_peek_tail(&job->waiting);
    if (task->lease)
        job->share->running++;
    else if (last && !last->part)
        g_queue_insert_before(&job->waiting, job->waiting.tail, task);
    else
        g_queue_push_tail(&job->waiting, task);
    update_place(job);
    return task;
}

void backlog_start(Backlog *backlog, Task *task)
{
    Job *job = g_hash_table_lookup(backlog->jobs, task->job);
    g_queue_remove(&job->waiting, task);
    job->share->running++;
    job->share->served = ++backlog->turns;
    if (job->waiting.length > 0)
        job->turn = backlog->turns;
    update_place(job);
}

void backlog_return(Backlog *backlog, Task *task)
{
    Job *job = g_hash_table_lookup(backlog->jobs, task->job);
    g_queue_push_head(&job->waiting, task);
    job->share->running--;
    update_place(job);
}

void backlog_remove(Backlog *backlog, Task *task)
{
    Job *job = g_hash_table_lookup(backlog->jobs, task->job);
    Task *last = job->tasks->pdata[job->tasks->len - 1];
    last->index = task->index;
    g_ptr_array_remove_index_fast(job->tasks, task->index);
    job->share->running--;
    update_place(job);
    if (job->tasks->len == 0)
        backlog_remove_job(backlog, job->id);
}

void backlog_remove_job(Backlog *backlog, const char *id)
{
    Job *job = g_hash_table_lookup(backlog->jobs, id);
    if (!job)
        return;
    Share *share = job->share;
    share->running -= job->tasks->len - job->waiting.length;
    g_hash_table_remove(backlog->jobs, id);
    if (--share->jobs == 0)
        g_hash_table_remove(backlog->shares, share->owner);
}

const GPtrArray *backlog_job_tasks(const Backlog *backlog, const char *id)
{
    const Job *job = g_hash_table_lookup(backlog->jobs, id);
    return job ? job->tasks : NULL;
}

unsigned backlog_last_part(const Backlog *backlog, const char *id)
{
    const Job *job = g_hash_table_lookup(backlog->jobs, id);
    return job ? job->last_part : 0;
}

static bool goes_before(const Job *job, const Job *other)
{
    const Share *a = job->share, *b = other->share;
    if (a == b)
        return most_urgent_first(job, other, NULL) < 0;
    if (a->running != b->running)
        return a->running < b->running;
    return a->served != b->served ? a->served < b->served : job->turn < other->turn;
}

static bool offer(Job *job, TaskFits *fits, void *context)
{
    const Task *next = g_queue_peek_head(&job->waiting);
    return fits(context, next, job->waiting.length - (next->part > 0));
}

static void show_front(GSequence *lane, TaskFits *fits, void *context)
{
    GSequenceIter *each = g_sequence_get_begin_iter(lane);
    for (int shown = 0; shown < LOOK_AHEAD && !g_sequence_iter_is_end(each); shown++) {
        offer(g_sequence_get(each), fits, context);
        each = g_sequence_iter_next(each);
    }
}

/* The lane's first job that fits and goes before `best`, or else `best`, which may be NULL. */
static Job *improve(GSequence *lane, Job *best, TaskFits *fits, void *context)
{
    for (GSequenceIter *each = g_sequence_get_begin_iter(lane); !g_sequence_iter_is_end(each);
         each = g_sequence_iter_next(each)) {
        Job *job = g_sequence_get(each);
        if (best && !goes_before(job, best))
            break;
        if (offer(job, fits, context))
            return job;
    }
    return best;
}

Task *backlog_next(const Backlog *backlog, unsigned backends, TaskFits *fits, void *context)
{
    Job *best = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, backlog->shares);
    for (Share *share; g_hash_table_iter_next(&each, NULL, (void **)&share);)
        for (Backend lane = BACKEND_HOST; lane < BACKEND_COUNT; lane++)
            if (!(backends & 1U << lane))
                show_front(share->lanes[lane], fits, context);
    g_hash_table_iter_init(&each, backlog->shares);
    for (Share *share; g_hash_table_iter_next(&each, NULL, (void **)&share);)
        for (Backend lane = BACKEND_COUNT; lane-- > 0;) /* those with a choice come last */
            if (lane == BACKEND_AUTO || backends & 1U << lane)
                best = improve(share->lanes[lane], best, fits, context);
    return best ? g_queue_peek_head(&best->waiting) : NULL;
}

size_t backlog_position(const Backlog *backlog, const char *id)
{
    Job *job = id ? g_hash_table_lookup(backlog->jobs, id) : NULL;
    size_t position = 0;
    /* A search ends just after the job itself. */
    for (Backend lane = 0; job && job->place && lane < BACKEND_COUNT; lane++)
        position += (size_t)g_sequence_iter_get_position(
            g_sequence_search(job->share->lanes[lane], job, most_urgent_first, NULL));
    return position;
}
