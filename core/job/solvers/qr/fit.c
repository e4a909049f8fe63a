#include "core/job/solvers/qr/fit.h"

#include <math.h>

#include "core/data/warning.h"
#include "core/job/solvers/qr/landmarks.h"
#include "core/job/solvers/qr/launch.h"
#include "core/job/solvers/qr/settings.h"
#include "core/model/memory.h"

#define LARGE_TRACE_LEFT 0.25

static void account(Session *session, const QrModel *model)
{
    session->done.finished += model->pairs;
    session->done.gap = 0;
    session->kernel_evaluations += (uint64_t)model->report.kernel_evaluations;
    for (const Fit *fit = model->fits; fit < model->fits + model->pairs; fit++) {
        session->done.gap = fmax(session->done.gap, fit->gap);
        session->done.iterations += fit->iterations;
        session->precision = MAX(session->precision, fit->precision);
    }
}

bool qr_machines_train(Machines *machines, Session *session, const Sample *sample,
                       const double *weight, Fault *fault)
{
    const JobSpec *spec = session->spec;
    const JobRunner *runner = session->runner;
    QrShard shard = {.x = runner->x,
                     .count = sample->count,
                     .rows = sample->rows,
                     .id = sample->rows,
                     .weight = weight,
                     .classes = sample->classes,
                     .class_start = sample->class_start};
    g_auto(Matrix) given = {0};
    if (!qr_find_landmarks(&given, session, &shard, fault))
        return false;
    shard.landmarks = matrix_view(&given);
    QrSettings settings = qr_settings(spec);
    settings.rank = given.rows ? given.rows : MIN(settings.rank, sample->count);

    FitMonitor monitor = session_monitor(session);
    g_auto(QrModel) model = {0};
    bool trained = spec->qr.processes > 1 ? qr_launch(runner->accel, spec->qr.processes, &shard,
                                                      &settings, &monitor, &model, fault)
                                          : qr_train(runner->accel, &GROUP_OF_ONE, &shard,
                                                     &settings, &monitor, &model, fault);
    if (!trained)
        return false;
    account(session, &model);
    return matrix_gather(&model.landmarks, given.rows ? &shard.landmarks : &runner->vectors,
                         model.origin, model.rank, fault) &&
           qr_machines_assemble(machines, &model, spec, sample->classes, !given.rows, fault);
}

/* In LIBSVM's layout a vector serves only the pairs of its own class. So every class but the last
 * has a copy of the landmarks, for its pairs with later ones. */
static void lay_out_copies(Machines *machines, size_t rank, size_t classes, uint32_t *order)
{
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        const double *coef = machines->fits[pair.index].coef;
        for (size_t j = 0, v = pair.first * rank; j < rank; j++, v++) {
            order[v] = j;
            machines->coef[v * (classes - 1) + pair_slot(pair.first, pair.second)] =
                coef ? coef[j] : 0;
        }
        machines->class_start[pair.first + 1] = (pair.first + 1) * rank;
    }
}

/* With two classes a landmark goes to the one that it speaks for, as a support vector does. */
static void lay_out_by_sign(Machines *machines, size_t rank, uint32_t *order)
{
    const double *coef = machines->fits[0].coef;
    for (size_t side = 0, v = 0; side < 2; side++) {
        machines->class_start[side] = v;
        for (size_t j = 0; j < rank; j++) {
            double value = coef ? coef[j] : 0;
            if ((value < 0) == side) {
                order[v] = j;
                machines->coef[v++] = value;
            }
        }
    }
}

static json_t *report_json(const QrModel *model, const JobSpec *spec)
{
    const QrReport *report = &model->report;
    uint64_t iterations = 0;
    for (size_t pair = 0; pair < model->pairs; pair++)
        iterations += model->fits[pair].iterations;
    json_t *timing =
        json_pack("{sf sf sf sf}", "factor_s", report->factor_s, "qr_s", report->qr_s, "solve_s",
                  report->solve_s, "communication_s", report->communication_s);
    return json_pack("{sI ss si sf so sI sI}",                     //
                     "rank", (json_int_t)model->rank,              //
                     "method", QR_METHOD_NAMES[spec->qr.method],   //
                     "processes", (int)spec->qr.processes,         //
                     "trace_left", report->trace_left,             //
                     "timing", timing,                             //
                     "bytes_sent", (json_int_t)report->bytes_sent, //
                     "bytes_per_iteration", (json_int_t)(report->solve_bytes / MAX(iterations, 1)));
}

bool qr_machines_assemble(Machines *machines, QrModel *model, const JobSpec *spec, size_t classes,
                          bool are_rows, Fault *fault)
{
    size_t vectors = (classes - 1) * model->rank;
    machines->qr = report_json(model, spec);
    machines->fits = g_steal_pointer(&model->fits);
    machines->pairs = model->pairs;
    model->pairs = 0;
    machines->class_start = g_new0(uint64_t, classes + 1);
    machines->source_row = TRY_ZEROS(uint32_t, vectors, fault);
    machines->coef = TRY_ZEROS(double, vectors *(classes - 1), fault);
    machines->rho = TRY_ARRAY(double, machines->pairs, fault);
    if (!machines->source_row || !machines->coef || !machines->rho)
        return false;

    uint32_t *order = machines->source_row;
    if (classes == 2)
        lay_out_by_sign(machines, model->rank, order);
    else
        lay_out_copies(machines, model->rank, classes, order);
    machines->class_start[classes] = vectors;
    AccelMatrix landmarks = matrix_view(&model->landmarks);
    if (!matrix_gather(&machines->own_vectors, &landmarks, order, vectors, fault))
        return false;
    for (size_t v = 0; v < vectors; v++)
        machines->source_row[v] = are_rows ? model->origin[order[v]] : MODEL_NO_ROW;
    for (size_t pair = 0; pair < machines->pairs; pair++)
        machines->rho[pair] = machines->fits[pair].rho;
    machines->functions = (DecisionFunctions){.kernel = spec->kernel,
                                              .vectors = matrix_view(&machines->own_vectors),
                                              .classes = classes,
                                              .class_start = machines->class_start,
                                              .coef = machines->coef,
                                              .rho = machines->rho};
    return true;
}

void qr_report(const Machines *machines, json_t *result, json_t *warnings)
{
    json_object_set_new(result, "loss", json_string("squared_hinge"));
    json_object_set(result, "qr", machines->qr);
    double trace_left = json_number_value(json_object_get(machines->qr, "trace_left"));
    if (trace_left > LARGE_TRACE_LEFT)
        warning_add(warnings, "low_rank",
                    "%d landmarks leave out %.0f%% of the kernel's trace, so the model may be well "
                    "short of the exact one: raise the rank, lower gamma, or scale the features",
                    (int)json_integer_value(json_object_get(machines->qr, "rank")),
                    100 * trace_left);
}
