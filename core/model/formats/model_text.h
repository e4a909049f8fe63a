/* Reads the model files of LIBSVM and LIBLINEAR: lines that begin with a keyword, and then a body.
 * Every refusal is "malformed_model", with its line. */
#pragma once

#include <stdio.h>

#include "core/data/row.h"
#include "core/model/labels.h"

#define MODEL_TEXT_KEYS 16

/* The members after the first four start as zeros. A key is a place in `keys`. */
typedef struct {
    FILE *in;
    const char *tool;        /* whose file it is */
    const char *const *keys; /* ending in NULL */
    Fault *fault;

    char *buffer; /* getline()'s */
    size_t buffer_size;
    TextLine line; /* within the buffer */
    bool cut;      /* the file ends in a line that lacks its newline */
    char *header_text[MODEL_TEXT_KEYS];
    TextLine header[MODEL_TEXT_KEYS]; /* what follows each key; zeros if it is absent */
    double *numbers[MODEL_TEXT_KEYS];
} ModelText;

void model_text_clear(ModelText *text);

/* Returns false. */
G_GNUC_PRINTF(3, 4)
bool text_refuse(ModelText *text, const TextLine *line, const char *format, ...);

/* Skips blank lines. A last line that lacks its newline may have been cut, and is not taken. */
bool text_next_line(ModelText *text);
bool line_is_empty(TextLine line);
/* Takes them off the front of the line. */
MUST_CHECK bool text_take_numbers(ModelText *text, TextLine *line, double *numbers, size_t count);

/* Reads up to the key `last`, which stands alone before the body. */
MUST_CHECK bool text_split_header(ModelText *text, size_t last);

/* These require their key. `names` ends in NULL, and numbers go into numbers[key]. */
MUST_CHECK bool text_read_name(ModelText *text, size_t key, const char *const *names,
                               size_t *found);
MUST_CHECK bool text_read_numbers(ModelText *text, size_t key, size_t count);
MUST_CHECK bool text_read_integers(ModelText *text, size_t key, size_t count, double least,
                                   double most);
MUST_CHECK bool text_read_labels(ModelText *text, size_t key, size_t classes, Labels *labels);
