/* Times the solver on one device, with no library but libc, so that it runs on a bare GPU host.
 *
 *     solve DEVICE [-s TYPE] [-t KERNEL] [-c C] [-g GAMMA] [-n NU] [-p EPSILON] [-e TOLERANCE]
 *                  [-V VALUES_OF_C] [-j THREADS] [-r REPEATS] [-k] [-T TEST_FILE]
 *                  (FILE | -R ROWS [-C COLUMNS] [-D DENSITY] [-K CLASSES])
 *     solve DEVICE -i
 *
 * Types and kernels have LIBSVM's numbers. Files are clean LIBSVM text; -R generates data. It fits
 * each pair of classes at each value of c, which halves from C. -k adds a run that times each of a
 * GPU's kernels. -i only says whether the device is a gpu, a processor or a simulator. */
#include <math.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "accel/host.h"
#include "core/base/memory.h"
#include "core/decide/decider.h"
#include "core/gram/kernel_functions.h"
#include "core/solver/fit.h"
#include "tests/unit/solver/samples.h"

enum {
    MOST_CLASSES = 200
};

typedef struct {
    AccelMatrix x;
    double *y;
} Labelled;

typedef struct {
    FitTask task;
    AccelKernel kernel;
    AccelOptions device;
    SampleShape shape;
    size_t classes;
    size_t values_of_c;
    long repeats;
    bool times_kernels;
    bool only_identifies;
    const char *test_file;
} Settings;

static _Noreturn void die(const char *message)
{
    fprintf(stderr, "solve: %s\n", message);
    exit(1);
}

static Labelled read_libsvm(const char *path)
{
    FILE *file = fopen(path, "re");
    AUTO_FREE char *text = NULL;
    if (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0)
        die("cannot read the data file");
    fclose(file);
    size_t lines = 1, entries = 0;
    for (const char *at = text; *at; at++) {
        lines += *at == '\n';
        entries += *at == ':';
    }

    uint64_t *start = sample_alloc(lines + 1, sizeof *start), end = 0;
    uint32_t *column = sample_alloc(entries, sizeof *column);
    double *value = sample_alloc(entries, sizeof *value);
    Labelled data = {{0, 1, start, column, .value = value}, sample_alloc(lines, sizeof(double))};
    for (char *rest = text, *at; (at = strtok_r(rest, "\r\n", &rest));) {
        data.y[data.x.rows] = strtod(at, &at);
        for (char *colon; (colon = strchr(at, ':')); end++) {
            column[end] = strtoul(at, NULL, 10);
            value[end] = strtod(colon + 1, &at);
            data.x.columns = column[end] < data.x.columns ? data.x.columns : column[end] + 1;
        }
        start[++data.x.rows] = end;
    }
    return data;
}

static Settings read_settings(int argc, char **argv)
{
    Settings settings = {
        .task = {.c = 1, .nu = 0.5, .epsilon = 0.1, .tolerance = 0.001, .smo.shrinking = true},
        .kernel = {ACCEL_RBF, .degree = 3},
        .shape = {.columns = 16, .density = 1},
        .values_of_c = 1,
        .repeats = 1,
    };
    for (int option; (option = getopt(argc, argv, "s:t:c:g:n:p:e:j:r:T:R:C:D:K:V:ki")) != -1;) {
        double number = optarg ? strtod(optarg, NULL) : 0;
        // clang-format off
        switch (option) {
        case 's': settings.task.type = (SvmType)number; break;
        case 't': settings.kernel.type = (AccelKernelType)number; break;
        case 'c': settings.task.c = number; break;
        case 'g': settings.kernel.gamma = number; break;
        case 'n': settings.task.nu = number; break;
        case 'p': settings.task.epsilon = number; break;
        case 'e': settings.task.tolerance = number; break;
        case 'j': settings.device.threads = (unsigned)number; break;
        case 'r': settings.repeats = (long)number; break;
        case 'T': settings.test_file = optarg; break;
        case 'R': settings.shape.rows = (size_t)number; break;
        case 'C': settings.shape.columns = (size_t)number; break;
        case 'D': settings.shape.density = number; break;
        case 'K': settings.classes = (size_t)number; break;
        case 'V': settings.values_of_c = (size_t)fmax(number, 1); break;
        case 'k': settings.times_kernels = true; break;
        case 'i': settings.only_identifies = true; break;
        default: die("unknown option");
        }
        // clang-format on
    }
    if (argc - optind != (settings.shape.rows || settings.only_identifies ? 1 : 2))
        die("name a device, and either a file or -R ROWS");
    return settings;
}

