/* Sends a task's result, failure or checkpoint to the server, again and again until it is cleared.
 * A payload goes ahead in chunks, a few at a time; its last one rides with the message itself. */
#pragma once

#include "worker/link.h"

/* Starts as {0}, which has nothing to send. */
typedef struct {
    json_t *outcome;
    int file;
    uint64_t size; /* of the payload */
    uint64_t sent;
    uint64_t stored; /* as the server last confirmed */
    bool complete;   /* all is sent */
    int64_t timeout;
    int64_t restart_at;
} Report;

/* Takes the outcome: a message of one of those three types. Its payload is in `file`. */
void report_start(Report *report, const char *lease, json_t *outcome, int file);
void report_clear(Report *report);

/* Sends what credit allows. Returns false if there is more, and the socket is what holds it up. */
bool report_send(Report *report, void *socket);
/* The server has the payload up to this offset. */
void report_credit(Report *report, uint64_t stored);
