#include "worker/resources.h"

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* These handlers run in the thread that gave up, whose errno still holds the cause. */
static void on_abort(int number)
{
    if (errno == ENOMEM)
        _exit(EXIT_NO_MEMORY);
    raise(number);
}

static void on_early_exit(int status, G_GNUC_UNUSED void *unused)
{
    if (status != EXIT_SUCCESS && errno == ENOMEM)
        _exit(EXIT_NO_MEMORY);
}

/* The log's own calls would overwrite errno. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          void *unused)
{
    if (errno == ENOMEM)
        _exit(EXIT_NO_MEMORY);
    g_log_default_handler(domain, level, message, unused);
}

void exit_when_memory_ends(void)
{
    const struct sigaction once = {.sa_handler = on_abort, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &once, NULL);
    sigaction(SIGTRAP, &once, NULL);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    on_exit(on_early_exit, NULL);
    json_set_alloc_funcs(g_malloc, g_free);
}

static void *pass_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* It tries for twice as many. OpenMP starts new threads before its old ones have gone, and drivers,
 * launchers and the agent live under the same limit. */
unsigned usable_threads(unsigned wanted)
{
    unsigned tries = 2 * (wanted - 1), started = 0;
    g_autofree pthread_t *threads = g_new(pthread_t, tries);
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    while (started < tries && pthread_create(&threads[started], NULL, pass_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (unsigned t = 0; t < started; t++)
        pthread_join(threads[t], NULL);
    return 1 + started / 2;
}

uint64_t own_memory(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    char *rest = strchr(text, ' '); /* after the virtual size */
    uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, NULL, 10);
    return (resident - MIN(shared, resident)) * (uint64_t)sysconf(_SC_PAGESIZE);
}
