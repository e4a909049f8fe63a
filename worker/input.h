/* A dataset that the executor keeps open from one task to the next. Its file can be damaged or
 * replaced at any time, so each task checks it before and after its work. */
#pragma once

#include <sys/stat.h>

#include "core/data/options.h"

/* Starts as {0}, which is closed. */
typedef struct {
    Dataset *dataset;
    char *path;
    struct stat file; /* when it was opened */
} Input;

/* `name` is the server's for the file. The rows are not verified yet. An appended dataset
 * is joined, with those options. */
MUST_CHECK bool input_open(Input *input, const char *folder, const char *name,
                           const DatasetOptions *joining, Fault *fault);
void input_close(Input *input);

/* Whether it is open on the file that now has this name. For NULL, whether it is closed. */
bool input_is(const Input *input, const char *name);
bool input_is_deleted(const Input *input);
/* Reads all of it against its checksums. A closed one passes. */
MUST_CHECK bool input_verify(const Input *input, unsigned threads, Fault *fault);
