/* The CPU's side of accel/analytics.h. */
#pragma once

#include "accel/analytics.h"

bool cpu_sort(AccelDevice *device, const AccelLists *lists, double *sorted, uint32_t *order,
              AccelError *error);

AccelPoints *cpu_load_points(AccelDevice *device, const AccelMatrix *x, AccelError *error);
void cpu_unload_points(AccelPoints *points);
bool cpu_nearest(AccelPoints *points, const double *centres, size_t count, uint32_t *centre,
                 double *distance, AccelError *error);
