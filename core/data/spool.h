/* An array whose length is not known until its end. Given a directory, all but its tail lies in
 * a file without a name, so nothing is left to clean up, even after a crash. */
#pragma once

#include <glib.h>

#include "core/base/allowance.h"

/* Bytes on their way to the file, on a thread of their own while the next ones are parsed. */
typedef struct {
    GThread *thread; /* or NULL */
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
    Fault fault;
} SpoolWrite;

typedef struct {
    const char *directory;      /* or NULL to stay in memory */
    const Allowance *allowance; /* asked before each write to a file; or NULL */
    char *tail;
    size_t used;
    size_t capacity;

    SpoolWrite write; /* its thread owns what follows */
    int fd;           /* -1 until the first write */
    uint64_t origin;  /* where in the file the array starts */
    uint64_t flushed; /* bytes of the array in the file */
    uint64_t crc;     /* of those bytes */
    bool will_sync;   /* so start writing it to the disk early */
} Spool;

void spool_init(Spool *spool, const char *directory);
void spool_clear(Spool *spool);

/* Where to write up to `size` more bytes. Add those written to `used`. */
void *spool_reserve(Spool *spool, size_t size, Fault *fault);
MUST_CHECK bool spool_append(Spool *spool, const void *bytes, size_t size, Fault *fault);

/* Moves the array to `other`, which holds none yet, and leaves the spool ready for another. */
void spool_move(Spool *spool, Spool *other);

/* Copies out some bytes of the array. */
MUST_CHECK bool spool_read(Spool *spool, uint64_t offset, void *bytes, size_t size, Fault *fault);

/* Reads an array in order, through a buffer. Starts as {.spool}. */
typedef struct {
    Spool *spool;
    uint64_t position; /* of the next byte to be returned */
    char *buffer;
    size_t capacity;
    size_t next, end; /* that byte's place in the buffer, and the end of what it holds */
} SpoolReader;

/* So many more bytes, which the array must have. They are valid until the next call. If every call
 * asks for whole items of one size, those are aligned. */
const void *spool_reader_next(SpoolReader *reader, size_t size, Fault *fault);
void spool_reader_clear(SpoolReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpoolReader, spool_reader_clear)

/* Empties a spool that has no directory. */
GBytes *spool_steal(Spool *spool);

/* The array so far, valid until the spool changes. If it has a file, this is a mapping of it. */
GBytes *spool_view(Spool *spool, Fault *fault);

/* Moves the whole array to the spool's own file. */
MUST_CHECK bool spool_flush(Spool *spool, Fault *fault);
/* Writes the whole array into another's file, and gives its size and CRC-64. */
MUST_CHECK bool spool_copy(Spool *spool, const Spool *file, uint64_t offset, uint64_t *size,
                           uint64_t *crc, Fault *fault);
