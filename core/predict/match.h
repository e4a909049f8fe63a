/* Whether rows suit a model. */
#pragma once

#include "core/data/dataset.h"
#include "core/model/model.h"

/* Points `rows` at a table's rows as the model's table has them, matched by name. `matched` then
 * owns them. Other rows stay as they are. */
MUST_CHECK bool model_match_rows(const Model *model, const Dataset **rows, Dataset **matched,
                                 Fault *fault);

/* Refuses matched rows that do not fit a model of this shape, and appends to `warnings`. Of the
 * model it reads only the kernel, the table, `base`, `features`, `dense` and whether it was
 * imported. */
MUST_CHECK bool model_check_rows(const Model *model, const Dataset *rows, json_t *warnings,
                                 Fault *fault);
