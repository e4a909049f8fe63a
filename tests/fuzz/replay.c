/* Runs a harness on each file of a folder, without libFuzzer. */
#include "tests/fuzz/harness.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_assert_true(argc == 2);
    g_autoptr(GDir) corpus = g_dir_open(argv[1], 0, NULL);
    g_assert_nonnull(corpus);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(corpus)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *text = NULL;
        size_t size;
        g_printerr("%s\n", name);
        g_assert_true(g_file_get_contents(path, &text, &size, NULL));
        g_autofree uint8_t *unterminated = g_memdup2(text, size);
        LLVMFuzzerTestOneInput(unterminated, size);
    }
    return count == 0;
}
