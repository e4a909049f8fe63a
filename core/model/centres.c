#include "core/model/centres.h"

#include <math.h>

#include "accel/analytics.h"
#include "core/base/memory.h"

void centres_clear(Centres *centres)
{
    g_free(centres->column);
    g_free(centres->values);
    g_free(centres->norms);
    matrix_clear(&centres->rows);
}

static bool unpack(Centres *centres, const AccelMatrix *vectors, Fault *fault)
{
    centres->column = matrix_used_columns(vectors, &centres->columns, fault);
    size_t columns = centres->columns;
    centres->values = centres->column ? TRY_ZEROS(double, columns * vectors->rows, fault) : NULL;
    if (!centres->values)
        return false;
    centres->norms = g_new(double, vectors->rows);
    for (size_t v = 0; v < vectors->rows; v++) {
        double *centre = centres->values + v * columns;
        for (RowEntry entry = row_entries(vectors, v); next_entry(&entry);)
            centre[columns_find(centres->column, columns, entry.column)] = entry.value;
        centres->norms[v] = dense_norm(centre, columns);
    }
    return true;
}

/* A column that no centre uses adds the same to every distance, and is left out. */
static bool narrow(Centres *centres, const AccelMatrix *rows, Fault *fault)
{
    if (!matrix_restart(&centres->rows, centres->columns, rows->rows, matrix_length(rows), fault))
        return false;
    for (size_t row = 0; row < rows->rows; row++) {
        for (RowEntry entry = row_entries(rows, row); next_entry(&entry);) {
            size_t place = columns_find(centres->column, centres->columns, entry.column);
            if (place < centres->columns)
                matrix_append(&centres->rows, place, entry.value);
        }
        matrix_end_row(&centres->rows);
    }
    return true;
}

bool centres_assign(Centres *centres, const Model *model, const AccelMatrix *rows, double *cluster,
                    Fault *fault)
{
    const AccelMatrix *vectors = &model->functions.vectors;
    if ((!centres->norms && !unpack(centres, vectors, fault)) || !narrow(centres, rows, fault))
        return false;
    AccelMatrix x = matrix_view(&centres->rows);
    for (size_t row = 0; row < x.rows; row++) {
        uint32_t nearest;
        if (!isfinite(
                nearest_centre(&x, row, centres->values, centres->norms, vectors->rows, &nearest)))
            return fault_set(fault, ERR_OVERFLOW,
                             "a row is too far from every centre to square its distance");
        cluster[row] = nearest;
    }
    return true;
}

bool model_is_svm(const Model *model, const char *what, Fault *fault)
{
    return model->type != SVM_KMEANS ||
           fault_set(fault, ERR_KMEANS_MODEL, "a k-means model has no %s", what);
}
