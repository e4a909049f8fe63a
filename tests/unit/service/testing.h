#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "server/queue/scheduler.h"

#define SECOND G_TIME_SPAN_SECOND
#define TIMEOUT (10 * SECOND)

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* An idle worker whose id starts with its back end: "cpu-1", "cuda-2". One with "sim" in its id
 * is simulated. */
static inline Worker worker_named(const char *id)
{
    Worker worker = {
        .id = (char *)id,
        .idle = true,
        .device.info = {.memory_bytes = 1 << 30, .float64 = true, .simulated = strstr(id, "sim")},
    };
    g_strlcpy(worker.device.backend, id, strcspn(id, "-") + 1);
    worker.device.info.abilities = BACKENDS[backend_of(worker.device.backend)].abilities;
    worker.rates = usual_rates(1);
    return worker;
}

static inline Fault fault_of(FaultKind kind)
{
    Fault fault;
    fault_relay(&fault, kind, "test", "it went wrong");
    return fault;
}
