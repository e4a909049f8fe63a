#include "cli/arguments.h"

#include "cli/output.h"

void misused(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    note("%s; see %s --help", text, g_get_prgname());
    exit(STATUS_USAGE);
}

GOptionEntry callback_option(const char *name, char letter, const char *value, const char *help,
                             GOptionArgFunc callback)
{
    int flags = value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
    return (GOptionEntry){name, letter, flags, G_OPTION_ARG_CALLBACK, callback, help, value};
}

char **arguments_parse(int argc, char **argv, Syntax syntax)
{
    g_autoptr(GOptionContext) context = g_option_context_new(syntax.operands);
    g_option_context_set_summary(context, syntax.summary);
    if (syntax.group)
        g_option_context_set_main_group(context, syntax.group);
    if (syntax.table_group)
        g_option_context_add_group(context, syntax.table_group);
    g_option_context_add_main_entries(context, syntax.options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        misused("%s", error->message);

    int first = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;
    if (argc - first < syntax.fewest || argc - first > syntax.most)
        misused("expected %s", syntax.operands);
    argv[argc] = NULL;
    return argv + first;
}
