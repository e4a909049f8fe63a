/* What the tests of datasets share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/data/formats/reader.h"

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

/* Fails the test if the upload is refused. */
Dataset *accepted_as(const void *bytes, size_t size, DatasetOptions options);
Dataset *accepted(const char *text);

/* Fails the test unless the upload is refused with this code, and the message or the advice
 * holds these words. */
Fault refused_as(const void *bytes, size_t size, DatasetOptions options, const char *code,
                 const char *words);
Fault refused(const char *text, const char *code, const char *words);

/* Compares rows, labels, weights and summary, bit for bit. */
void assert_same_rows(const Dataset *a, const Dataset *b);
/* The codes of its warnings, joined by spaces, are these. */
void assert_warnings(const char *text, const char *codes);

/* Seeded LIBSVM text with three text labels and up to 40 features. */
GString *random_libsvm(uint32_t seed, size_t rows);
