#include "worker/fetch.h"

#include <unistd.h>

#include "core/data/files.h"
#include "worker/cache.h"

#define RETRY_TIMEOUT (3 * G_TIME_SPAN_SECOND)

static const char *const ROLES[] = {"train",      "test",       "model",
                                    "live_model", "warm_start", "checkpoint"};
enum {
    DATASETS = 2, /* the first roles */
    INPUTS = G_N_ELEMENTS(ROLES)
};

static bool is_dataset(const Fetch *fetch)
{
    return fetch->input < DATASETS;
}

void fetch_start(Fetch *fetch, const WorkerOptions *options, json_t *task, int model_file)
{
    *fetch = (Fetch){.options = options, .task = json_incref(task), .model_file = model_file};
    json_object_set_new(task, "fetched", json_object());
}

static void end_input(Fetch *fetch)
{
    if (fetch->begun && is_dataset(fetch))
        close(fetch->file);
    fetch->begun = false;
}

void fetch_clear(Fetch *fetch)
{
    end_input(fetch);
    for (size_t h = 0; h < fetch->held_count; h++)
        close(fetch->held[h]);
    json_decref(fetch->task);
    *fetch = (Fetch){0};
}

bool fetch_is_done(const Fetch *fetch)
{
    return fetch->input == INPUTS;
}

/* Returns false if the input has yet to be fetched. */
static bool hold_input(Fetch *fetch)
{
    const char *name = json_text(fetch->task, ROLES[fetch->input]);
    if (!is_dataset(fetch))
        return !name ||
               json_object_get(json_object_get(fetch->task, "fetched"), ROLES[fetch->input]);
    if (!name || !fetch->options->cache_bytes)
        return true;
    int file = cache_hold(fetch->options, name);
    if (file >= 0)
        fetch->held[fetch->held_count++] = file;
    return file >= 0;
}

static bool begin_input(Fetch *fetch, Fault *fault)
{
    fetch->file = is_dataset(fetch) ? cache_create(fetch->options, fault) : fetch->model_file;
    fetch->begun = fetch->file >= 0;
    fetch->total = 1; /* until the first chunk tells */
    fetch->received = 0;
    fetch->retry_at = 0;
    return fetch->begun;
}

bool fetch_request(Fetch *fetch, void *socket, Fault *fault)
{
    while (fetch->task && !fetch->begun && !fetch_is_done(fetch)) {
        if (hold_input(fetch))
            fetch->input++;
        else if (!begin_input(fetch, fault))
            return false;
    }
    if (!fetch->begun)
        return true;

    int64_t now = g_get_monotonic_time();
    if (now >= fetch->retry_at) {
        fetch->requested = fetch->received;
        fetch->retry_at = now + RETRY_TIMEOUT;
    }
    while (fetch->requested < MIN(fetch->total, fetch->received + WIRE_WINDOW_BYTES)) {
        json_auto_t *request = json_pack(
            "{s:s, s:s, s:s, s:I}", "type", "fetch", "lease", json_text(fetch->task, "lease"),
            "role", ROLES[fetch->input], "offset", (json_int_t)fetch->requested);
        if (!link_send(socket, request, NULL))
            break;
        fetch->requested += WIRE_CHUNK_BYTES;
    }
    return true;
}

static void note_place(Fetch *fetch)
{
    json_object_set_new(json_object_get(fetch->task, "fetched"), ROLES[fetch->input],
                        json_pack("{s:I, s:I}", "start", (json_int_t)fetch->start, "size",
                                  (json_int_t)fetch->total));
    fetch->start += fetch->total;
}

bool fetch_accept(Fetch *fetch, const WireMessage *data, Fault *fault)
{
    const char *role;
    json_int_t offset, total;
    if (!wire_unpack(data->header, fault, "{s:s, s:I, s:I}", "role", &role, "offset", &offset,
                     "total", &total))
        return false;
    if (!fetch->begun || !g_str_equal(role, ROLES[fetch->input]) ||
        (uint64_t)offset != fetch->received)
        return true; /* asked for twice, or after a gap */

    fetch->total = (uint64_t)total;
    if (offset == 0 && is_dataset(fetch) &&
        !cache_make_room(fetch->options, fetch->file, fetch->total, fault))
        return false;
    if (!write_at(fetch->file, data->payload, data->payload_size, fetch->start + fetch->received))
        return fault_errno(fault, "the worker cannot keep the task's %s input", role);
    fetch->received += data->payload_size;
    fetch->retry_at = g_get_monotonic_time() + RETRY_TIMEOUT;
    if (fetch->received < fetch->total)
        return true;

    if (!is_dataset(fetch))
        note_place(fetch);
    else if (!cache_add(fetch->options, fetch->file, json_text(fetch->task, role), fault))
        return false;
    bool held = hold_input(fetch); /* by name: another worker's copy may have come first */
    end_input(fetch);
    fetch->input += held;
    return true;
}
