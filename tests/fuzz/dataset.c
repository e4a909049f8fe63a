/* The dataset reader, compiled once for each FORMAT. */
#include "tests/fuzz/harness.h"

#include <math.h>

#include "core/data/formats/reader.h"

static void check_labels(const Dataset *dataset)
{
    g_assert_true((dataset->y == NULL) == (dataset->labels == LABELS_NONE));
    for (size_t r = 0; r < dataset->x.rows; r++) {
        g_assert_true(!dataset->y || isfinite(dataset->y[r]));
        g_assert_true(!dataset->weight || dataset->weight[r] >= 0);
    }
    for (size_t c = 0; c < dataset->class_count; c++) {
        uint64_t rows = 0;
        for (size_t r = 0; dataset->y && r < dataset->x.rows; r++)
            rows += dataset->y[r] == dataset->classes[c].label;
        g_assert_true(rows > 0 && rows == dataset->classes[c].rows);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Fault fault;
    DatasetOptions options = {.format = FORMAT, .max_bytes = 200000, .max_classes = 8};
    g_autoptr(Dataset) dataset = dataset_read(bytes, size, &options, &fault);
    if (!dataset) {
        check_refusal(&fault);
        return 0;
    }
    g_assert_true(dataset->x.rows > 0 && dataset->variance >= 0);
    if (!dataset->table)
        check_matrix(&dataset->x);
    g_assert_true(dataset->nonzeros == matrix_nonzeros(&dataset->x));
    check_labels(dataset);

    json_auto_t *description = dataset_describe(dataset);
    g_assert_nonnull(description);
    g_assert_true(json_array_size(json_object_get(description, "classes")) == dataset->class_count);
    return 0;
}
