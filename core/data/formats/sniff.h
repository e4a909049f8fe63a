/* Tells an upload's format from its first text. */
#pragma once

#include "core/data/dataset.h"

/* Names the files that people send by mistake. */
MUST_CHECK bool check_is_text(const char *begin, const char *end, Fault *fault);

/* `otherwise` is for text with neither index:value pairs nor delimiters. Of free text, which may
 * look like anything, only the first line counts. */
DatasetFormat sniff_format(const char *at, const char *end, bool free_text,
                           DatasetFormat otherwise);

/* DATASET_AUTO unless these are the first bytes of a format that is not text. */
DatasetFormat sniff_binary(const char *begin, const char *end);
