/* A request's body of rows: the file itself, or a multipart form with one file, whose other fields
 * stand for query parameters. */
#pragma once

#include "server/api/api.h"

typedef bool RowTaker(void *taker, const void *bytes, size_t size, Fault *fault);

typedef struct {
    /* For reading into the store's directory. A form may add to `table` until its end. */
    DatasetOptions options;
    json_t *fields; /* the other parameters, from the query or the form */

    const Request *request;
    RowTaker *take;
    void *taker;
    struct MHD_PostProcessor *form; /* or NULL */
    GString *value;                 /* of the field that is arriving */
    char *key;                      /* its name, or NULL */
    uint64_t file_bytes;
    bool failed;
    Fault fault;
    Fault no_room; /* what passing options.max_bytes means, if the quota or the disk set that */
} RowBody;

/* Gives the file's bytes to `take` as they arrive, and sets the body's limit. The RowBody needs
 * clearing even after a failure. */
MUST_CHECK bool row_body_init(RowBody *body, const Api *api, Request *request, RowTaker *take,
                              void *taker, Fault *fault);
MUST_CHECK bool row_body_feed(RowBody *body, const void *bytes, size_t size, Fault *fault);
MUST_CHECK bool row_body_finish(RowBody *body, Fault *fault);
/* For a fault in reading the rows: names the quota or the disk, if that was the limit. Returns
 * false. */
bool row_body_explain(const RowBody *body, Fault *fault);
void row_body_clear(RowBody *body);
