#include "worker/task_saving.h"

#include "core/data/files.h"
#include "core/program/disk.h"
#include "core/wire/message.h"
#include "worker/executor.h"
#include "worker/task_inputs.h"

/* A fit that is in a long step is left out, rather than holding up the others. */
#define FITS_PATIENCE (2 * G_TIME_SPAN_SECOND)

/* What stays the same from one attempt to the next. */
static char *identity_of(const json_t *task)
{
    json_auto_t *lasting = json_pack("[O, O, O]", json_object_get(task, "spec"),
                                     json_object_get(task, "part"), json_object_get(task, "train"));
    return json_dumps(lasting, JSON_COMPACT | JSON_SORT_KEYS);
}

TaskSaving task_saving_begin(Channel *agent, const json_t *task)
{
    g_autofree char *identity = identity_of(task);
    TaskSaving saving = {agent, .checkpoint = checkpoint_new(identity)};
    if (!json_text(task, "checkpoint"))
        return saving;
    g_autoptr(GBytes) bytes = task_input(task, "checkpoint", &(Fault){0});
    saving.resumed = bytes && checkpoint_read(saving.checkpoint, g_bytes_get_data(bytes, NULL),
                                              g_bytes_get_size(bytes));
    if (saving.resumed)
        channel_send(agent, json_pack("{s:s, s:{s:f}}", "type", "resumed", "resumed", "saved_s",
                                      checkpoint_seconds(saving.checkpoint)));
    else
        g_warning("a task starts afresh: its checkpoint is damaged, or from another release");
    return saving;
}

void task_saving_clear(TaskSaving *saving)
{
    g_clear_pointer(&saving->checkpoint, checkpoint_free);
}

void task_saving_ask(TaskSaving *saving)
{
    checkpoint_ask(saving->checkpoint);
    saving->answer_by = g_get_monotonic_time() + FITS_PATIENCE;
}

static bool append(void *context, const void *bytes, size_t size, Fault *fault)
{
    uint64_t *written = context;
    if (size > disk_room(EXECUTOR_CHECKPOINT_FILE, 1))
        return fault_set(fault, ERR_DISK_FULL, "the worker's disk has no room for it");
    if (!write_at(EXECUTOR_CHECKPOINT_FILE, bytes, size, *written))
        return fault_errno(fault, "cannot write its file");
    *written += size;
    return true;
}

/* Returns its size, which is 0 if there is nothing new. */
static uint64_t write_checkpoint(Checkpoint *checkpoint)
{
    uint64_t size = 0;
    Fault fault;
    if (!checkpoint_has_changed(checkpoint) ||
        checkpoint_write(checkpoint, &(Sink){append, &size}, &fault))
        return size;
    g_warning("a checkpoint is left out: %s", fault.message);
    return 0;
}

void task_saving_advance(TaskSaving *saving)
{
    if (!saving->answer_by ||
        (!checkpoint_is_answered(saving->checkpoint) && g_get_monotonic_time() < saving->answer_by))
        return;
    saving->answer_by = 0;
    json_int_t size = (json_int_t)write_checkpoint(saving->checkpoint);
    channel_send(saving->agent, json_pack("{s:s, s:I, s:f}", "type", "checkpoint", "payload_bytes",
                                          size, "saved_s", checkpoint_seconds(saving->checkpoint)));
}
