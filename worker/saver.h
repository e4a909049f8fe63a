/* The agent's side of checkpoints. It asks the executor for one when that is due, and sends it to
 * the server. The file is not written again until the server has answered. */
#pragma once

#include "worker/child.h"
#include "worker/report.h"

/* Starts as {0}, which saves nothing. Times are by the monotonic clock. */
typedef struct {
    int64_t interval;
    int64_t due;
    bool asked;      /* and the executor has not answered */
    unsigned number; /* of the latest checkpoint, from 1 */
    Report report;   /* of that one, until the server has it */
    bool last;       /* the task is about to be handed back */
    bool last_asked;
} Saver;

/* Call it when the executor gets the task. */
void saver_start(Saver *saver, const WorkerOptions *options, const json_t *task);
void saver_clear(Saver *saver);

/* Asks for a checkpoint if one is due. */
void saver_advance(Saver *saver, Child *executor);
/* The executor's answer, whose payload is in `file`. */
void saver_take(Saver *saver, const char *lease, json_t *checkpoint, int file);
/* For the server's "stored" or "saved", if it names a checkpoint. */
void saver_hear(Saver *saver, const WireMessage *answer);

/* Makes one more due, at once. Returns true when nothing is left to save. */
bool saver_finish(Saver *saver);
/* Takes that back. */
void saver_carry_on(Saver *saver);