/* Each row takes the class of the early row that it is most like. */
static double *generate_classes(const AccelMatrix *x, size_t classes)
{
    const AccelKernel likeness = {.type = ACCEL_LINEAR};
    double *y = sample_alloc(x->rows, sizeof *y);
    for (size_t r = 0; r < x->rows; r++) {
        double most = -INFINITY;
        for (size_t c = 0; c < smaller(classes, x->rows); c++) {
            double product = reference_kernel(&likeness, x, r, x, c);
            y[r] = product > most ? (double)c : y[r];
            most = fmax(most, product);
        }
    }
    return y;
}

static Labelled generate(const Settings *settings)
{
    AccelMatrix x = sample_matrix(&settings->shape, 1);
    return (Labelled){x, settings->classes > 2 ? generate_classes(&x, settings->classes)
                                               : sample_labels(&x, 2)};
}

typedef struct {
    double classes[MOST_CLASSES];
    size_t class_count;
    FitTask *tasks;
    Fit *fits;
    size_t count;
} Work;

static void find_classes(Work *work, const Labelled *train)
{
    for (size_t r = 0; r < train->x.rows; r++) {
        size_t c = 0;
        while (c < work->class_count && work->classes[c] != train->y[r])
            c++;
        if (c == MOST_CLASSES)
            die("there are too many classes: for a regression, give -s 3");
        work->classes[c] = train->y[r];
        work->class_count += c == work->class_count;
    }
    if (work->class_count < 2)
        die("there is only one class");
}

/* Of two classes' rows, or of all rows if the type has no classes. */
static void add_tasks(Work *work, const Settings *settings, const Labelled *train, double first,
                      double second)
{
    bool classifies = svm_is_classifier(settings->task.type);
    for (size_t value = 0; value < settings->values_of_c; value++) {
        FitTask *task = &work->tasks[work->count++];
        uint32_t *rows = sample_alloc(train->x.rows, sizeof *rows);
        double *y = sample_alloc(train->x.rows, sizeof *y);
        *task = settings->task;
        task->c = ldexp(task->c, -(int)value);
        task->rows = rows;
        task->y = y;
        for (size_t r = 0; r < train->x.rows; r++) {
            rows[task->count] = r;
            y[task->count] = !classifies ? train->y[r] : train->y[r] == first ? 1 : -1;
            task->count += !classifies || train->y[r] == first || train->y[r] == second;
        }
    }
}

static Work plan_work(const Settings *settings, const Labelled *train)
{
    Work work = {0};
    if (svm_is_classifier(settings->task.type))
        find_classes(&work, train);
    size_t classes = larger(work.class_count, 2);
    work.tasks = sample_alloc(class_pairs(classes) * settings->values_of_c, sizeof *work.tasks);
    work.fits = sample_alloc(class_pairs(classes) * settings->values_of_c, sizeof *work.fits);
    for (size_t first = 0; first < classes; first++)
        for (size_t second = first + 1; second < classes; second++)
            add_tasks(&work, settings, train, work.classes[first], work.classes[second]);
    return work;
}

static void work_clear(Work *work)
{
    for (size_t t = 0; t < work->count; t++) {
        free((void *)work->tasks[t].rows);
        free((void *)work->tasks[t].y);
        fit_clear(&work->fits[t]);
    }
    free(work->tasks);
    free(work->fits);
}

/* Of a fit with two classes. */
static void report_accuracy(const Settings *settings, const Labelled *train, const Work *work,
                            Accel *accel)
{
    Labelled test = read_libsvm(settings->test_file);
    uint64_t class_start[] = {0, train->x.rows, train->x.rows};
    DecisionFunctions functions = {settings->kernel, train->x,         2,
                                   class_start,      work->fits->coef, .rho = &work->fits->rho};
    AUTO_FREE double *values = sample_alloc(test.x.rows, sizeof *values);
    Fault fault;
    Decider *decider = decider_new(&functions, &fault);
    if (!decider || !decider_run(decider, accel, &test.x, DECIDE_SIGNS, values, &fault))
        die(fault.message);
    size_t right = 0;
    for (size_t r = 0; r < test.x.rows; r++)
        right += (values[r] > 0) == (test.y[r] == work->classes[0]);
    printf("test accuracy %.4f\n", (double)right / (double)test.x.rows);
    decider_free(decider);
    sample_free(&test.x);
    free(test.y);
}

