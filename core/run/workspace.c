#include "core/run/workspace.h"

#include "core/job/job_type.h"
#include "core/model/model.h"
#include "core/run/kept_preprocessing.h"
#include "core/run/kernel_matrix.h"

Workspace *workspace_new(Accel *accel)
{
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->accel = accel;
    return workspace;
}

void workspace_forget(Workspace *workspace)
{
    g_clear_pointer(&workspace->gram, gram_free);
    training_texts_clear(&workspace->texts);
    encoder_clear(&workspace->encoder);
    scaler_clear(&workspace->scaler);
    matrix_clear(&workspace->encoded);
    matrix_clear(&workspace->rewritten);
    matrix_clear(&workspace->serials);
    *workspace = (Workspace){.accel = workspace->accel};
}

void workspace_free(Workspace *workspace)
{
    if (workspace)
        workspace_forget(workspace);
    g_free(workspace);
}

static bool number_rows(Matrix *numbered, const AccelMatrix *x, Fault *fault)
{
    if (!matrix_restart(numbered, x->columns, x->rows, matrix_length(x) + x->rows, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        matrix_append(numbered, 0, row + 1);
        matrix_append_entries(numbered, x, row);
        matrix_end_row(numbered);
    }
    return true;
}

static bool prepare_kernel_matrix(Workspace *workspace, const Dataset *train, Fault *fault)
{
    const AccelMatrix *x = &workspace->x;
    if (lacks_serials(train)) {
        if (!number_rows(&workspace->rewritten, x, fault))
            return false;
        workspace->x = matrix_view(&workspace->rewritten);
    }
    if (!matrix_restart(&workspace->serials, x->columns, x->rows, x->rows, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        matrix_append(&workspace->serials, 0, row_serial(x, row));
        matrix_end_row(&workspace->serials);
    }
    workspace->vectors = matrix_view(&workspace->serials);
    return true;
}

/* Marks the loaded rows as out of date. The matrices keep their memory, because getting fresh pages
 * costs more than filling them. */
static void outdate(Workspace *workspace)
{
    g_clear_pointer(&workspace->gram, gram_free);
    workspace->dataset = NULL;
}

static bool refit_encoder(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                          const ScalerInput *input, Fault *fault)
{
    Encoder encoder;
    if (!training_texts_read(&workspace->texts, train, fault) ||
        !encoder_fit(&encoder, train, &workspace->texts, input, fault))
        return false;
    if (spec->preprocessing == PREPROCESSING_KEEP)
        keep_encoder(&encoder, spec->warm_model);
    if (workspace->dataset && !encoder_equal(&workspace->encoder, &encoder))
        outdate(workspace);
    encoder_clear(&workspace->encoder);
    workspace->encoder = encoder;
    return workspace->dataset || !train->table ||
           encoder_apply_to_training(&encoder, &train->x, &workspace->texts, &workspace->encoded,
                                     fault);
}

static bool refit_scaler(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                         const ScalerInput *input, Fault *fault)
{
    Scaler scaler;
    if (!scaler_fit(&scaler, spec->scale, input, fault))
        return false;
    if (spec->preprocessing == PREPROCESSING_KEEP &&
        !keep_scaler(&scaler, spec->warm_model, train, &workspace->encoder, fault)) {
        scaler_clear(&scaler);
        return false;
    }
    if (!scaler_equal(&workspace->scaler, &scaler))
        outdate(workspace);
    scaler_clear(&workspace->scaler);
    workspace->scaler = scaler;
    if (workspace->dataset)
        return true;

    if (scaler.count && !scaler_apply(&scaler, input->x, &workspace->rewritten, fault))
        return false;
    workspace->vectors = workspace->x =
        scaler.count ? matrix_view(&workspace->rewritten) : *input->x;
    return true;
}

/* Returns false if the job needs a new one. */
static bool adapt_gram(Workspace *workspace, const JobSpec *spec)
{
    return workspace->precision == spec->precision &&
           (kernel_equal(&workspace->kernel, &spec->kernel) ||
            gram_change_kernel(workspace->gram, &spec->kernel));
}

bool workspace_prepare(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                       const RowSet *set, Fault *fault)
{
    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    if (workspace->dataset != train || precomputed != (workspace->kernel.type == ACCEL_PRECOMPUTED))
        outdate(workspace);
    if (workspace->gram && !adapt_gram(workspace, spec))
        g_clear_pointer(&workspace->gram, gram_free);
    workspace->kernel = spec->kernel;
    workspace->precision = spec->precision;

    ScalerInput input = row_set_scaler_input(set, spec, train);
    workspace->statistics = dataset_statistics(train, fault);
    if (!workspace->statistics || !refit_encoder(workspace, spec, train, &input, fault))
        return false;
    AccelMatrix encoded = matrix_view(&workspace->encoded);
    if (train->table)
        input = encoder_output(&workspace->encoder, input, &encoded);
    if (!refit_scaler(workspace, spec, train, &input, fault) ||
        (precomputed && !workspace->dataset && !prepare_kernel_matrix(workspace, train, fault)))
        return false;
    workspace->dataset = train;
    return true;
}

bool workspace_load(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                    const RowSet *set, Fault *fault)
{
    if (!workspace_prepare(workspace, spec, train, set, fault))
        return false;
    if (job_fits_weights(spec))
        return true;
    if (!workspace->gram)
        workspace->gram = gram_new(workspace->accel, &workspace->x, &workspace->kernel,
                                   workspace->precision, fault);
    return workspace->gram;
}

bool workspace_has_same_rows(const Workspace *one, const Workspace *other)
{
    return encoder_equal(&one->encoder, &other->encoder) &&
           scaler_equal(&one->scaler, &other->scaler);
}

Model model_shape(const JobSpec *spec, const Dataset *train)
{
    /* Whatever the training set's form, a precomputed kernel's features are its kernel values. */
    unsigned base = spec->kernel.type == ACCEL_PRECOMPUTED ? 1 : train->base;
    return (Model){.type = spec->type,
                   .functions.kernel = spec->kernel,
                   .table = train->table,
                   .base = base,
                   .features = train->x.columns - base,
                   .dense = train->dense || train->table,
                   .hinge = spec->linear.loss == LOSS_HINGE};
}

Model workspace_draft(const Workspace *workspace, const JobSpec *spec)
{
    Model draft = model_shape(spec, workspace->dataset);
    if (spec->kernel.type != ACCEL_PRECOMPUTED) {
        draft.range_count = workspace->statistics->range_count;
        draft.ranges = statistics_ranges(workspace->statistics, workspace->dataset);
    }
    draft.encoder = workspace->encoder;
    draft.scaler = workspace->scaler;
    return draft;
}
