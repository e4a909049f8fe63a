/* A request's body of rows: the file itself, or a multipart form with one file, whose other fields
 * stand for query parameters. */
#pragma once

#include "server/api/api.h"
#include "server/http/form.h"

#define READER_MEMORY (32 << 20) /* the most that a reader's buffers grow to */

/* For rows in the store's directory that are not kept, and so count against no quota. */
DatasetOptions scratch_options(const Api *api, const Request *request);

typedef struct RowBody RowBody;
typedef bool RowTaker(RowBody *body, const void *bytes, size_t size, Fault *fault);

struct RowBody {
    /* For reading into the store's directory. A form may add to `table` until its end. */
    DatasetOptions options;
    json_t *fields; /* the other parameters, from the query or the form */

    Api *api;
    Request *request;
    RowTaker *take;

    Form *form;     /* or NULL */
    GString *value; /* of the field that is arriving */
    char *key;      /* its name, or NULL in a file */
    uint64_t file_bytes;
    bool has_had_file;

    DatasetReader *reader; /* NULL while the file is held back */
    uint64_t written;      /* to the disk */
    Fault no_room; /* what passing options.max_bytes means, if the quota or the disk set that */
};

/* Gives the file's bytes to `take` as they arrive, and sets the body's limit. The RowBody must
 * be the request's sink, and needs clearing even after a failure. */
MUST_CHECK bool row_body_init(RowBody *body, Api *api, Request *request, RowTaker *take,
                              Fault *fault);
MUST_CHECK bool row_body_finish(RowBody *body, Fault *fault);

/* These read into the store's directory, within the memory budget and the disk's room. */

/* For `take`, to pass the file's bytes on. The first JSON_MAX_BYTES are held back in the request's
 * body, so that a short upload, or one that pauses early, claims little memory. */
MUST_CHECK bool row_body_read(RowBody *body, const void *bytes, size_t size, Fault *fault);
/* Claims the memory for reading what is held back. */
MUST_CHECK bool row_body_reserve(RowBody *body, Fault *fault);
/* Ends the reading, and returns its rows. */
Dataset *row_body_dataset(RowBody *body, Fault *fault);
/* A stored table's cells, read again with the options. */
Dataset *row_body_reread(RowBody *body, const Dataset *source, Fault *fault);

/* For a fault in reading the rows: names the quota or the disk, if that was the limit. Returns
 * false. */
bool row_body_explain(const RowBody *body, Fault *fault);
void row_body_clear(RowBody *body);
