#include "worker/saver.h"

void saver_start(Saver *saver, const WorkerOptions *options, const json_t *task)
{
    /* A server that names no interval takes no checkpoints. */
    int64_t servers = (int64_t)(json_number(task, "checkpoint_every_s") * G_TIME_SPAN_SECOND);
    saver->interval = servers && options->checkpoint_every ? options->checkpoint_every : servers;
    saver->due = g_get_monotonic_time() + saver->interval;
}

void saver_clear(Saver *saver)
{
    report_clear(&saver->report);
    *saver = (Saver){0};
}

static bool is_under_way(const Saver *saver)
{
    return saver->asked || saver->report.outcome;
}

void saver_advance(Saver *saver, Child *executor)
{
    int64_t now = g_get_monotonic_time();
    if (!saver->interval || is_under_way(saver) ||
        (saver->last ? saver->last_asked : now < saver->due))
        return;
    child_ask_for_checkpoint(executor);
    saver->asked = true;
    saver->last_asked = saver->last;
    saver->due = now + saver->interval;
}

void saver_take(Saver *saver, const char *lease, json_t *checkpoint, int file)
{
    saver->asked = false;
    if (!json_count(checkpoint, "payload_bytes"))
        return;
    json_object_set_new(checkpoint, "checkpoint", json_integer(++saver->number));
    report_start(&saver->report, lease, json_incref(checkpoint), file);
}

void saver_hear(Saver *saver, const WireMessage *answer)
{
    if (json_count(answer->header, "checkpoint") != saver->number)
        return;
    if (g_str_equal(answer->type, "saved"))
        report_clear(&saver->report);
    else
        report_credit(&saver->report, json_count(answer->header, "offset"));
}

bool saver_finish(Saver *saver)
{
    saver->last = true;
    return !saver->interval || (saver->last_asked && !is_under_way(saver));
}

void saver_carry_on(Saver *saver)
{
    saver->last = saver->last_asked = false;
}
