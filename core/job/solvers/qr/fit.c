#include "core/job/solvers/qr/fit.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/job/parameters.h"
#include "core/job/solvers/qr/landmarks.h"
#include "core/job/solvers/qr/launch.h"

#define LARGE_TRACE_LEFT 0.25

typedef struct {
    size_t rank;
    QrReport report;
} Details;

QrSettings qr_settings(const JobSpec *spec)
{
    return (QrSettings){.method = spec->qr.method,
                        .rank = spec->qr.rank,
                        .kernel = spec->kernel,
                        .precision = spec->precision,
                        .c = spec->c,
                        .tolerance = spec->tolerance,
                        .seed = spec->seed};
}

bool qr_fit(FittedSvm *svm, JobRun *run, const WeightedRows *rows,
            const FittedSvm *warm G_GNUC_UNUSED, Fault *fault)
{
    const RowSet *set = rows->set;
    const JobSpec *spec = run->spec;
    const Workspace *workspace = run->workspace;
    QrShard shard = {.x = workspace->x,
                     .count = set->count,
                     .rows = set->rows,
                     .id = set->rows,
                     .weight = rows->weight,
                     .classes = set->classes,
                     .class_start = set->class_start,
                     .keepers = rows->keepers};
    g_auto(Matrix) given = {0};
    if (!qr_find_landmarks(&given, run, &shard, fault))
        return false;
    shard.landmarks = matrix_view(&given);
    QrSettings settings = qr_settings(spec);
    settings.rank = given.rows ? given.rows : MIN(settings.rank, set->count);

    FitMonitor monitor = run_monitor(run);
    g_auto(QrModel) model = {0};
    bool trained = spec->qr.processes > 1 ? qr_launch(workspace->accel, spec->qr.processes, &shard,
                                                      &settings, &monitor, &model, fault)
                                          : qr_train(workspace->accel, &GROUP_OF_ONE, &shard,
                                                     &settings, &monitor, &model, fault);
    if (!trained)
        return false;
    model.fits->kernel_evaluations = (uint64_t)model.report.kernel_evaluations; /* for all pairs */
    return matrix_gather(&model.landmarks, given.rows ? &shard.landmarks : &workspace->vectors,
                         model.origin, model.rank, fault) &&
           qr_assemble(svm, &model, spec, set->classes, !given.rows, fault);
}

/* In LIBSVM's layout a vector serves only the pairs of its own class. So every class but the last
 * has a copy of the landmarks, for its pairs with later ones. */
static void lay_out_copies(FittedSvm *svm, size_t rank, size_t classes, uint32_t *order)
{
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        const double *coef = svm->fits[pair.index].coef;
        for (size_t j = 0, v = pair.first * rank; j < rank; j++, v++) {
            order[v] = j;
            svm->coef[v * (classes - 1) + pair_slot(pair.first, pair.second)] = coef ? coef[j] : 0;
        }
        svm->class_start[pair.first + 1] = (pair.first + 1) * rank;
    }
}

/* With two classes a landmark goes to the one that it speaks for, as a support vector does. */
static void lay_out_by_sign(FittedSvm *svm, size_t rank, uint32_t *order)
{
    const double *coef = svm->fits[0].coef;
    for (size_t side = 0, v = 0; side < 2; side++) {
        svm->class_start[side] = v;
        for (size_t j = 0; j < rank; j++) {
            double value = coef ? coef[j] : 0;
            if ((value < 0) == side) {
                order[v] = j;
                svm->coef[v++] = value;
            }
        }
    }
}

bool qr_assemble(FittedSvm *svm, QrModel *model, const JobSpec *spec, size_t classes, bool are_rows,
                 Fault *fault)
{
    size_t vectors = (classes - 1) * model->rank;
    svm->details = g_memdup2(&(Details){model->rank, model->report}, sizeof(Details));
    svm->details_size = sizeof(Details);
    svm->fits = g_steal_pointer(&model->fits);
    svm->pairs = model->pairs;
    model->pairs = 0;
    svm->class_start = g_new0(uint64_t, classes + 1);
    svm->source_row = TRY_ZEROS(uint32_t, vectors, fault);
    svm->coef = TRY_ZEROS(double, vectors *(classes - 1), fault);
    svm->rho = TRY_ARRAY(double, svm->pairs, fault);
    if (!svm->source_row || !svm->coef || !svm->rho)
        return false;

    uint32_t *order = svm->source_row;
    if (classes == 2)
        lay_out_by_sign(svm, model->rank, order);
    else
        lay_out_copies(svm, model->rank, classes, order);
    svm->class_start[classes] = vectors;
    AccelMatrix landmarks = matrix_view(&model->landmarks);
    if (!matrix_gather(&svm->own_vectors, &landmarks, order, vectors, fault))
        return false;
    for (size_t v = 0; v < vectors; v++)
        svm->source_row[v] = are_rows ? model->origin[order[v]] : MODEL_NO_ROW;
    for (size_t pair = 0; pair < svm->pairs; pair++)
        svm->rho[pair] = svm->fits[pair].rho;
    svm->functions = (DecisionFunctions){.kernel = spec->kernel,
                                         .vectors = matrix_view(&svm->own_vectors),
                                         .classes = classes,
                                         .class_start = svm->class_start,
                                         .coef = svm->coef,
                                         .rho = svm->rho};
    return true;
}

void qr_report(const JobSpec *spec, const FittedSvm *svm, json_t *result, json_t *warnings)
{
    const Details *details = svm->details;
    const QrReport *report = &details->report;
    const char *method = parameter_choice(parameter_find("qr.method"), spec->qr.method);
    double iterations = MAX(fitted_svm_totals(svm).iterations, 1);
    json_t *timing =
        json_pack("{sf sf sf sf}", "factor_s", report->factor_s, "qr_s", report->qr_s, "solve_s",
                  report->solve_s, "communication_s", report->communication_s);
    json_object_set_new(result, "loss", json_string("squared_hinge"));
    json_object_set_new(result, "qr",
                        json_pack("{sI ss si sf so sI sI}",                     //
                                  "rank", (json_int_t)details->rank,            //
                                  "method", method,                             //
                                  "processes", (int)spec->qr.processes,         //
                                  "trace_left", report->trace_left,             //
                                  "timing", timing,                             //
                                  "bytes_sent", (json_int_t)report->bytes_sent, //
                                  "bytes_per_iteration",
                                  (json_int_t)(report->solve_bytes / iterations)));
    if (report->trace_left > LARGE_TRACE_LEFT)
        warning_add(
            warnings, WARN_LOW_RANK,
            "%zu landmarks leave out %.0f%% of the kernel's trace, so the model may be well "
            "short of the exact one: raise the rank, lower gamma, or scale the features",
            details->rank, 100 * report->trace_left);
}
