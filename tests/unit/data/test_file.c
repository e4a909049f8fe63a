/* Datasets on disk. */
#include "tests/unit/data/checks.h"

#include <isa-l/crc64.h>
#include <lzma.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/random.h"
#include "core/data/checksum.h"
#include "core/data/statistics.h"
#include "core/data/table.h"

#define SPILLING_ROWS 40000 /* enough for values and columns to outgrow their buffers */

static char *directory, *path;

static int make_directory(void **state G_GNUC_UNUSED)
{
    directory = g_dir_make_tmp("svmpool-XXXXXX", NULL);
    path = g_build_filename(directory, "dataset", NULL);
    return 0;
}

/* Fails the test if it left any file but the published one. */
static int remove_directory(void **state G_GNUC_UNUSED)
{
    unlink(path);
    int status = rmdir(directory);
    g_free(directory);
    g_free(path);
    return status;
}

static size_t entries_in(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(listing))
        count++;
    return count;
}

static void publish(const char *text)
{
    Fault fault;
    g_autoptr(Dataset) dataset =
        accepted_as(text, strlen(text), (DatasetOptions){.directory = directory});
    assert_true(dataset_publish(dataset, path, &fault));
}

TEST(a_published_file_equals_the_dataset_in_memory)
{
    g_autoptr(GString) large = random_libsvm(4, SPILLING_ROWS);
    const char *texts[] = {large->str, "1\n", "id,a,b\nk,1,x\nl,,y\n", "1:1\n",
                           "{\"x\": [[1], [2]], \"y\": [0.5, 3], \"weight\": [2, 0]}"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
        publish(texts[t]);
        Fault fault;
        g_autoptr(Dataset) stored = dataset_open(path, &fault);
        assert_non_null(stored);
        for (unsigned threads = 1; threads <= 3; threads++)
            assert_true(dataset_verify_on_threads(stored, threads, &fault));
        g_autoptr(Dataset) held = accepted(texts[t]);
        assert_same_rows(held, stored);

        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, texts[t], -1);
        assert_string_equal(stored->sha256, hash);
        assert_int_equal(stored->upload_bytes, strlen(texts[t]));
    }
}

/* It is large enough to be synced while it is read, and to be measured on two threads. */
TEST(a_large_array_has_the_statistics_that_it_has_in_memory)
{
    const size_t header = 128, rows = 14000, columns = 301, size = header + rows * columns * 4;
    g_autofree char *npy = g_malloc(size);
    snprintf(npy, size, "\x93NUMPY\1%c%c%c%-117s\n", 0, (int)header - 10, 0,
             "{'descr': '<f4', 'fortran_order': False, 'shape': (14000, 301)}");
    Random random = {0};
    for (size_t i = 0; i < rows * columns; i++)
        ((float *)(npy + header))[i] = (float)random_below(&random, 9 + i % columns);

    Fault fault;
    g_autoptr(Dataset) held = accepted_as(npy, size, (DatasetOptions){0});
    g_autoptr(Dataset) written =
        accepted_as(npy, size, (DatasetOptions){directory, .will_publish = true});
    assert_true(dataset_publish(written, path, &fault));
    assert_memory_equal(written->x.value32, npy + header, size - header);
    assert_memory_equal(dataset_statistics(written, &fault), dataset_statistics(held, &fault),
                        sizeof(Statistics) + columns * sizeof(ColumnRange));
}

TEST(a_stored_table_can_be_read_again)
{
    g_autoptr(GString) text = g_string_new("size,colour,id\n");
    for (int r = 0; r < 3 * SPILLING_ROWS; r++)
        g_string_append_printf(text, "%d.5,%s,row%d\n", r % 97, r % 3 ? "red" : "blue", r);
    publish(text->str);
    Fault fault;
    g_autoptr(Dataset) stored = dataset_open(path, &fault);
    json_auto_t *label = json_pack("{ss}", "label", "colour");
    DatasetOptions options = {.directory = directory, .table = label};

    g_autoptr(Dataset) again = dataset_reread(stored, &options, &fault);
    g_autoptr(Dataset) direct = accepted_as(text->str, text->len, options);
    assert_same_rows(again, direct);
    assert_true(dataset_verify(again, &fault));
    g_autofree char *key = dataset_key(again), *same = dataset_key(direct),
                    *other = dataset_key(stored);
    assert_string_equal(key, same);
    assert_string_not_equal(key, other);
}

