/* Cuts a multipart form (RFC 7578) into its parts as its bytes arrive. libmicrohttpd's own reader
 * refuses a name without quotes, a parameter after the boundary, and anything after the end. */
#pragma once

#include "core/base/fault.h"

typedef struct Form Form;

typedef struct {
    bool (*begin_part)(void *context, const char *name, bool has_filename, Fault *fault);
    bool (*content)(void *context, const char *bytes, size_t size, Fault *fault); /* never empty */
    void *context;
} FormListener;

Form *form_new(const char *content_type, FormListener listener, Fault *fault);
void form_free(Form *form);

MUST_CHECK bool form_feed(Form *form, const char *bytes, size_t size, Fault *fault);
/* Refuses a form that has not ended. */
MUST_CHECK bool form_finish(const Form *form, Fault *fault);

/* Fails with "bad_form": "the multipart form ...". */
bool form_refuse(Fault *fault, const char *symptom);
