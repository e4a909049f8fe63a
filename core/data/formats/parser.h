/* One upload format. A parser is fed the decompressed bytes, and tells a Builder what it finds. */
#pragma once

#include "core/data/builder.h"

typedef struct {
    void *(*open)(Builder *builder);
    bool (*feed)(void *parser, const char *begin, const char *end, Fault *fault);
    bool (*finish)(void *parser, Fault *fault);
    void (*close)(void *parser);
    /* About how much memory the row in progress takes, or will once it has ended. */
    size_t (*row_memory)(const void *parser);
} ParserType;

extern const ParserType LIBSVM_PARSER;
extern const ParserType JSON_PARSER;
extern const ParserType EDGES_PARSER;
extern const ParserType CSV_PARSER;
extern const ParserType NPY_PARSER;
extern const ParserType NPZ_PARSER;
