#include "core/program/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t parent;
    int *ours;
    const int *theirs;
    size_t count;
} ChildSetup;

/* They first move out of the way, since one may have the number that another is to get. */
static bool pass_descriptors(const ChildSetup *setup)
{
    int highest = 0;
    for (size_t d = 0; d < setup->count; d++)
        highest = MAX(highest, setup->theirs[d]);
    for (size_t d = 0; d < setup->count; d++)
        setup->ours[d] = fcntl(setup->ours[d], F_DUPFD_CLOEXEC, highest + 1);
    for (size_t d = 0; d < setup->count; d++)
        if (dup2(setup->ours[d], setup->theirs[d]) < 0)
            return false;
    return true;
}

/* Runs between fork and exec. */
static void set_up_child(void *pointer)
{
    const ChildSetup *setup = pointer;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != setup->parent || !pass_descriptors(setup))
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
    g_autofree int *movable = g_memdup2(ours, count * sizeof *ours);
    if (!g_spawn_async(NULL, command, environment, G_SPAWN_DO_NOT_REAP_CHILD, set_up_child,
                       &(ChildSetup){getpid(), movable, theirs, count}, &pid, &error))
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