TEST(a_broken_abandoned_or_unpublished_upload_leaves_nothing)
{
    size_t descriptors = entries_in("/proc/self/fd");
    DatasetOptions options = {.directory = directory};
    g_autoptr(GString) text = random_libsvm(5, SPILLING_ROWS);
    dataset_free(accepted_as(text->str, text->len, options));

    Fault fault;
    DatasetReader *reader = dataset_reader_new(&options, &fault);
    assert_true(dataset_reader_feed(reader, text->str, text->len, &fault));
    assert_int_equal(entries_in(directory), 0);
    dataset_reader_free(reader);

    g_string_append(text, "ash 1:");
    refused_as(text->str, text->len, options, "bad_pair", "1:");
    assert_int_equal(entries_in(directory), 0);
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
}

/* Stops the file at each of its stages: the values, the copied columns, the last sections. */
TEST(a_failed_write_is_reported)
{
    g_autoptr(GString) text = random_libsvm(6, SPILLING_ROWS);
    g_autoptr(Dataset) whole = accepted(text->str);
    size_t size = dataset_bytes(whole);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    const size_t limits[] = {size / 8, size * 2 / 3, size - 1};
    for (size_t l = 0; l < G_N_ELEMENTS(limits); l++) {
        Fault fault;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[l], usual.rlim_max});
        g_autoptr(Dataset) dataset =
            dataset_read(text->str, text->len, &(DatasetOptions){.directory = directory}, &fault);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_null(dataset);
        assert_non_null(strstr(fault.message, "cannot write"));
    }
}

/* Returns the fault's code, or "" if the bytes are taken for the original. */
static const char *error_on_opening(const char *bytes, size_t size, const Dataset *original,
                                    Fault *fault)
{
    assert_true(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Dataset) dataset = dataset_open(path, fault);
    bool sound = dataset && dataset_verify(dataset, fault);
    uint64_t difference = 0;
    for (size_t share = 0; dataset && share < 3; share++)
        difference ^= dataset_difference(dataset, share, 3);
    assert_int_equal(sound, dataset && !difference);
    if (sound)
        assert_same_rows(original, dataset);
    unlink(path);
    return sound ? "" : fault->code;
}

TEST(damage_anywhere_is_noticed)
{
    const char *text = "{\"x\": [[1, 2], [0, 4]], \"y\": [\"a\", \"b\"], \"weight\": [1, 2]}";
    g_autoptr(Dataset) original = accepted(text);
    publish(text);
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    unlink(path);

    Fault fault;
    assert_string_equal(error_on_opening(bytes, size, original, &fault), "");
    assert_string_equal(error_on_opening(bytes, size + 1, original, &fault), "dataset_corrupt");
    for (size_t b = 0; b < size; b++) {
        assert_string_equal(error_on_opening(bytes, b, original, &fault), "dataset_corrupt");
        bytes[b] ^= 2;
        const char *code = error_on_opening(bytes, size, original, &fault);
        if (*code) /* padding may change */
            assert_string_equal(code, "dataset_corrupt");
        bytes[b] ^= 2;
    }
    assert_null(dataset_open(path, &fault));
    assert_int_equal(fault.kind, FAULT_NOT_FOUND);
}

/* Earlier releases wrote their files' checksums with liblzma. */
static void the_checksums_of_two_pieces_add_up_to_liblzmas(void **state G_GNUC_UNUSED)
{
    uint8_t bytes[5000];
    Random random = {1};
    for (size_t b = 0; b < sizeof bytes; b++)
        bytes[b] = (uint8_t)random_bits(&random);
    for (size_t cut = 0; cut <= sizeof bytes; cut += 125) {
        size_t rest = sizeof bytes - cut;
        assert_int_equal(crc64_followed_by(crc64_ecma_refl(0, bytes, cut), rest) ^
                             crc64_ecma_refl(0, bytes + cut, rest),
                         lzma_crc64(bytes, sizeof bytes, 0));
    }
}

#define IN_DIRECTORY(test) cmocka_unit_test_setup_teardown(test, make_directory, remove_directory)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(a_published_file_equals_the_dataset_in_memory),
        IN_DIRECTORY(a_large_array_has_the_statistics_that_it_has_in_memory),
        IN_DIRECTORY(a_stored_table_can_be_read_again),
        IN_DIRECTORY(a_broken_abandoned_or_unpublished_upload_leaves_nothing),
        IN_DIRECTORY(a_failed_write_is_reported),
        IN_DIRECTORY(damage_anywhere_is_noticed),
        cmocka_unit_test(the_checksums_of_two_pieces_add_up_to_liblzmas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
