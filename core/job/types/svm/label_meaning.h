/* Tells labels that name classes from labels that measure something, for the type "auto". */
#pragma once

#include "core/data/dataset.h"

typedef enum {
    LABEL_NAMES_CLASSES,
    LABEL_IS_QUANTITY,
    LABEL_IS_UNCLEAR,
} LabelMeaning;

/* It reads only the dataset's list of classes. docs/training.md gives the rules. */
LabelMeaning label_meaning(const Dataset *dataset);
/* Many texts that seldom repeat, such as dates or durations. */
bool label_is_free_text(const Dataset *dataset);
