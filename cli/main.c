/* The svmpool command. Run as svm-train or svm-predict, it is that subcommand. */
#include <locale.h>

#include "accel/host.h"
#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/commands.h"

static const struct {
    const char *name;
    Command *run;
    const char *summary;
} COMMANDS[] = {
    {"train", command_train, "Train a model on a file, and wait for it"},
    {"predict", command_predict, "Predict for the rows of a file"},
    {"words", command_words, "List each class's strongest words"},
    {"profile", command_profile, "Describe the columns of a file"},
    {"kmeans", command_kmeans, "Cluster the rows of a file"},
    {"graph", command_graph, "Measure the network in an edge list"},
    {"wait", command_wait, "Wait for a job"},
    {"cancel", command_cancel, "Cancel jobs"},
    {"jobs", command_browse, "List, show or delete jobs"},
    {"models", command_browse, "List, show or delete models"},
    {"aliases", command_browse, "List, show or delete aliases"},
    {"datasets", command_browse, "List, show or delete datasets"},
    {"workers", command_browse, "List, show or stop workers"},
    {"alias", command_alias, "Point an alias at a model"},
    {"rollback", command_rollback, "Return an alias to its previous model"},
    {"upload", command_upload, "Store a dataset"},
    {"import", command_import, "Store a model from a file"},
    {"export", command_export, "Write a model as a LIBSVM, svmpool or ONNX file"},
    {"svm-train", command_svm_train, "LIBSVM's svm-train: needs no server"},
    {"svm-predict", command_svm_predict, "LIBSVM's svm-predict: needs no server"},
};

static Command *find_command(const char *name)
{
    for (size_t c = 0; c < G_N_ELEMENTS(COMMANDS); c++)
        if (g_str_equal(name, COMMANDS[c].name))
            return COMMANDS[c].run;
    return NULL;
}

static bool is_drop_in(const char *name)
{
    return g_str_has_prefix(name, "svm-") && find_command(name);
}

static void print_help(FILE *out)
{
    fputs("Usage: svmpool COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Trains support vector machines on a pool of accelerators.\n\nCommands:\n",
          out);
    for (size_t c = 0; c < G_N_ELEMENTS(COMMANDS); c++)
        fprintf(out, "  %-13s%s\n", COMMANDS[c].name, COMMANDS[c].summary);
    fputs("\nEnvironment:\n"
          "  SVMPOOL_URL      The server (default " DEFAULT_URL ")\n"
          "  SVMPOOL_TOKEN    Its token\n"
          "  SVMPOOL_TIMEOUT  Seconds that it may be silent (default 60)\n\n"
          "See svmpool COMMAND --help, or man svmpool.\n",
          out);
}

static Status dispatch(int argc, char **argv)
{
    g_autofree char *invoked = g_path_get_basename(argv[0]);
    bool renamed = is_drop_in(invoked);
    if (renamed || (argc > 1 && is_drop_in(argv[1])))
        host_limit_spinning(argv);
    if (renamed) {
        g_set_prgname(invoked);
        return find_command(invoked)(argc, argv);
    }
    g_set_prgname("svmpool");
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("svmpool " SVMPOOL_VERSION);
        return STATUS_OK;
    }
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1])) {
        print_help(stdout);
        return STATUS_OK;
    }
    Command *command = find_command(argv[1]);
    if (!command)
        misused("\"%s\" is not a command", argv[1]);
    g_autofree char *name = g_strconcat("svmpool ", argv[1], NULL);
    g_set_prgname(name);
    return command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* for --help; numbers keep their decimal point */
    Status status = dispatch(argc, argv);
    Fault fault;
    if (status == STATUS_OK && !output_close(stdout, NULL, &fault))
        return note_fault(&fault);
    return status;
}
