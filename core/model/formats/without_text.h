/* For the formats that have no way to cut a text into terms as svmpool does. */
#pragma once

#include "core/data/diagnostic.h"
#include "core/model/model.h"

/* Refuses a model with a text feature. `format` starts a sentence. */
MUST_CHECK static inline bool check_without_text(const Model *model, const char *format,
                                                 Fault *fault)
{
    for (size_t f = 0; model->table && f < model->table->count; f++) {
        const TableFeature *feature = &model->table->features[f];
        if (feature->kind != FEATURE_TEXT)
            continue;
        fault_set(fault, ERR_NOT_EXPORTABLE,
                  "%s cannot hold the text features that this model makes of the column %s", format,
                  quote_string(feature->name).text);
        return fault_advise(
            fault, "Export it with format=svmpool, or name the column in ignore= and train again.");
    }
    return true;
}
