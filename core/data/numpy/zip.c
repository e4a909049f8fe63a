/* The records are those of PKWARE's APPNOTE.TXT, section 4.3. */
#include "core/data/numpy/zip.h"

#include <isa-l/crc.h>
#include <zlib.h>

#include "core/data/token.h"

#define SIGNATURE_BYTES 4
#define INFLATED_BYTES (64 << 10)

/* Places in the header that comes before each member. */
enum {
    FLAGS_AT = 6,
    METHOD_AT = 8,
    CRC_AT = 14,
    NAME_LENGTH_AT = 26,
    EXTRA_LENGTH_AT = 28,
    NAME_AT = 30,
};

enum {
    FLAG_ENCRYPTED = 1,
    FLAG_DESCRIPTOR = 8, /* the CRC and the sizes follow the member */
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    EXTRA_ZIP64 = 1,
};

typedef enum {
    IN_RECORD,
    IN_STORED,
    IN_DEFLATED,
    IN_DESCRIPTOR,
    AT_END,
} Place;

struct ZipReader {
    ZipListener listener;
    Place place;
    GByteArray *record; /* as much of it as has come */
    size_t members, listed;

    uint32_t crc, stated_crc;
    size_t descriptor_bytes; /* 0 if the member has none */
    z_stream stream;
    Bytef inflated[INFLATED_BYTES];
};

typedef struct {
    const char *signature;
    size_t fixed_bytes;
    size_t lengths_at, lengths; /* so many 16-bit lengths add up to the rest of the record */
    bool (*read)(ZipReader *reader, Fault *fault);
} RecordType;

static uint32_t number_at(const void *record, size_t at, size_t size)
{
    uint32_t number = 0;
    memcpy(&number, (const char *)record + at, size);
    return number;
}

static size_t short_at(const void *record, size_t at)
{
    return number_at(record, at, sizeof(uint16_t));
}

bool zip_starts_with_member(const char *begin, const char *end, const char *suffix)
{
    if (end - begin < NAME_AT || !starts_with(begin, end, ZIP_MAGIC))
        return false;
    size_t length = MIN(short_at(begin, NAME_LENGTH_AT), (size_t)(end - begin) - NAME_AT);
    g_autofree char *name = g_strndup(begin + NAME_AT, length);
    return g_str_has_suffix(name, suffix);
}

static bool refuse_damage(Fault *fault)
{
    fault_set(fault, ERR_BAD_COMPRESSION, "the ZIP archive is damaged");
    return fault_advise(fault, "With curl, send it with --data-binary, not -d.");
}

static bool is_zip64(const GByteArray *header)
{
    for (size_t at = NAME_AT + short_at(header->data, NAME_LENGTH_AT); at + 4 <= header->len;
         at += 4 + short_at(header->data, at + 2))
        if (short_at(header->data, at) == EXTRA_ZIP64)
            return true;
    return false;
}

static bool begin_member(ZipReader *reader, Fault *fault)
{
    const uint8_t *header = reader->record->data;
    size_t flags = short_at(header, FLAGS_AT), method = short_at(header, METHOD_AT);
    if (flags & FLAG_ENCRYPTED || (method != METHOD_STORED && method != METHOD_DEFLATED))
        return fault_set(fault, ERR_BAD_COMPRESSION,
                         "the ZIP archive is encrypted, or compressed otherwise than by deflating");
    if (method == METHOD_DEFLATED && inflateInit2(&reader->stream, -MAX_WBITS) != Z_OK)
        return fault_no_memory(fault);
    reader->place = method == METHOD_STORED ? IN_STORED : IN_DEFLATED;
    reader->members++;
    reader->crc = 0;
    reader->stated_crc = number_at(header, CRC_AT, sizeof(uint32_t));
    size_t sizes = 2 * (is_zip64(reader->record) ? sizeof(uint64_t) : sizeof(uint32_t));
    reader->descriptor_bytes =
        flags & FLAG_DESCRIPTOR ? SIGNATURE_BYTES + sizeof(uint32_t) + sizes : 0;
    g_autofree char *name =
        g_strndup((const char *)header + NAME_AT, short_at(header, NAME_LENGTH_AT));
    return reader->listener.begin(reader->listener.context, name, fault);
}

static bool count_listed(ZipReader *reader, Fault *fault)
{
    return ++reader->listed <= reader->members || refuse_damage(fault);
}

static bool end_archive(ZipReader *reader, Fault *fault)
{
    reader->place = AT_END;
    return reader->listed == reader->members || refuse_damage(fault);
}

static const RecordType RECORDS[] = {
    {ZIP_MAGIC, NAME_AT, NAME_LENGTH_AT, 2, begin_member},
    {"PK\001\002", 46, 28, 3, count_listed}, /* a member's entry in the directory */
    {"PK\006\006", 12, 4, 1, NULL},          /* ZIP64's end of the directory */
    {"PK\006\007", 20, 0, 0, NULL},          /* and its place */
    {"PK\005\006", 22, 20, 1, end_archive},
};

