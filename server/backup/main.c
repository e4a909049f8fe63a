#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "server/backup/archive.h"

#define EXIT_DAMAGE 3

static const char USAGE[] =
    "usage: svmpool-backup create DATA_DIR BACKUP    while the server runs, or not\n"
    "       svmpool-backup verify BACKUP\n"
    "       svmpool-backup restore BACKUP DATA_DIR   into a new or empty folder\n";

int main(int argc, char **argv)
{
    umask(0077);
    const char *command = argc > 1 ? argv[1] : "";
    Fault fault;
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    bool done;
    if (g_str_equal(command, "create") && argc == 4) {
        done = backup_create(argv[2], argv[3], damage, &fault);
    } else if (g_str_equal(command, "verify") && argc == 3) {
        done = backup_verify(argv[2], damage, &fault);
    } else if (g_str_equal(command, "restore") && argc == 4) {
        done = backup_restore(argv[2], argv[3], damage, &fault);
    } else {
        bool asked = g_str_equal(command, "--help") || g_str_equal(command, "-h");
        fputs(USAGE, asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : 2;
    }
    if (!done) {
        fprintf(stderr, "svmpool-backup: %s\n", fault.message);
        return EXIT_FAILURE;
    }
    if (damage->len == 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "svmpool-backup: %s has finished, and all is sound except:\n", command);
    for (unsigned d = 0; d < damage->len; d++)
        fprintf(stderr, "  %s\n", (const char *)damage->pdata[d]);
    return EXIT_DAMAGE;
}
