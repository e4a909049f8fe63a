/* Writes a stored model to files. */
#pragma once

#include "cli/client.h"

#define RANGE_OPTION(variable)                                                                     \
    TEXT_OPTION("range", 0, variable, "FILE", "Write the model's scaling here, for svm-scale -r")

/* Ends the program if a `range` does not go with this format and file. Any may be NULL. */
void check_range_option(const char *range, const char *format, const char *output);

/* Without a `format`, the name of the output file chooses one. */
MUST_CHECK bool save_model(Client *client, const char *model_id, const char *format,
                           const char *output, const char *range, Fault *fault);