/* Moves bytes into the record, and returns whether it has so many now. */
static bool gather(ZipReader *reader, size_t size, Span *input)
{
    GByteArray *record = reader->record;
    size_t taken = MIN(size - MIN(size, record->len), (size_t)(input->end - input->begin));
    g_byte_array_append(record, (const uint8_t *)input->begin, taken);
    input->begin += taken;
    return record->len >= size;
}

static bool read_record(ZipReader *reader, Span *input, Fault *fault)
{
    if (!gather(reader, SIGNATURE_BYTES, input))
        return true;
    const RecordType *type = RECORDS;
    while (memcmp(reader->record->data, type->signature, SIGNATURE_BYTES) != 0)
        if (++type == RECORDS + G_N_ELEMENTS(RECORDS))
            return reader->members ? refuse_damage(fault)
                                   : fault_set(fault, ERR_WRONG_FORMAT,
                                               "the data is not a ZIP archive, as an .npz file is");
    if (!gather(reader, type->fixed_bytes, input))
        return true;
    size_t size = type->fixed_bytes;
    for (size_t l = 0; l < type->lengths; l++)
        size += short_at(reader->record->data, type->lengths_at + l * sizeof(uint16_t));
    if (!gather(reader, size, input))
        return true;
    bool read = !type->read || type->read(reader, fault);
    g_byte_array_set_size(reader->record, 0);
    return read;
}

static bool end_member(ZipReader *reader, Fault *fault)
{
    reader->place = IN_RECORD;
    return (reader->crc == reader->stated_crc || refuse_damage(fault)) &&
           reader->listener.end(reader->listener.context, fault);
}

static bool read_descriptor(ZipReader *reader, Span *input, Fault *fault)
{
    if (!gather(reader, reader->descriptor_bytes, input))
        return true;
    reader->stated_crc = number_at(reader->record->data, SIGNATURE_BYTES, sizeof(uint32_t));
    g_byte_array_set_size(reader->record, 0);
    return end_member(reader, fault);
}

static bool end_contents(ZipReader *reader, Fault *fault)
{
    reader->place = IN_DESCRIPTOR;
    return reader->descriptor_bytes || end_member(reader, fault);
}

static bool pass_on(ZipReader *reader, const void *bytes, size_t size, Fault *fault)
{
    reader->crc = crc32_gzip_refl(reader->crc, bytes, size);
    return reader->listener.take(reader->listener.context, bytes, (const char *)bytes + size,
                                 fault);
}

static bool read_stored(ZipReader *reader, Span *input, Fault *fault)
{
    const ZipListener *listener = &reader->listener;
    size_t size = MIN(listener->lacks(listener->context), (size_t)(input->end - input->begin));
    input->begin += size;
    return pass_on(reader, input->begin - size, size, fault) &&
           (listener->lacks(listener->context) || end_contents(reader, fault));
}

static bool read_deflated(ZipReader *reader, Span *input, Fault *fault)
{
    z_stream *stream = &reader->stream;
    stream->next_in = (Bytef *)input->begin;
    stream->avail_in = input->end - input->begin;
    stream->next_out = reader->inflated;
    stream->avail_out = INFLATED_BYTES;
    int status = inflate(stream, Z_NO_FLUSH);
    input->begin = input->end - stream->avail_in;
    if (status != Z_OK && status != Z_STREAM_END)
        return status == Z_MEM_ERROR ? fault_no_memory(fault) : refuse_damage(fault);
    if (!pass_on(reader, reader->inflated, INFLATED_BYTES - stream->avail_out, fault))
        return false;
    if (status == Z_OK)
        return true;
    inflateEnd(stream);
    return end_contents(reader, fault);
}

static bool refuse_excess(G_GNUC_UNUSED ZipReader *reader, G_GNUC_UNUSED Span *input, Fault *fault)
{
    return fault_set(fault, ERR_BAD_COMPRESSION, "more data follows the end of the ZIP archive");
}

bool zip_reader_feed(ZipReader *reader, const char *begin, const char *end, Fault *fault)
{
    static bool (*const STEPS[])(ZipReader *, Span *, Fault *) = {
        [IN_RECORD] = read_record,         [IN_STORED] = read_stored, [IN_DEFLATED] = read_deflated,
        [IN_DESCRIPTOR] = read_descriptor, [AT_END] = refuse_excess,
    };
    for (Span input = {begin, end}; input.begin < end;)
        if (!STEPS[reader->place](reader, &input, fault))
            return false;
    return true;
}

bool zip_reader_finish(const ZipReader *reader, Fault *fault)
{
    return reader->place == AT_END ||
           fault_set(fault, ERR_BAD_COMPRESSION, "the ZIP archive is cut off");
}

ZipReader *zip_reader_new(ZipListener listener)
{
    ZipReader *reader = g_new0(ZipReader, 1);
    reader->listener = listener;
    reader->record = g_byte_array_new();
    return reader;
}

void zip_reader_free(ZipReader *reader)
{
    if (reader->place == IN_DEFLATED)
        inflateEnd(&reader->stream);
    g_byte_array_unref(reader->record);
    g_free(reader);
}
