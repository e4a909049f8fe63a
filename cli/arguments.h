/* The client's command lines. */
#pragma once

#include <glib.h>

/* Text options are taken as file names, which GLib leaves as they are in any locale. */
#define TEXT_OPTION(name, letter, variable, value, help)                                           \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, value                              \
    }
#define FLAG_OPTION(name, variable, help)                                                          \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL                                        \
    }
#define JSON_OPTION(variable) FLAG_OPTION("json", variable, "Print the server's answer as JSON")

typedef struct {
    const char *operands; /* as --help shows them */
    int fewest;
    int most;
    const char *summary;
    const GOptionEntry *options;
    GOptionGroup *group;       /* more options, or NULL; consumed */
    GOptionGroup *table_group; /* likewise */
} Syntax;

/* `value` is the placeholder that --help shows, or NULL for a flag. */
GOptionEntry callback_option(const char *name, char letter, const char *value, const char *help,
                             GOptionArgFunc callback);

/* Returns the operands, which end in NULL. Exits after --help or a mistake. */
char **arguments_parse(int argc, char **argv, Syntax syntax);

/* Says what is wrong with the command line, and exits. */
G_GNUC_PRINTF(1, 2) _Noreturn void misused(const char *format, ...);
