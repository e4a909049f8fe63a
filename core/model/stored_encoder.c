#include "core/model/stored_encoder.h"

#include "core/model/packing.h"

typedef struct {
    uint64_t count;
    uint64_t bytes;
    double length;
} VocabularyHeader;

size_t stored_encoder_bound(const Encoder *encoder)
{
    size_t bytes = encoder->numbers * sizeof(double) + section_padded(encoder->fixed_width) +
                   table_dates(encoder->table) * sizeof(DateEncoding);
    for (size_t t = 0; t < table_texts(encoder->table); t++) {
        const Vocabulary *vocabulary = &encoder->vocabularies[t];
        bytes += sizeof(VocabularyHeader) + section_padded(vocabulary->count * sizeof(float)) +
                 section_padded(vocabulary->bytes);
    }
    return bytes;
}

uint8_t *stored_encoder_put(uint8_t *out, const Encoder *encoder)
{
    out = section_put(out, encoder->fill, encoder->numbers, sizeof(double));
    out = section_put(out, encoder->known, encoder->fixed_width, 1);
    out = section_put(out, encoder->dates, table_dates(encoder->table), sizeof(DateEncoding));
    for (size_t t = 0; t < table_texts(encoder->table); t++) {
        const Vocabulary *vocabulary = &encoder->vocabularies[t];
        VocabularyHeader header = {vocabulary->count, vocabulary->bytes, vocabulary->length};
        out = section_put(out, &header, 1, sizeof header);
        out = section_put(out, vocabulary->idf, vocabulary->count, sizeof(float));
        out = section_put(out, vocabulary->terms, vocabulary->bytes, 1);
    }
    return out;
}

static bool take_vocabulary(Vocabulary *vocabulary, SectionReader *reader)
{
    const VocabularyHeader *header = section_take(reader, 1, sizeof *header);
    if (!header)
        return false;
    *vocabulary = (Vocabulary){header->count, header->bytes, .length = header->length};
    vocabulary->idf = section_take(reader, header->count, sizeof(float));
    vocabulary->terms = section_take(reader, header->bytes, 1);
    return vocabulary->idf && vocabulary->terms && vocabulary_is_sound(vocabulary);
}

bool stored_encoder_take(Encoder *encoder, const Table *table, SectionReader *reader)
{
    *encoder = encoder_shape(table);
    encoder->fill = take_finite(reader, encoder->numbers);
    encoder->known = section_take(reader, encoder->fixed_width, 1);
    encoder->dates = (const DateEncoding *)take_finite(
        reader, table_dates(table) * sizeof(DateEncoding) / sizeof(double));
    encoder->vocabularies = g_new0(Vocabulary, table_texts(table));
    for (size_t t = 0; t < table_texts(table); t++) {
        if (!take_vocabulary(&encoder->vocabularies[t], reader))
            return false;
        encoder->width += encoder->vocabularies[t].count;
    }
    return encoder->fill && encoder->known && encoder->dates &&
           encoder->width - encoder->fixed_width <= VOCABULARY_MAX_TERMS;
}

bool stored_encoder_index(Encoder *encoder, Fault *fault)
{
    for (size_t t = 0; t < table_texts(encoder->table); t++)
        if (!vocabulary_index(&encoder->vocabularies[t], fault))
            return false;
    return true;
}

size_t stored_encoder_memory(const Encoder *encoder)
{
    size_t bytes = 0;
    for (size_t t = 0; t < table_texts(encoder->table); t++)
        bytes += term_index_memory(encoder->vocabularies[t].count);
    return bytes;
}
