/* Keeps the server's own workers running. It lives on the main thread's GLib loop. */
#pragma once

#include "server/queue/queue.h"

typedef struct Supervisor Supervisor;

/* The devices that --workers names, for g_strfreev(). */
char **supervisor_devices(const char *choice, Fault *fault);

/* Starts a worker for each device, and passes `options` on to them all. */
Supervisor *supervisor_new(Queue *queue, char **devices, char **options);
/* Stops them. Their tasks go back to the queue. */
void supervisor_free(Supervisor *supervisor);
