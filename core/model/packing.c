#include "core/model/packing.h"

#include <math.h>

#include "core/base/memory.h"

typedef enum {
    CODING_TABLE,   /* a byte for each value, its place in a table; none if all are the same */
    CODING_DECIMAL, /* 32 bits: digits * 32 + places, for digits / 10^places */
    CODING_FLOAT32,
    CODING_FLOAT64,
    CODING_LONG_DECIMAL, /* CODING_DECIMAL in 40 bits */
    CODING_COUNT,
} Coding;

static const size_t CODE_BYTES[CODING_COUNT] = {
    [CODING_TABLE] = 1,   [CODING_DECIMAL] = 4,      [CODING_FLOAT32] = 4,
    [CODING_FLOAT64] = 8, [CODING_LONG_DECIMAL] = 5,
};

typedef struct {
    uint64_t entries; /* of dense rows, the zeros too */
    uint64_t index_bytes;
    uint16_t coding;
    uint8_t dense; /* such rows have no index */
    uint8_t first_column;
    uint32_t table_size;
} RowsHeader;

#define VARINT_BYTES 5
#define TABLE_LIMIT 256
#define TABLE_SLOT_BITS 12
#define PLACE_BITS 5
#define VALUES_FOR_THREADS (1 << 16)
#define RUN 512 /* values of a dense row that are coded together */

/* Those that a double holds exactly, so that dividing by one rounds as reading the text did. */
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
#define MAX_PLACES ((int)G_N_ELEMENTS(POWERS_OF_TEN) - 1)

bool fault_corrupt_model(Fault *fault, const char *part)
{
    return fault_set(fault, ERR_MODEL_CORRUPT, "the model is damaged: bad %s", part);
}

