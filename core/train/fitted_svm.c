#include "core/train/fitted_svm.h"

#include "core/base/memory.h"
#include "core/train/checkpoint.h"
#include "core/train/solver.h"

/* Returns what multiplies the weight of each class's rows, for g_free(). */
static double *weigh_classes(WeightedRows *rows, const JobRun *run)
{
    size_t classes = rows->set->classes, present = 0;
    double total = 0, *factor = g_new(double, classes);
    double *mass = rows->class_mass = g_new(double, classes);
    for (size_t c = 0; c < classes; c++) {
        mass[c] = row_set_class_mass(rows->set, run->train, c);
        total += mass[c];
        present += mass[c] > 0;
    }
    for (size_t c = 0; c < classes; c++) {
        factor[c] = run->spec->class_weight.balanced && mass[c] > 0 ? total / present / mass[c]
                                                                    : run->classes.weight[c];
        mass[c] *= factor[c];
    }
    return factor;
}

static bool weigh_rows(WeightedRows *rows, const JobRun *run, Fault *fault)
{
    const RowSet *set = rows->set;
    g_autofree double *factor = weigh_classes(rows, run);
    if (!run->train->weight && !job_gives(run->spec, "class_weight"))
        return true;
    rows->weight = TRY_ARRAY(double, set->count, fault);
    for (size_t c = 0; rows->weight && c < set->classes; c++) {
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
            rows->weight[i] = factor[c] * row_weight(run->train, set->rows[i]);
            if (!isnormal(rows->weight[i]) || !isfinite(rows->class_mass[c]))
                return fault_set(fault, ERR_OVERFLOW,
                                 "the weight of row %u is too large or too small to compute with",
                                 set->rows[i] + 1);
        }
    }
    return rows->weight;
}

/* A fit that ends in 16 bits was corrected in float32. */
static AccelPrecision finer_precision(AccelPrecision a, AccelPrecision b)
{
    return a == ACCEL_FLOAT64 || b == ACCEL_FLOAT64 ? ACCEL_FLOAT64 : ACCEL_FLOAT32;
}

static void count_fits(JobRun *run, const FittedSvm *svm)
{
    Fit all = fitted_svm_totals(svm);
    run->done.finished += svm->pairs;
    run->done.gap = all.gap;
    run->done.iterations += all.iterations;
    run->kernel_evaluations += all.kernel_evaluations;
    run->precision = finer_precision(run->precision, all.precision);
}

static void conclude(JobRun *run, KeptSvm *kept, WeightedRows *rows, const FittedSvm *fitted)
{
    kept_svm_close(kept, run, fitted);
    if (fitted)
        count_fits(run, fitted);
    g_free(rows->weight);
    g_free(rows->class_mass);
}

bool fitted_svm_train(FittedSvm *svm, JobRun *run, const RowSet *set, const FittedSvm *warm,
                      Fault *fault)
{
    *svm = (FittedSvm){0};
    run->trace = (Trace){0};
    KeptSvm *kept = kept_svm_open(run, set);
    WeightedRows rows = {.set = set, .keepers = kept_svm_keepers(kept)};
    bool fitted = run_enter(run, run->done.stage, fault) &&
                  (kept_svm_recall(kept, run, svm) ||
                   (weigh_rows(&rows, run, fault) &&
                    job_solver(run->spec)->fit(svm, run, &rows, warm, fault)));
    conclude(run, kept, &rows, fitted ? svm : NULL);
    return fitted;
}

bool fitted_svms_train(FittedSvm *svms, JobRun *run, const SvmRequest *requests, size_t count,
                       const FittedSvm *warm, Fault *fault)
{
    g_autofree struct {
        JobRun run;
        KeptSvm *kept;
        WeightedRows rows;
    } *each = g_malloc_n(count, sizeof *each);
    g_autofree SvmOrder *orders = g_new(SvmOrder, count);
    size_t ordered = 0;
    run->trace = (Trace){0};
    bool fitted = run_enter(run, run->done.stage, fault);
    const JobRun before = *run;
    for (size_t s = 0; s < count; s++) {
        JobRun *own = &each[s].run;
        *own = before;
        own->spec = requests[s].spec;
        own->workspace = requests[s].workspace;
        svms[s] = (FittedSvm){0};
        each[s].kept = kept_svm_open(own, requests[s].set);
        each[s].rows = (WeightedRows){requests[s].set, .keepers = kept_svm_keepers(each[s].kept)};
        run->began_s = fmin(run->began_s, own->began_s); /* they spent their time side by side */
        if (!kept_svm_recall(each[s].kept, own, &svms[s])) {
            fitted = fitted && weigh_rows(&each[s].rows, own, fault);
            orders[ordered++] = (SvmOrder){&svms[s], own, &each[s].rows};
        }
    }
    fitted = fitted &&
             (!ordered || job_solver(run->spec)->fit_together(run, orders, ordered, warm, fault));
    for (size_t s = 0; s < count; s++)
        conclude(run, each[s].kept, &each[s].rows, fitted ? &svms[s] : NULL);
    return fitted;
}

Fit fitted_svm_totals(const FittedSvm *svm)
{
    Fit all = {0};
    for (const Fit *fit = svm->fits; fit < svm->fits + svm->pairs; fit++) {
        all.objective += fit->objective;
        all.bound += fit->bound;
        all.iterations += fit->iterations;
        all.rounds += fit->rounds;
        all.kernel_evaluations += fit->kernel_evaluations;
        all.audit_rows += fit->audit_rows;
        all.gap = fmax(all.gap, fit->gap);
        all.audit_error = fmax(all.audit_error, fit->audit_error);
        all.quantum = fmax(all.quantum, fit->quantum);
        all.precision = finer_precision(all.precision, fit->precision);
    }
    return all;
}

void fitted_svm_clear(FittedSvm *svm)
{
    for (size_t pair = 0; pair < svm->pairs; pair++)
        fit_clear(&svm->fits[pair]);
    g_free(svm->fits);
    g_free(svm->source_row);
    g_free(svm->class_start);
    g_free(svm->coef);
    g_free(svm->rho);
    g_free(svm->details);
    matrix_clear(&svm->own_vectors);
    *svm = (FittedSvm){0};
}
