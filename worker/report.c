#include "worker/report.h"

#define FIRST_TIMEOUT (2 * G_TIME_SPAN_SECOND)
#define MAX_TIMEOUT (30 * G_TIME_SPAN_SECOND)

void report_start(Report *report, const char *lease, json_t *outcome, int file)
{
    json_object_set_new(outcome, "lease", json_string(lease));
    *report = (Report){
        .outcome = outcome,
        .file = file,
        .size = json_count(outcome, "payload_bytes"),
        .timeout = FIRST_TIMEOUT,
        .restart_at = g_get_monotonic_time() + FIRST_TIMEOUT,
    };
}

void report_clear(Report *report)
{
    json_decref(report->outcome);
    *report = (Report){0};
}

static json_t *chunk_header(const json_t *outcome)
{
    return json_pack("{s:s, s:s, s:O*, s:O*}", "type", "chunk", "lease",
                     json_text(outcome, "lease"), "model_start",
                     json_object_get(outcome, "model_start"), "checkpoint",
                     json_object_get(outcome, "checkpoint"));
}

static bool send_next(Report *report, void *socket)
{
    uint64_t left = report->size - report->sent;
    FilePart payload = {report->file, report->sent, MIN(left, WIRE_CHUNK_BYTES)};
    bool last = payload.size == left;
    json_auto_t *header = last ? json_incref(report->outcome) : chunk_header(report->outcome);
    json_object_set_new(header, "offset", json_integer((json_int_t)payload.offset));
    if (!link_send(socket, header, &payload))
        return false;
    report->sent += payload.size;
    report->complete = last;
    return true;
}

bool report_send(Report *report, void *socket)
{
    if (!report->outcome)
        return true;
    int64_t now = g_get_monotonic_time();
    if (now > report->restart_at) {
        report->sent = report->stored = 0;
        report->complete = false;
        report->timeout = MIN(2 * report->timeout, MAX_TIMEOUT);
        report->restart_at = now + report->timeout;
    }
    while (!report->complete && report->sent < report->stored + WIRE_WINDOW_BYTES)
        if (!send_next(report, socket))
            return false;
    return true;
}

void report_credit(Report *report, uint64_t stored)
{
    report->stored = MAX(report->stored, stored);
    report->restart_at = g_get_monotonic_time() + report->timeout;
}
