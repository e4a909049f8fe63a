#include "accel/host.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "accel/sizes.h"

/* Copies what follows `key` in the first line that has it. */
static bool find_line(const char *path, const char *key, char *rest, size_t size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char line[PATH_MAX];
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, key);
    fclose(file);
    if (found) {
        found += strlen(key);
        snprintf(rest, size, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found != NULL;
}

/* A control group's file holds a limit, or a quota and its period. "max" and -1 mean no limit. */
static double read_limit(const char *folder, const char *name)
{
    char path[2 * PATH_MAX], text[64], *end;
    snprintf(path, sizeof path, "/sys/fs/cgroup/%s/%s", folder, name);
    if (!find_line(path, "", text, sizeof text))
        return INFINITY;
    double limit = strtod(text, &end), period = strtod(end, NULL);
    if (limit <= 0)
        return INFINITY;
    return period > 0 ? limit / period : limit;
}

/* The tightest limit on this process's version 2 control group and those above it. */
static double unified_limit(const char *name)
{
    char group[PATH_MAX] = "";
    find_line("/proc/self/cgroup", "0::", group, sizeof group);
    double limit = read_limit(group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        limit = fmin(limit, read_limit(group, name));
    }
    return limit;
}

unsigned host_threads(void)
{
    double version_1 = read_limit("cpu", "cpu.cfs_quota_us");
    if (isfinite(version_1))
        version_1 /= read_limit("cpu", "cpu.cfs_period_us");
    double quota = fmin(version_1, unified_limit("cpu.max"));
    return (unsigned)fmax(1, fmin(omp_get_max_threads(), round(quota)));
}

static double own_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? (double)limit.rlim_cur : INFINITY;
}

uint64_t host_memory(void)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double limit = fmin(read_limit("memory", "memory.limit_in_bytes"), unified_limit("memory.max"));
    return (uint64_t)fmin(fmin(installed, limit),
                          fmin(own_limit(RLIMIT_AS), own_limit(RLIMIT_DATA)));
}

unsigned host_task_limit(void)
{
    double limit = fmin(read_limit("pids", "pids.max"), unified_limit("pids.max"));
    return (unsigned)fmin(limit, UINT_MAX);
}

static char processor_name[64] = "CPU";

static void read_processor_name(void)
{
    find_line("/proc/cpuinfo", "model name\t: ", processor_name, sizeof processor_name);
}

/* Reading it takes longer than a small fit. */
void host_processor_name(char *name, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_processor_name);
    snprintf(name, size, "%s", processor_name);
}

/* Touching fresh memory a small page at a time can cost more than the arithmetic done on it. */
void *host_allocate(size_t count, size_t item_size)
{
    size_t size;
    void *bytes;
    if (__builtin_mul_overflow(count, item_size, &size) ||
        posix_memalign(&bytes, size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, size) != 0)
        return NULL;
    if (size >= HUGE_PAGE)
        madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

void host_limit_spinning(char **argv)
{
    if (getenv("GOMP_SPINCOUNT") || getenv("OMP_WAIT_POLICY"))
        return;
    char program[PATH_MAX] = "", spins[16];
    snprintf(spins, sizeof spins, "%d", HOST_SPINS);
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0 &&
        setenv("GOMP_SPINCOUNT", spins, false) == 0)
        execv(program, argv);
}
