/* Lets a writer use stdio on a sink. */
#pragma once

#include <stdio.h>

#include "core/base/sink.h"

/* One that prints much stops early once ferror(out) is set. */
typedef void Printer(FILE *out, const void *subject);

MUST_CHECK bool print_to_sink(Printer *print, const void *subject, const Sink *sink, Fault *fault);
