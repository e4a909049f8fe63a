/* Rounds of SMO on the device, after Michálek and Vaněk, "Chunking SVM Training Implementation in
 * CUDA". Only shortlists, the working set and its changes cross the bus. */
#pragma once

#include "accel/gpu/problem.h"
#include "accel/smo.h"

extern const AccelSmo GPU_SMO;

/* Frees what `begin` made, if anything. */
void smo_end(AccelProblem *problem);
