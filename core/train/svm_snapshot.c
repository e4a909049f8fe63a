#include "core/train/svm_snapshot.h"

#include "core/solver/keeper.h"

typedef struct {
    uint64_t weights;
    uint64_t vectors;
    uint64_t has_source; /* or else the vectors follow */
    uint64_t details_size;
} SavedSizes;

static void put_vectors(Snapshot *snapshot, const AccelMatrix *vectors)
{
    uint64_t sizes[] = {vectors->columns, matrix_length(vectors)};
    SNAPSHOT_PUT(snapshot, sizes, G_N_ELEMENTS(sizes));
    for (size_t row = 0; row < vectors->rows; row++) {
        uint32_t count = 0;
        for (RowEntry entry = row_entries(vectors, row); next_entry(&entry);)
            count++;
        SNAPSHOT_PUT(snapshot, &count, 1);
        for (RowEntry entry = row_entries(vectors, row); next_entry(&entry);) {
            SNAPSHOT_PUT(snapshot, &(uint32_t){entry.column}, 1);
            SNAPSHOT_PUT(snapshot, &entry.value, 1);
        }
    }
}

void svm_snapshot(Snapshot *snapshot, const FittedSvm *svm)
{
    const DecisionFunctions *functions = &svm->functions;
    const SavedSizes sizes = {functions->weights, functions->vectors.rows, svm->source != NULL,
                              svm->details_size};
    SNAPSHOT_PUT(snapshot, &sizes, 1);
    for (size_t pair = 0; pair < svm->pairs; pair++) {
        Fit figures = fit_figures(&svm->fits[pair]);
        SNAPSHOT_PUT(snapshot, &figures, 1);
    }
    SNAPSHOT_PUT(snapshot, svm->rho, svm->pairs);
    SNAPSHOT_PUT(snapshot, svm->class_start, functions->classes + 1);
    SNAPSHOT_PUT(snapshot, svm->source_row, sizes.vectors);
    snapshot_put_sparse(snapshot, svm->coef, coefficient_count(functions));
    snapshot_put(snapshot, svm->details, svm->details_size);
    if (!svm->source)
        put_vectors(snapshot, &functions->vectors);
}

static bool get_vectors(Matrix *vectors, size_t rows, SnapshotReader *reader)
{
    uint64_t sizes[2];
    if (!SNAPSHOT_GET(reader, sizes, G_N_ELEMENTS(sizes)) ||
        !matrix_restart(vectors, sizes[0], rows, sizes[1], &(Fault){0}))
        return false;
    for (uint32_t count; vectors->rows < rows; matrix_end_row(vectors)) {
        if (!SNAPSHOT_GET(reader, &count, 1) || count > sizes[1] - vectors->entries)
            return false;
        for (uint32_t column; count > 0; count--) {
            double value;
            if (!SNAPSHOT_GET(reader, &column, 1) || !SNAPSHOT_GET(reader, &value, 1) ||
                column >= vectors->columns)
                return false;
            matrix_append(vectors, column, value);
        }
    }
    return true;
}

static bool indexes_are_valid(const FittedSvm *svm)
{
    const DecisionFunctions *functions = &svm->functions;
    for (size_t c = 0; c <= functions->classes; c++)
        if (svm->class_start[c] > functions->vectors.rows ||
            (c && svm->class_start[c] < svm->class_start[c - 1]))
            return false;
    for (size_t v = 0; svm->source && v < functions->vectors.rows; v++)
        if (svm->source_row[v] >= svm->source->rows)
            return false;
    return true;
}

static bool get_svm(FittedSvm *svm, SnapshotReader *reader, const JobRun *run)
{
    SavedSizes sizes;
    if (!SNAPSHOT_GET(reader, &sizes, 1))
        return false;
    DecisionFunctions *functions = &svm->functions;
    *functions = (DecisionFunctions){run->spec->kernel, .vectors.rows = sizes.vectors,
                                     .classes = run->classes.count, .weights = sizes.weights};
    size_t fits = function_count(functions);
    svm->fits = snapshot_get_new(reader, fits, sizeof *svm->fits);
    for (; svm->fits && svm->pairs < fits; svm->pairs++)
        svm->fits[svm->pairs] = fit_figures(&svm->fits[svm->pairs]);
    functions->rho = svm->rho = snapshot_get_new(reader, fits, sizeof *svm->rho);
    functions->class_start = svm->class_start =
        snapshot_get_new(reader, functions->classes + 1, sizeof *svm->class_start);
    svm->source_row = snapshot_get_new(reader, sizes.vectors, sizeof *svm->source_row);
    functions->coef = svm->coef = snapshot_get_sparse(reader, coefficient_count(functions));
    svm->details = snapshot_get_new(reader, sizes.details_size, 1);
    svm->details_size = sizes.details_size;
    if (sizes.has_source)
        svm->source = &run->workspace->vectors;
    else if (get_vectors(&svm->own_vectors, sizes.vectors, reader))
        functions->vectors = matrix_view(&svm->own_vectors);
    else
        return false;
    return !reader->failed && indexes_are_valid(svm);
}

bool svm_from_snapshot(FittedSvm *svm, SnapshotReader *reader, const JobRun *run)
{
    bool whole = get_svm(svm, reader, run);
    if (!whole)
        fitted_svm_clear(svm);
    return whole;
}