/* From rows in the host's memory to audited fits. */
static double time_work(const Settings *settings, Accel *accel, const AccelMatrix *x, Work *work)
{
    for (size_t t = 0; t < work->count; t++)
        fit_clear(&work->fits[t]);
    Fault fault;
    double began = omp_get_wtime();
    Gram *gram = gram_new(accel, x, &settings->kernel, PRECISION_AUTO, &fault);
    if (!gram || !fit_all(smo_fit, gram, work->tasks, work->count, NULL, work->fits, &fault))
        die(fault.message);
    double seconds = omp_get_wtime() - began;
    gram_free(gram);
    return seconds;
}

static void report_totals(const Work *work, double seconds)
{
    Fit all = {0};
    for (const Fit *fit = work->fits; fit < work->fits + work->count; fit++) {
        all.objective += fit->objective;
        all.rounds += fit->rounds;
        all.iterations += fit->iterations;
        all.kernel_evaluations += fit->kernel_evaluations;
        all.audit_error = fmax(all.audit_error, fit->audit_error);
        all.precision = fit->precision == ACCEL_FLOAT64 ? ACCEL_FLOAT64 : all.precision;
    }
    printf("%.4f s, objective %.3f, %zu fit%s, %llu rounds, %llu iterations, %.1fM kernel values, "
           "float%d, audit %.1e\n",
           seconds, all.objective, work->count, work->count == 1 ? "" : "s",
           (unsigned long long)all.rounds, (unsigned long long)all.iterations,
           (double)all.kernel_evaluations / 1e6, all.precision == ACCEL_FLOAT32 ? 32 : 64,
           all.audit_error);
}

static Accel *open_device(const char *id, const AccelOptions *options)
{
    AccelError error;
    Accel *accel = accel_open(id, options, &error);
    if (!accel)
        die(error.message);
    return accel;
}

/* The first of its two runs loads the kernels. */
static void report_kernels(const char *id, Settings *settings, const AccelMatrix *x, Work *work)
{
    settings->device.time_kernels = true;
    Accel *accel = open_device(id, &settings->device);
    AccelUsage usage[2] = {{0}};
    for (size_t run = 0; accel->plugin->usage && run < 2; run++) {
        time_work(settings, accel, x, work);
        accel->plugin->usage(accel->device, &usage[run]);
    }
    for (size_t k = 0; usage[1].kernels[k].name; k++) {
        uint64_t launches = usage[1].kernels[k].launches - usage[0].kernels[k].launches;
        if (launches)
            printf("%-12s %8.4f s %6llu launches\n", usage[1].kernels[k].name,
                   usage[1].kernels[k].seconds - usage[0].kernels[k].seconds,
                   (unsigned long long)launches);
    }
    accel_close(accel);
}

static const char *kind_of(const AccelInfo *info)
{
    if (info->simulated)
        return "simulator";
    return info->last_resort || info->abilities & ABILITY_HOST ? "processor" : "gpu";
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    setvbuf(stdout, NULL, _IOLBF, 0);
    Settings settings = read_settings(argc, argv);
    Accel *accel = open_device(argv[optind], &settings.device);
    if (settings.only_identifies) {
        printf("%s %s\n", kind_of(&accel->info), accel->info.name);
        accel_close(accel);
        return 0;
    }

    Labelled train = settings.shape.rows ? generate(&settings) : read_libsvm(argv[optind + 1]);
    if (settings.kernel.gamma == 0)
        settings.kernel.gamma = 1 / ((double)train.x.columns * settings.shape.density);
    Work work = plan_work(&settings, &train);
    double best = INFINITY;
    for (long repeat = 0; repeat < settings.repeats; repeat++)
        best = fmin(best, time_work(&settings, accel, &train.x, &work));
    report_totals(&work, best);
    if (settings.test_file && work.class_count == 2)
        report_accuracy(&settings, &train, &work, accel);
    accel_close(accel);
    if (settings.times_kernels)
        report_kernels(argv[optind], &settings, &train.x, &work);

    work_clear(&work);
    sample_free(&train.x);
    free(train.y);
    return 0;
}
