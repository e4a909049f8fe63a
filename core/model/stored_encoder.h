/* What a model stores of its encoder, after its table. */
#pragma once

#include "core/model/sections.h"
#include "core/prepare/encoder.h"

size_t stored_encoder_bound(const Encoder *encoder);
/* Returns the next section. */
uint8_t *stored_encoder_put(uint8_t *out, const Encoder *encoder);

/* The encoder borrows the reader's bytes, and needs encoder_clear_vocabularies() even after a
 * failure. It is ready for use after stored_encoder_index(). False if the bytes are damaged. */
bool stored_encoder_take(Encoder *encoder, const Table *table, SectionReader *reader);
MUST_CHECK bool stored_encoder_index(Encoder *encoder, Fault *fault);
/* What stored_encoder_index() takes. */
size_t stored_encoder_memory(const Encoder *encoder);
