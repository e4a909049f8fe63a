/* Turns text in another character set into UTF-8, piece by piece. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

typedef struct Recoder Recoder;

Recoder *recoder_new(const char *charset, Fault *fault);
void recoder_free(Recoder *recoder);

/* The result is valid until the next call. */
const GString *recoder_run(Recoder *recoder, const char *bytes, size_t size, Fault *fault);
/* Refuses text that stopped in the middle of a character. */
MUST_CHECK bool recoder_finish(const Recoder *recoder, Fault *fault);
