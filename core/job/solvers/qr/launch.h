/* Runs qr_train() in several svmpool-qr processes. The command is the operator's, from the
 * environment; the job contributes only the number of processes. A worker's card is lent to them.
 */
#pragma once

#include "core/solver/qr/qr.h"

/* The model has no `landmarks`, only their origins. However it ends, no process is left. */
MUST_CHECK bool qr_launch(const Accel *accel, unsigned processes, const QrShard *whole,
                          const QrSettings *settings, const FitMonitor *monitor, QrModel *model,
                          Fault *fault);