const double *take_finite(SectionReader *reader, size_t count)
{
    const double *numbers = section_take(reader, count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        if (!isfinite(numbers[i]))
            return NULL;
    return numbers;
}

static size_t row_of(const RowSelection *selection, size_t i)
{
    return selection->rows ? selection->rows[i] : i;
}

/* Zeros that are stored count too. */
static size_t length_of(const RowSelection *selection)
{
    if (!selection->rows)
        return matrix_length(selection->x);
    return matrix_entries_in(selection->x, selection->rows, selection->count);
}

static uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint8_t *put_varint(uint8_t *out, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        *out++ = number | 0x80;
    *out++ = number;
    return out;
}

static bool take_varint(const uint8_t **next, const uint8_t *end, uint64_t *number)
{
    *number = 0;
    for (unsigned i = 0; i < VARINT_BYTES && *next < end; i++) {
        uint8_t byte = *(*next)++;
        *number |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* For each row: its length, then how many columns are skipped before each entry. */
static size_t write_index(uint8_t *out, const RowSelection *selection)
{
    uint8_t *next = out;
    for (size_t i = 0; i < selection->count; i++) {
        size_t row = row_of(selection, i), length = row_nonzeros(selection->x, row), lowest = 0;
        next = put_varint(next, length);
        for (RowEntry entry = row_entries(selection->x, row); next_entry(&entry);) {
            next = put_varint(next, entry.column - lowest);
            lowest = (size_t)entry.column + 1;
        }
    }
    return next - out;
}

static bool read_index(const uint8_t *next, const RowsHeader *header, size_t rows, Matrix *matrix)
{
    const uint8_t *end = next + header->index_bytes;
    while (matrix->rows < rows) {
        uint64_t length, skipped, column = 0;
        if (!take_varint(&next, end, &length) || length > header->entries - matrix->entries)
            return false;
        for (; length; length--, column++) {
            if (!take_varint(&next, end, &skipped) || skipped >= matrix->columns - column)
                return false;
            column += skipped;
            matrix->column[matrix->entries++] = column;
        }
        matrix_end_row(matrix);
    }
    return next == end && matrix->entries == header->entries;
}

typedef struct {
    size_t size;
    double value[TABLE_LIMIT];
    uint16_t slot[1 << TABLE_SLOT_BITS]; /* a hash table of places, counted from 1 */
} ValueTable;

/* Each of these stores value number i, or says that its coding cannot hold that value. */
typedef bool Coder(ValueTable *table, void *out, size_t i, double value);

static bool code_in_table(ValueTable *table, void *out, size_t i, double value)
{
    size_t slot = bits_of(value) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_SLOT_BITS);
    while (table->slot[slot] && table->value[table->slot[slot] - 1] != value)
        slot = (slot + 1) % G_N_ELEMENTS(table->slot);
    if (!table->slot[slot]) {
        if (table->size == TABLE_LIMIT)
            return false;
        table->value[table->size++] = value;
        table->slot[slot] = table->size;
    }
    ((uint8_t *)out)[i] = table->slot[slot] - 1;
    return true;
}

SPECIALISED bool put_decimal(size_t size, void *out, size_t i, double value)
{
    int digit_bits = 8 * (int)size - PLACE_BITS - 1;
    int spare_bits = digit_bits + 1022 - (int)(bits_of(value) >> 52 & 0x7ff);
    if (spare_bits < 0)
        return false;
    int places = MIN(spare_bits * 1233 >> 12, MAX_PLACES); /* just under log10(2) a bit */
    int64_t digits = (int64_t)(value * POWERS_OF_TEN[places] + copysign(0.5, value));
    int64_t code = digits * (1 << PLACE_BITS) + places;
    memcpy((char *)out + i * size, &code, size);
    return (double)digits / POWERS_OF_TEN[places] == value;
}

/* Holds any number that was written with six significant digits, from 1e-17 up to 2^26. */
SPECIALISED bool code_decimal(G_GNUC_UNUSED ValueTable *table, void *out, size_t i, double value)
{
    return put_decimal(CODE_BYTES[CODING_DECIMAL], out, i, value);
}

/* The same with nine digits, as a float32 is written, from 1e-14 up to 2^34. */
SPECIALISED bool code_long_decimal(G_GNUC_UNUSED ValueTable *table, void *out, size_t i,
                                   double value)
{
    return put_decimal(CODE_BYTES[CODING_LONG_DECIMAL], out, i, value);
}

static bool code_float32(G_GNUC_UNUSED ValueTable *table, void *out, size_t i, double value)
{
    ((float *)out)[i] = (float)value;
    return (float)value == value;
}

static bool code_float64(G_GNUC_UNUSED ValueTable *table, void *out, size_t i, double value)
{
    ((double *)out)[i] = value;
    return true;
}

SPECIALISED bool code_dense_row(Coder *coder, ValueTable *table, void *out, size_t written,
                                const AccelMatrix *x, size_t row, size_t first)
{
    unsigned coded = true;
    for (size_t column = first; coded && column < x->columns; column += RUN) {
        double value[RUN];
        size_t count = MIN(RUN, x->columns - column);
        row_to_doubles(x, row, column, count, value);
        for (size_t c = 0; c < count; c++)
            // NOLINTNEXTLINE(clang-analyzer-core.*): all are written
            coded &= coder(table, out, written++, value[c] + 0.0); /* -0 becomes 0 */
    }
    return coded;
}

/* Some of a selection's rows, and where the values of all of them go. */
typedef struct {
    const RowSelection *selection;
    const RowsHeader *header;
    ValueTable *table;
    void *out;
    size_t first, end;
} Share;

/* Sparse rows are one share, since only a dense row's place in `out` is known ahead. */
SPECIALISED bool code_share(Coder *coder, Share share)
{
    const AccelMatrix *x = share.selection->x;
    size_t column = share.header->first_column, written = 0;
    for (size_t i = share.first; share.header->dense && i < share.end; i++)
        if (!code_dense_row(coder, share.table, share.out, i * (x->columns - column), x,
                            row_of(share.selection, i), column))
            return false;
    for (size_t i = 0; !share.header->dense && i < share.end; i++)
        for (RowEntry entry = row_entries(x, row_of(share.selection, i)); next_entry(&entry);)
            if (!coder(share.table, share.out, written++, entry.value))
                return false;
    return true;
}

static bool write_share(Coding coding, Share share)
{
    switch (coding) {
    case CODING_TABLE:
        return code_share(code_in_table, share);
    case CODING_FLOAT32:
        return code_share(code_float32, share);
    case CODING_DECIMAL:
        return code_share(code_decimal, share);
    case CODING_LONG_DECIMAL:
        return code_share(code_long_decimal, share);
    default:
        return code_share(code_float64, share);
    }
}

static unsigned threads_for(const RowSelection *selection)
{
    return length_of(selection) < VALUES_FOR_THREADS ? 1 : selection->threads;
}

static bool write_all(Coding coding, Share all)
{
    size_t shares = all.header->dense && coding != CODING_TABLE ? threads_for(all.selection) : 1;
    bool written = true;
#pragma omp parallel for num_threads(shares) reduction(&& : written)
    for (size_t s = 0; s < shares; s++) {
        Share share = all;
        share.first = all.end * s / shares;
        share.end = all.end * (s + 1) / shares;
        written = written && write_share(coding, share);
    }
    return written;
}

/* Tries the narrowest first. One that does not suit the data fails within a few values. */
static Coding write_values(Share all)
{
    static const Coding BY_WIDTH[] = {CODING_TABLE, CODING_FLOAT32, CODING_DECIMAL,
                                      CODING_LONG_DECIMAL, CODING_FLOAT64};
    const Coding *coding = BY_WIDTH;
    while (!write_all(*coding, all))
        coding++;
    return *coding;
}

static bool has_table_codes(const RowsHeader *header)
{
    return header->table_size > 1 || header->dense;
}

static size_t code_bytes(const RowsHeader *header)
{
    if (header->coding == CODING_TABLE)
        return has_table_codes(header) ? header->entries : 0;
    return header->entries * CODE_BYTES[header->coding];
}

SPECIALISED double take_decimal(size_t size, const void *codes, size_t i)
{
    /* In two parts, since a word that is put together in memory is slow to read. */
    const uint8_t *bytes = (const uint8_t *)codes + i * size;
    int32_t high;
    memcpy(&high, bytes + size - sizeof high, sizeof high);
    int64_t code = size == sizeof high ? high : (int64_t)high * 256 + *bytes;
    int places = code & ((1 << PLACE_BITS) - 1);
    return places <= MAX_PLACES ? (double)(code >> PLACE_BITS) / POWERS_OF_TEN[places] : NAN;
}

/* Not finite if the code is bad. */
static double decode(const RowsHeader *header, const void *codes, const double *table, size_t i)
{
    switch (header->coding) {
    case CODING_TABLE: {
        size_t place = has_table_codes(header) ? ((const uint8_t *)codes)[i] : 0;
        return place < header->table_size ? table[place] : NAN;
    }
    case CODING_DECIMAL:
        return take_decimal(CODE_BYTES[CODING_DECIMAL], codes, i);
    case CODING_LONG_DECIMAL:
        return take_decimal(CODE_BYTES[CODING_LONG_DECIMAL], codes, i);
    case CODING_FLOAT32:
        return ((const float *)codes)[i];
    default:
        return ((const double *)codes)[i];
    }
}

size_t packed_rows_bound(const RowSelection *selection)
{
    size_t entries = length_of(selection);
    return sizeof(RowsHeader) + section_padded((selection->count + entries) * VARINT_BYTES) +
           (entries + TABLE_LIMIT) * sizeof(double);
}

/* The rows' values decide whether they are packed dense, not the way in which they are held. */
static RowsHeader plan_rows(const RowSelection *selection)
{
    size_t nonzeros = 0, first = 1;
#pragma omp parallel for num_threads(threads_for(selection)) reduction(+ : nonzeros) reduction(& : first)
    for (size_t i = 0; i < selection->count; i++) {
        nonzeros += row_nonzeros(selection->x, row_of(selection, i));
        first &= row_value(selection->x, row_of(selection, i), 0) == 0;
    }
    size_t width = selection->x->columns - first;
    if (!is_mostly_filled(nonzeros, selection->count, width))
        return (RowsHeader){.entries = nonzeros};
    return (RowsHeader){.entries = selection->count * width, .dense = true, .first_column = first};
}

uint8_t *pack_rows(uint8_t *out, const RowSelection *selection)
{
    RowsHeader header = plan_rows(selection);
    ValueTable table = {0};
    uint8_t *next = out + sizeof header;
    header.index_bytes = header.dense ? 0 : write_index(next, selection);
    next = section_end(next, header.index_bytes);
    header.coding =
        write_values((Share){selection, &header, &table, next, .end = selection->count});
    header.table_size = header.coding == CODING_TABLE ? table.size : 0;
    next = section_end(next, code_bytes(&header));
    memcpy(out, &header, sizeof header);
    return section_put(next, table.value, header.table_size, sizeof(double));
}

/* The sections of packed rows. */
typedef struct {
    const RowsHeader *header;
    const uint8_t *index;
    const void *codes;
    const double *table;
} PackedRows;

/* Every entry takes a byte of the index or of the codes, so a small file cannot claim much memory.
 */
static bool take_rows(SectionReader *reader, PackedRows *packed)
{
    const RowsHeader *header = packed->header = section_take(reader, 1, sizeof *header);
    if (!header || header->entries > reader->left || header->coding >= CODING_COUNT)
        return false;
    packed->index = section_take(reader, header->index_bytes, 1);
    packed->codes = section_take(reader, code_bytes(header), 1);
    packed->table = take_finite(reader, header->table_size);
    return packed->index && packed->codes && packed->table &&
           (header->dense || header->entries <= header->index_bytes);
}

static bool is_read_in_place(const RowsHeader *header)
{
    return header->dense && (header->coding == CODING_FLOAT32 || header->coding == CODING_FLOAT64);
}

static bool decode_all(const PackedRows *packed, double *value, Fault *fault)
{
    for (size_t e = 0; e < packed->header->entries; e++) {
        value[e] = decode(packed->header, packed->codes, packed->table, e);
        if (!isfinite(value[e]))
            return fault_corrupt_model(fault, "values");
    }
    return true;
}

static bool unpack_dense(const PackedRows *packed, size_t rows, size_t columns, Matrix *matrix,
                         Fault *fault)
{
    const RowsHeader *header = packed->header;
    size_t first = header->first_column, width = rows ? header->entries / rows : 0;
    if (!width || rows * width != header->entries || first + width > columns)
        return fault_corrupt_model(fault, "vectors");
    if (!is_read_in_place(header)) {
        double *value = matrix_restart_dense(matrix, first, first + width, rows, fault);
        return value && decode_all(packed, value, fault);
    }
    AccelMatrix x = {rows, first + width, .first_column = first};
    if (header->coding == CODING_FLOAT32)
        x.value32 = packed->codes;
    else
        x.value = packed->codes;
    matrix_borrow(matrix, &x);
    return matrix_is_finite(&x) || fault_corrupt_model(fault, "values");
}

bool unpack_rows(SectionReader *reader, size_t rows, size_t columns, Matrix *matrix, Fault *fault)
{
    PackedRows packed;
    if (!take_rows(reader, &packed))
        return fault_corrupt_model(fault, "vectors");
    const RowsHeader *header = packed.header;
    if (header->dense)
        return unpack_dense(&packed, rows, columns, matrix, fault);
    if (rows > header->index_bytes)
        return fault_corrupt_model(fault, "vectors");
    return matrix_restart(matrix, columns, rows, header->entries, fault) &&
           (read_index(packed.index, header, rows, matrix) ||
            fault_corrupt_model(fault, "vectors")) &&
           decode_all(&packed, matrix->value, fault);
}

static size_t bitmap_words(size_t bits)
{
    return (bits + 63) / 64;
}

size_t packed_numbers_bound(size_t count)
{
    return (bitmap_words(count) + count) * sizeof(double);
}

/* A bit for each number, then those that are not zero. */
uint8_t *pack_numbers(uint8_t *out, const double *numbers, size_t count)
{
    uint64_t *bitmap = memset(out, 0, bitmap_words(count) * sizeof *bitmap);
    double *next = (double *)(bitmap + bitmap_words(count));
    for (size_t i = 0; i < count; i++) {
        uint64_t kept = numbers[i] != 0;
        bitmap[i / 64] |= kept << i % 64;
        *next = numbers[i];
        next += kept;
    }
    return (uint8_t *)next;
}

static const uint64_t *take_bitmap(SectionReader *reader, size_t count, size_t *set)
{
    const uint64_t *bitmap = section_take(reader, bitmap_words(count), sizeof *bitmap);
    *set = 0;
    for (size_t word = 0; bitmap && word < bitmap_words(count); word++)
        *set += __builtin_popcountll(bitmap[word]);
    return bitmap;
}

UnpackedSize unpacked_size_after(SectionReader reader, size_t numbers)
{
    size_t kept;
    PackedRows packed;
    if (!take_bitmap(&reader, numbers, &kept) || !section_take(&reader, kept, sizeof(double)) ||
        !take_rows(&reader, &packed))
        return (UnpackedSize){0};
    const RowsHeader *header = packed.header;
    size_t entry_bytes = sizeof(double) + (header->dense ? 0 : sizeof(uint32_t));
    return (UnpackedSize){header->entries,
                          is_read_in_place(header) ? 0 : header->entries * entry_bytes};
}

double *unpack_numbers(SectionReader *reader, size_t count, Fault *fault)
{
    size_t kept;
    const uint64_t *bitmap = take_bitmap(reader, count, &kept);
    const double *next = bitmap ? take_finite(reader, kept) : NULL;
    if (!next) {
        fault_corrupt_model(fault, "coefficients");
        return NULL;
    }
    double *numbers = TRY_ARRAY(double, count, fault);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = bitmap[i / 64] >> i % 64 & 1 ? *next++ : 0;
    return numbers;
}
