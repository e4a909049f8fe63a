/* Times the solver on one device, with no library but libc, so that it runs on a bare GPU host.
 *
 *     solve DEVICE [-s TYPE] [-t KERNEL] [-c C] [-g GAMMA] [-n NU] [-p EPSILON] [-e TOLERANCE]
 *                  [-j THREADS] [-r REPEATS] [-T TEST_FILE] (FILE | -R ROWS [-C COLUMNS])
 *
 * Types and kernels have LIBSVM's numbers. Files are clean LIBSVM text; -R generates data. */
#include <math.h>
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "accel/host.h"
#include "core/base/memory.h"
#include "core/decide/decider.h"
#include "core/solver/fit.h"
#include "tests/unit/solver/samples.h"

typedef struct {
    AccelMatrix x;
    double *y;
} Labelled;

typedef struct {
    FitTask task;
    AccelKernel kernel;
    AccelOptions device;
    SampleShape shape;
    long repeats;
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
        .repeats = 1,
    };
    for (int option; (option = getopt(argc, argv, "s:t:c:g:n:p:e:j:r:T:R:C:")) != -1;) {
        double number = option == '?' ? 0 : strtod(optarg, NULL);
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
        default: die("unknown option");
        }
        // clang-format on
    }
    if (argc - optind != (settings.shape.rows ? 1 : 2))
        die("name a device, and either a file or -R ROWS");
    return settings;
}

/* The classes are one label and all the others. */
static void make_binary(Labelled *data, double positive)
{
    for (size_t r = 0; r < data->x.rows; r++)
        data->y[r] = data->y[r] == positive ? 1 : -1;
}

static void report_accuracy(const Settings *settings, const Labelled *train, const Fit *fit,
                            Accel *accel, double positive)
{
    Labelled test = read_libsvm(settings->test_file);
    make_binary(&test, positive);
    uint64_t class_start[] = {0, train->x.rows, train->x.rows};
    DecisionFunctions functions = {settings->kernel, train->x,  2,
                                   class_start,      fit->coef, .rho = &fit->rho};
    AUTO_FREE double *values = sample_alloc(test.x.rows, sizeof *values);
    Fault fault;
    Decider *decider = decider_new(&functions, &fault);
    if (!decider || !decider_run(decider, accel, &test.x, DECIDE_SIGNS, values, &fault))
        die(fault.message);
    size_t right = 0;
    for (size_t r = 0; r < test.x.rows; r++)
        right += (values[r] > 0) == (test.y[r] > 0);
    printf("test accuracy %.4f\n", (double)right / (double)test.x.rows);
    decider_free(decider);
    sample_free(&test.x);
    free(test.y);
}

/* From rows in the host's memory to an audited fit. */
static double time_fit(const Settings *settings, Accel *accel, const AccelMatrix *x, Fit *fit)
{
    Fault fault;
    double began = omp_get_wtime();
    Gram *gram = gram_new(accel, x, &settings->kernel, PRECISION_AUTO, &fault);
    if (!gram || !smo_fit(gram, &settings->task, NULL, fit, &fault))
        die(fault.message);
    double seconds = omp_get_wtime() - began;
    gram_free(gram);
    return seconds;
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    Settings settings = read_settings(argc, argv);
    AccelError error;
    Accel *accel = accel_open(argv[optind], &settings.device, &error);
    if (!accel)
        die(error.message);

    Labelled train;
    if (settings.shape.rows) {
        train.x = sample_matrix(&settings.shape, 1);
        train.y = sample_labels(&train.x, 2);
    } else {
        train = read_libsvm(argv[optind + 1]);
    }
    double positive = train.y[0];
    if (settings.task.type < SVM_ONE_CLASS)
        make_binary(&train, positive);
    if (settings.kernel.gamma == 0)
        settings.kernel.gamma = 1.0 / (double)train.x.columns;
    AUTO_FREE uint32_t *rows = sample_alloc(train.x.rows, sizeof *rows);
    for (size_t r = 0; r < train.x.rows; r++)
        rows[r] = r;
    settings.task.count = train.x.rows;
    settings.task.rows = rows;
    settings.task.y = train.y;

    Fit fit = {0};
    double best = INFINITY;
    for (long repeat = 0; repeat < settings.repeats; repeat++) {
        fit_clear(&fit);
        best = fmin(best, time_fit(&settings, accel, &train.x, &fit));
    }
    printf("%.4f s, objective %.3f, %llu rounds, %llu iterations, %.1fM kernel values, float%d, "
           "audit %.1e\n",
           best, fit.objective, (unsigned long long)fit.rounds, (unsigned long long)fit.iterations,
           (double)fit.kernel_evaluations / 1e6, fit.precision == ACCEL_FLOAT32 ? 32 : 64,
           fit.audit_error);
    if (settings.test_file)
        report_accuracy(&settings, &train, &fit, accel, positive);

    fit_clear(&fit);
    sample_free(&train.x);
    free(train.y);
    accel_close(accel);
    return 0;
}
