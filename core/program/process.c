#include "core/program/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs between fork and exec. */
static void bind_to_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(EXIT_FAILURE);
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

char **process_environment(void)
{
    char **environment = g_environ_unsetenv(g_get_environ(), "SVMPOOL_TOKEN");
    return g_environ_unsetenv(environment, "SVMPOOL_METRICS_TOKEN");
}

GPid process_spawn(char **command, const int *ours, const int *theirs, size_t count, Fault *fault)
{
    GPid pid = 0;
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = process_environment();
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)command, (const char *const *)environment,
            G_SPAWN_DO_NOT_REAP_CHILD, bind_to_parent, GINT_TO_POINTER(getpid()), -1, -1, -1, ours,
            theirs, count, &pid, NULL, NULL, NULL, &error))
        fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message);
    return pid;
}

int process_reap(GPid pid, int timeout_ms)
{
    int status = 0;
    for (int waited = 0; waited < timeout_ms; waited++) {
        if (waitpid(pid, &status, WNOHANG) != 0)
            return status;
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status;
}

char *process_end_text(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return g_strdup_printf("was ended by signal %d (%s)", WTERMSIG(wait_status),
                               g_strsignal(WTERMSIG(wait_status)));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}
