/* With warm_start, a job's rows are prepared as the earlier model's were. Each function takes what
 * has just been fitted to the job's rows, and puts in the earlier figures wherever that model has
 * any that still fit. New columns and categories are thus learnt as usual, and so are words and
 * dates, which move on with every new row. */
#pragma once

#include "core/model/model.h"

#define NO_COLUMN UINT32_MAX

/* For each column of the model's vectors, the same column of the prepared rows, or NO_COLUMN. For
 * g_free(); NULL if the dataset is no table: see earlier_column(). */
uint32_t *earlier_columns(const Model *earlier, const Encoder *encoder);
uint32_t earlier_column(const Model *earlier, const Dataset *train, const uint32_t *columns,
                        uint32_t column);

void keep_encoder(Encoder *encoder, const Model *earlier);
MUST_CHECK bool keep_scaler(Scaler *scaler, const Model *earlier, const Dataset *train,
                            const Encoder *encoder, Fault *fault);
