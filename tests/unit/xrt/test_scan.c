/* Finding cards, in a folder that stands for a host's sys/ and dev/. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>

#include "accel/xrt/scan.h"

static char *root;

static void put(const char *folder, const char *name, const char *text)
{
    g_autofree char *place = g_build_filename(root, folder, NULL);
    g_autofree char *path = g_build_filename(place, name, NULL);
    assert_int_equal(g_mkdir_with_parents(place, 0700), 0);
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void bind_card(const char *address, const char *ready, const char *node)
{
    g_autofree char *card = g_build_filename("sys/bus/pci/drivers/xocl", address, NULL);
    g_autofree char *nodes = g_build_filename(card, "drm", NULL);
    put(card, "ready", ready);
    put(nodes, node, "");
}

static void only_ready_cards_with_a_node_are_found(G_GNUC_UNUSED void **state)
{
    CardAddress found[4];
    assert_int_equal(scan_cards(root, found, 4), 0);

    bind_card("0000:d8:00.1", "0x1\n", "renderD131");
    bind_card("0000:3b:00.1", "0x1\n", "renderD128");
    bind_card("0000:5e:00.1", "0x0\n", "renderD129");
    bind_card("0000:af:00.1", "0x1\n", "renderD130"); /* another container's */
    put("dev/dri", "renderD128", "");
    put("dev/dri", "renderD129", "");
    put("dev/dri", "renderD131", "");
    assert_int_equal(scan_cards(root, found, 4), 2);
    assert_string_equal(found[0].text, "0000:3b:00.1");
    assert_string_equal(found[1].text, "0000:d8:00.1");
    assert_int_equal(scan_cards(root, found, 1), 1);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

int main(void)
{
    root = g_dir_make_tmp("svmpool-scan-XXXXXX", NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_ready_cards_with_a_node_are_found)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
