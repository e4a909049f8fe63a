/* A harness gives any bytes to a parser, and aborts if the outcome breaks a promise. */
#pragma once

#include "core/base/fault.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A refusal has a code and a message that can be sent as JSON, and blames the input. */
void check_refusal(const Fault *fault);
/* The matrix is as accel.h describes it. */
void check_matrix(const AccelMatrix *x);
