/* The server's side of checkpoints. It keeps their bytes and gives them back, and never reads them.
 * One that cannot be kept or read costs only time, so it never ends an attempt. */
#include "core/program/log.h"
#include "server/queue/record.h"
#include "server/queue/state.h"

bool checkpoint_receive(Queue *queue, GBytes *route, Task *task, const WireMessage *message,
                        bool refused, Fault *fault)
{
    if (refused && fault->error == ERR_CHUNK_MISSING)
        return false; /* the worker starts again */
    Task after = *task;
    scheduler_checkpoint_saved(&after, json_number(message->header, "saved_s"));
    bool kept =
        !refused && record_checkpoint(queue->store, &after,
                                      intake_drafts(queue->intake, task->lease)->rest, fault);
    if (kept) {
        *task = after;
        metrics_count(queue->metrics, COUNT_CHECKPOINTS, "saved");
    } else {
        metrics_count(queue->metrics, COUNT_CHECKPOINTS, "refused");
    }
    json_auto_t *answer =
        json_pack("{s:s, s:s, s:I}", "type", "saved", "lease", task->lease, "checkpoint",
                  (json_int_t)json_count(message->header, "checkpoint"));
    router_send(queue->router, route, wire_encode(answer));
    return kept;
}

GBytes *checkpoint_chunk(Queue *queue, const Task *task, uint64_t offset, uint64_t *total)
{
    Fault fault;
    g_autoptr(Content) content = store_open_checkpoint(queue->store, task->lease, &fault);
    GBytes *chunk = content ? content_chunk(content, offset, &fault) : NULL;
    *total = chunk ? content_size(content) : 0;
    if (chunk)
        return chunk;
    fault_prefix(&fault, "job %s starts afresh", task->job);
    fault_log(&fault);
    metrics_count(queue->metrics, COUNT_CHECKPOINTS, "unreadable");
    return g_bytes_new(NULL, 0);
}

void checkpoint_note_resumption(Queue *queue, Task *task, const WireMessage *message)
{
    double saved_s = json_number(json_object_get(message->header, "resumed"), "saved_s");
    Fault fault;
    if (task->resumed_s > 0 || !(saved_s > 0))
        return;
    if (record_resumption(queue->store, task, saved_s, &fault))
        task->resumed_s = saved_s;
    else
        fault_log(&fault);
}
