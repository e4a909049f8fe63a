/* A request's body of rows: the file itself, or a multipart form with one file, whose other fields
 * stand for query parameters. */
#pragma once

#include "server/api/api.h"
#include "server/http/form.h"

/* For a reader's buffers, or for a short body's rows. */
#define READER_MEMORY (32 << 20)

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

    DatasetReader *reader; /* made for the first bytes, as a form's fields may come before them */
    char magic[8];         /* those bytes */
    size_t magic_size;
    uint64_t written; /* to the disk */
    Fault no_room;    /* what passing options.max_bytes means, if the quota or the disk set that */
};

/* Gives the file's bytes to `take` as they arrive, and sets the body's limit. The RowBody must
 * be the request's sink, and needs clearing even after a failure. */
MUST_CHECK bool row_body_init(RowBody *body, Api *api, Request *request, RowTaker *take,
                              Fault *fault);
MUST_CHECK bool row_body_finish(RowBody *body, Fault *fault);

/* These read into the store's directory, within the memory budget and the disk's room. */

/* For `take`, to pass the file's bytes on. */
MUST_CHECK bool row_body_read(RowBody *body, const void *bytes, size_t size, Fault *fault);
/* Ends that reading, and returns its rows. */
Dataset *row_body_dataset(RowBody *body, Fault *fault);
/* A stored table's cells, read again with the options. */
Dataset *row_body_reread(RowBody *body, const Dataset *source, Fault *fault);

/* For a fault in reading the rows: names the quota or the disk, if that was the limit. Returns
 * false. */
bool row_body_explain(const RowBody *body, Fault *fault);
void row_body_clear(RowBody *body);
