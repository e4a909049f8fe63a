/* What the commands print. Results go to standard output, and all else to standard error. Text
 * from a server or a file is shown without the control characters that would steer a terminal. */
#pragma once

#include "core/wire/values.h"

typedef enum {
    STATUS_OK,
    STATUS_FAILED,       /* the job failed or was cancelled, or something broke */
    STATUS_USAGE,        /* the command line is wrong */
    STATUS_REFUSED,      /* so is the data, the model or a parameter */
    STATUS_NOT_FOUND,    /* no such job, model, dataset or worker */
    STATUS_NO_POOL,      /* the server cannot be reached, or refuses the token */
    STATUS_NOT_PROMOTED, /* the job succeeded, and its alias did not move */
} Status;

/* For g_free(). */
char *printable(const char *text);
/* Any value as printable text, without quotes round a string. Null or NULL gives "-". */
char *value_text(const json_t *value);

/* The member at a path such as "result.cv.score", or NULL. */
json_t *json_at(const json_t *object, const char *path);
/* NaN unless that member is a number. */
double number_at(const json_t *object, const char *path);

/* Roughly, as "40 ms", "7 s", "12 min" or "3.5 h". For g_free(). */
char *duration_text(double seconds);

/* One line on standard error, after the program's name. */
G_GNUC_PRINTF(1, 2) void note(const char *format, ...);
/* Each of [{code, message}]. */
void note_warnings(const json_t *warnings);
/* Returns the status to exit with. */
Status note_fault(const Fault *fault);

void print_json(FILE *out, const json_t *json);
/* value_text() on a line of its own. */
void print_value(const json_t *value);

/* NULL and "-" mean standard output. */
FILE *output_open(const char *path, Fault *fault);
/* Fails if any write did. */
MUST_CHECK bool output_close(FILE *out, const char *path, Fault *fault);
MUST_CHECK bool output_write(const char *path, GBytes *bytes, Fault *fault);
