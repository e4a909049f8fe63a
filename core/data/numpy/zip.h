/* Reads a ZIP archive's members as its bytes arrive, so that it need not be stored first. They are
 * stored or deflated, and each is checked against its CRC-32. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

#define ZIP_MAGIC "PK\003\004"

/* An archive that was written to a pipe does not say how long a stored member is, so the listener
 * must tell that from the member's own bytes. */
typedef struct {
    bool (*begin)(void *context, const char *name, Fault *fault);
    /* How many more bytes the member is sure to have: 0 only at its end. */
    uint64_t (*lacks)(const void *context);
    bool (*take)(void *context, const char *begin, const char *end, Fault *fault);
    bool (*end)(void *context, Fault *fault);
    void *context;
} ZipListener;

typedef struct ZipReader ZipReader;

ZipReader *zip_reader_new(ZipListener listener);
MUST_CHECK bool zip_reader_feed(ZipReader *reader, const char *begin, const char *end,
                                Fault *fault);
/* Refuses an archive that stopped before its end. */
MUST_CHECK bool zip_reader_finish(const ZipReader *reader, Fault *fault);
void zip_reader_free(ZipReader *reader);

/* Whether these are the first bytes of an archive, and its first member's name ends so. */
bool zip_starts_with_member(const char *begin, const char *end, const char *suffix);
