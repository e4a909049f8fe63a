#include "core/data/formats/sniff.h"

#include "core/data/numpy/npy.h"
#include "core/data/numpy/zip.h"
#include "core/data/token.h"

#define SAMPLE_LINES 50

DatasetFormat sniff_binary(const char *begin, const char *end)
{
    if (starts_with(begin, end, NPY_MAGIC))
        return DATASET_NPY;
    return zip_starts_with_member(begin, end, ".npy") ? DATASET_NPZ : DATASET_AUTO;
}

bool check_is_text(const char *begin, const char *end, Fault *fault)
{
    DatasetFormat binary = sniff_binary(begin, end);
    if (binary) {
        fault_set(fault, ERR_NOT_TEXT, "the data is NumPy's, and was sent as text");
        return fault_advise(fault, "Send it with format=%s.", dataset_format_name(binary));
    }
    static const struct {
        const char *magic;
        const char *what;
        const char *advice;
    } OTHERS[] = {
        {"\377\376", "UTF-16 text", "Name its encoding, as in charset=utf-16."},
        {"\376\377", "UTF-16 text", "Name its encoding, as in charset=utf-16."},
        {ZIP_MAGIC, "a ZIP archive or a spreadsheet",
         "Save the sheet as CSV, or unpack the archive."},
        {"\320\317\021\340", "an old Office file, such as a spreadsheet", "Save the sheet as CSV."},
        {"\050\265\057\375", "compressed with zstd",
         "Unpack it, or compress it with gzip, xz or bzip2."},
        {"PAR1\025", "a Parquet file", "Save it as CSV."},
    };
    for (size_t o = 0; o < G_N_ELEMENTS(OTHERS); o++)
        if (starts_with(begin, end, OTHERS[o].magic)) {
            fault_set(fault, ERR_NOT_TEXT, "the data is %s", OTHERS[o].what);
            return fault_advise(fault, "%s", OTHERS[o].advice);
        }
    if (!memchr(begin, '\0', end - begin))
        return true;
    fault_set(fault, ERR_NOT_TEXT,
              "the data is binary, or an archive of files: it holds a NUL byte");
    return fault_advise(
        fault, "Send one file of CSV, JSON or LIBSVM text, or NumPy's .npy or .npz, plain or "
               "compressed with "
               "gzip, xz or bzip2. If it is not UTF-8, name its charset, as in charset=utf-16.");
}

static bool starts_pair(const char *at, const char *end)
{
    const char *digits = at;
    while (at < end && is_digit(*at))
        at++;
    return (at > digits && at < end && *at == ':') || starts_with(digits, end, "qid:");
}

/* A time of day, as in "2024-01-31 12:30,5,a", is told from a pair by what follows it. */
static bool has_pairs(const char *at, const char *end)
{
    if (ends_row(at, end))
        return false;
    if (!starts_pair(at, end))
        at = skip_blanks(token_end(at, end), end);
    const char *pair_end = token_end(at, end), *comma = memchr(at, ',', pair_end - at);
    for (const char *in = comma ? comma + 1 : pair_end; in < pair_end; in++)
        if (!is_digit(*in))
            return false;
    return starts_pair(at, end) && !memchr(at, ';', pair_end - at);
}

static bool has_delimiter(const char *at, const char *end)
{
    for (; at < end && *at != '#'; at++)
        if (*at == ',' || *at == ';' || *at == '|' ||
            (*at == '\t' && !ends_row(skip_blanks(at, end), end)))
            return true;
    return false;
}

DatasetFormat sniff_format(const char *at, const char *end, bool free_text, DatasetFormat otherwise)
{
    for (int line = 0; line < (free_text ? 1 : SAMPLE_LINES); line++) {
        while (at < end && g_ascii_isspace(*at))
            at++;
        if (at == end)
            break;
        if (*at == '{' || (*at == '[' && (at + 1 == end || !g_ascii_isalpha(at[1]))))
            return DATASET_JSON;
        const char *begin = at;
        while (at < end && *at != '\n' && *at != '\r')
            at++;
        if (has_pairs(begin, at))
            return DATASET_LIBSVM;
        if (has_delimiter(begin, at))
            return DATASET_CSV;
    }
    return otherwise;
}
