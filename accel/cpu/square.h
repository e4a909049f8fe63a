/* All kernel values among a few thousand dense rows at once. Only one triangle is computed, and
 * none of the values within a shared group, such as a class, which every pair of classes needs. */
#pragma once

#include "accel/cpu/cpu.h"

/* Whether that is likely to be quicker than computing the vectors' rows as they are needed. */
bool square_pays(const AccelData *data, size_t rows, bool all_needed);

/* Row r's values against the list begin at out + r * stride. */
MUST_CHECK bool square_values(RowList *list, char *out, size_t stride, AccelError *error);

/* As AccelPlugin's `share`. */
void square_share(AccelData *data, const uint32_t *rows, const uint64_t *start, size_t groups);
void square_unshare(AccelData *data);
