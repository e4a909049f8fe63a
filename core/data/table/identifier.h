/* Tells the columns that name rows from those that measure something. */
#pragma once

#include "core/data/table/sheet.h"

#define ENOUGH_CELLS 20 /* to tell identifiers from categories */

/* Whether the name is such as "id", "customer_id" or "PassengerId", which no quantity has. */
bool column_is_named_as_id(const Column *column);
/* Whether the name is that of an identifier, or is such as "patient" or "speaker". */
bool column_may_name_groups(const Column *column);
/* Whether it is such as "name" or "customer name", but not "product name". */
bool column_is_named_as_names(const Column *column);
bool column_is_named_as_postcode(const Column *column);
/* Whether the name is such as "order_date" or "Timestamp". */
bool column_is_named_as_date(const Column *column);
/* Whether a counted column's numbers are identifiers, provided that they are distinct. */
bool column_may_number_rows(const Sheet *sheet, const Column *column);
/* Whether such a column's name allows it to be a variable that an experiment swept. */
bool column_may_be_swept(const Column *column);
