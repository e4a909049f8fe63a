#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "server/backup/archive.h"

static const char USAGE[] =
    "usage: svmpool-backup create DATA_DIR BACKUP    while the server runs, or not\n"
    "       svmpool-backup verify BACKUP\n"
    "       svmpool-backup restore BACKUP DATA_DIR   into a new or empty folder\n";

int main(int argc, char **argv)
{
    umask(0077);
    const char *command = argc > 1 ? argv[1] : "";
    Fault fault;
    bool done;
    if (g_str_equal(command, "create") && argc == 4) {
        done = backup_create(argv[2], argv[3], &fault);
    } else if (g_str_equal(command, "verify") && argc == 3) {
        done = backup_verify(argv[2], &fault);
    } else if (g_str_equal(command, "restore") && argc == 4) {
        done = backup_restore(argv[2], argv[3], &fault);
    } else {
        bool asked = g_str_equal(command, "--help") || g_str_equal(command, "-h");
        fputs(USAGE, asked ? stdout : stderr);
        return asked ? EXIT_SUCCESS : 2;
    }
    if (!done)
        fprintf(stderr, "svmpool-backup: %s\n", fault.message);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
