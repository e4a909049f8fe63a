/* Compression, limits, and uploads that arrive in pieces. */
#include "tests/unit/data/checks.h"

#include <bzlib.h>
#include <lzma.h>
#include <string.h>
#include <zlib.h>

/* Each returns the compressed size. */
typedef size_t Compressor(char *in, size_t size, char *out, size_t room);

static size_t gzip(char *in, size_t size, char *out, size_t room)
{
    z_stream stream = {.avail_in = size, .avail_out = room};
    stream.next_in = (Bytef *)in;
    stream.next_out = (Bytef *)out;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

static size_t xz(char *in, size_t size, char *out, size_t room)
{
    size_t used = 0;
    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (uint8_t *)in, size,
                                             (uint8_t *)out, &used, room),
                     LZMA_OK);
    return used;
}

static size_t bzip2(char *in, size_t size, char *out, size_t room)
{
    unsigned used = room;
    assert_int_equal(BZ2_bzBuffToBuffCompress(out, &used, in, size, 1, 0, 0), BZ_OK);
    return used;
}

static Compressor *const COMPRESSORS[] = {gzip, xz, bzip2};

static void append_compressed(GString *packed, Compressor *compressor, char *text, size_t size)
{
    size_t start = packed->len, room = size + 1024;
    g_string_set_size(packed, start + room);
    g_string_truncate(packed, start + compressor(text, size, packed->str + start, room));
}

static Dataset *read_in_pieces(const GString *upload, int longest)
{
    Fault fault;
    g_autoptr(GRand) random = g_rand_new_with_seed(longest);
    g_autoptr(DatasetReader) reader = dataset_reader_new(&(DatasetOptions){0}, &fault);
    for (size_t done = 0, size; done < upload->len; done += size) {
        size = g_rand_int_range(random, 0, longest + 1);
        size = MIN(size, upload->len - done);
        assert_true(dataset_reader_feed(reader, upload->str + done, size, &fault));
    }
    Dataset *dataset = dataset_reader_finish(reader, &fault);
    assert_non_null(dataset);
    return dataset;
}

TEST(compression_and_pieces_change_nothing)
{
    g_autoptr(GString) text = random_libsvm(1, 5000);
    g_autoptr(Dataset) whole = accepted(text->str);
    assert_int_equal(whole->x.rows, 5000);
    g_autoptr(Dataset) trickled = read_in_pieces(text, 3);
    assert_same_rows(whole, trickled);

    for (size_t c = 0; c < G_N_ELEMENTS(COMPRESSORS); c++) {
        size_t cut = text->len / 3;
        g_autoptr(GString) packed = g_string_new(NULL);
        append_compressed(packed, COMPRESSORS[c], text->str, cut);
        append_compressed(packed, COMPRESSORS[c], text->str + cut, text->len - cut);
        g_string_append_len(packed, "\0\0\0\0", 4);
        g_autoptr(Dataset) unpacked = read_in_pieces(packed, 9000);
        assert_same_rows(whole, unpacked);
    }
}

/* Moves every byte of a row in turn to the edge of the reader's first block. */
TEST(lines_are_counted_across_blocks)
{
    for (size_t padding = (64 << 10) - 16; padding <= 64 << 10; padding++) {
        g_autofree char *comment = g_strnfill(padding, '#');
        g_autofree char *text = g_strconcat(comment, "\r\n1 1:0.25\r\n\r1 1:x\n", NULL);
        assert_int_equal(refused(text, "bad_number", "1:x").line, 4);
    }
}

TEST(damaged_compression_is_refused)
{
    g_autoptr(GString) text = random_libsvm(2, 5);
    for (size_t c = 0; c < G_N_ELEMENTS(COMPRESSORS); c++) {
        g_autoptr(GString) packed = g_string_new(NULL);
        append_compressed(packed, COMPRESSORS[c], text->str, text->len);
        for (size_t size = 6; size < packed->len; size++)
            refused_as(packed->str, size, (DatasetOptions){0}, "bad_compression", "cut off");

        packed->str[packed->len - 6] ^= 1; /* in the trailer, which only checks the rest */
        refused_as(packed->str, packed->len, (DatasetOptions){0}, "bad_compression", "damaged");
        packed->str[packed->len - 6] ^= 1;
        g_string_append(packed, "1 1:1 2:2 3:3 4:4\n");
        refused_as(packed->str, packed->len, (DatasetOptions){0}, "bad_compression", "damaged");
    }
}

TEST(the_size_limit_holds_before_and_after_decompression)
{
    g_autoptr(GString) text = random_libsvm(3, 100);
    DatasetOptions exact = {.max_bytes = text->len}, under = {.max_bytes = text->len - 1};
    dataset_free(accepted_as(text->str, text->len, exact));
    Fault fault = refused_as(text->str, text->len, under, "dataset_too_large", "limit");
    assert_int_equal(fault.kind, FAULT_LIMIT);

    g_autoptr(GString) packed = g_string_new(NULL);
    append_compressed(packed, gzip, text->str, text->len);
    dataset_free(accepted_as(packed->str, packed->len, exact));
    refused_as(packed->str, packed->len, under, "dataset_too_large", "after decompression");
}

TEST(an_endless_line_is_refused)
{
    g_autofree char *text = g_strnfill((32 << 20) + 1, '1');
    assert_int_equal(refused(text, "row_too_long", "32 MiB").kind, FAULT_LIMIT);
}

static bool grant_a_megabyte(void *granted, uint64_t growth, Fault *fault)
{
    return (*(uint64_t *)granted += growth) <= 1 << 20 ||
           fault_relay(fault, FAULT_NO_MEMORY, "no_room", "there is no room");
}

TEST(long_rows_and_many_texts_ask_for_memory)
{
    static const struct {
        const char *start, *before, *after, *end;
        int count;
    } CASES[] = {
        {"1", " ", ":1", "\n", 60000},
        {"[[1", ",", "", "]]", 60000},
        {"a", ",a long name that goes on for a while ", "", "\n", 12000},
        {"a,b,c,d,e,f\n", "k", ",k,k,k,k,k\n", "", 1000},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(CASES); c++) {
        g_autoptr(GString) text = g_string_new(CASES[c].start);
        for (int n = 1; n <= CASES[c].count; n++)
            g_string_append_printf(text, "%s%0*d%s", CASES[c].before, *CASES[c].end ? 1 : 250, n,
                                   CASES[c].after);
        g_string_append(text, CASES[c].end);
        uint64_t granted = 0;
        refused_as(text->str, text->len, (DatasetOptions){.memory = {grant_a_megabyte, &granted}},
                   "no_room", "room");
    }
    uint64_t granted = 0;
    g_autoptr(GString) usual = random_libsvm(1, 20000);
    g_autoptr(Dataset) dataset = accepted_as(
        usual->str, usual->len, (DatasetOptions){.memory = {grant_a_megabyte, &granted}});
    assert_true(granted < 10000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compression_and_pieces_change_nothing),
        cmocka_unit_test(lines_are_counted_across_blocks),
        cmocka_unit_test(damaged_compression_is_refused),
        cmocka_unit_test(the_size_limit_holds_before_and_after_decompression),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(long_rows_and_many_texts_ask_for_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
