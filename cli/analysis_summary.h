/* The results of profile, kmeans and graph jobs, for a terminal. */
#pragma once

#include "cli/output.h"

/* Says whether the job was one of those. */
bool print_analysis(const json_t *job);
