#include "core/job/parameters.h"

#include "core/job/job_type.h"

#define CLASSIFIERS "c_svc nu_svc"
#define SVMS CLASSIFIERS " one_class epsilon_svr nu_svr"
#define LEARNERS SVMS " kmeans"

#define AT(member) .offset = offsetof(JobSpec, member)
#define ROWS_OF(table) .choices = {table, sizeof *(table)}
/* In the order of the field's enum. */
#define WORDS(...) .choices = {(const char *const[]){__VA_ARGS__, NULL}, sizeof(char *)}

// clang-format off
const Parameter PARAMETERS[] = {
    {"dataset", AT(dataset), &TEXT, NULL, "The id or name of the dataset", .option = ""},
    {"name", AT(name), &TEXT, NULL, "A name for the job and its model"},
    {"type", AT(job_type), &CHOICE, "auto", "What the job does", ROWS_OF(JOB_TYPES)},
    {"solver", AT(solver), &CHOICE, "smo", "How it trains", SVMS, ROWS_OF(SOLVERS)},

    {"gilbert", 0, &OPTIONS, NULL, "Options of that solver", SVMS, "gilbert", .option = ""},
    {"gilbert.steps", AT(gilbert.steps), &CHOICE, "pairwise", "How the nearest points move",
     WORDS("pairwise", "plain")},
    {"gilbert.stop", AT(gilbert.stop), &CHOICE, "gap", "The stopping rule", WORDS("gap", "angle")},
    {"gilbert.bits", AT(gilbert.bits), &UNSIGNED, NULL, "Compute in fixed point, with so many bits",
     .least = GILBERT_LEAST_BITS, .most = GILBERT_MOST_BITS},

    {"qr", 0, &OPTIONS, NULL, "Options of that solver", SVMS, "qr", .option = ""},
    {"qr.rank", AT(qr.rank), &UNSIGNED, "256", "The most landmarks", .least = 1, .most = QR_MAX_RANK},
    {"qr.method", AT(qr.method), &CHOICE, "newton", "How it solves", WORDS("newton", "dual_ascent")},
    {"qr.landmarks", AT(qr.landmarks), &CHOICE, "pivots", "Where the landmarks come from",
     WORDS("pivots", "kmeans")},
    {"qr.centres", AT(model), &TEXT, NULL, "A kmeans model whose centres are the landmarks"},
    {"qr.processes", AT(qr.processes), &UNSIGNED, "1", "MPI processes", .least = 1, .most = 4096},

    {"linear", 0, &OPTIONS, NULL, "Options of that solver", SVMS, "linear", .option = ""},
    {"linear.loss", AT(linear.loss), &CHOICE, "squared_hinge", "What a row's error costs",
     WORDS("squared_hinge", "hinge")},
    {"linear.bias", AT(linear.bias), &REAL, "1", "The constant feature that gives the bias; 0 for none",
     .least = 0},

    {"kernel", AT(kernel.type), &CHOICE, "rbf", "The kernel function", SVMS,
     ROWS_OF(KERNEL_FUNCTIONS), .letter = 'k'},
    {"c", AT(c), &POSITIVE, "1", "The cost of an error; a regression scales the default by its target",
     "c_svc epsilon_svr nu_svr", .most = INFINITY, .letter = 'c'},
    {"nu", AT(nu), &POSITIVE, "0.5", "The most rows that may be errors, as a share; 0.05 for one_class",
     "nu_svc one_class nu_svr", .most = 1},
    {"epsilon", AT(epsilon), &REAL, "0.1", "The error that costs nothing; the default scales by the target",
     "epsilon_svr", .least = 0},
    {"gamma", AT(kernel.gamma), &GAMMA, "scale", "How fast the kernel changes", SVMS,
     .kernels = TAKES_GAMMA, WORDS("scale", "auto"), .letter = 'g'},
    {"degree", AT(kernel.degree), &UNSIGNED, "3", "The polynomial's degree", SVMS,
     .kernels = TAKES_DEGREE, .least = 1, .most = 100},
    {"coef0", AT(kernel.coef0), &REAL, "0", "The constant inside the kernel", SVMS,
     .kernels = TAKES_COEF0, .least = -INFINITY},
    {"tolerance", AT(tolerance), &POSITIVE, "0.001", "When to stop; some types and solvers have their own",
     LEARNERS, .most = INFINITY, .alias = "tol"},
    {"shrinking", AT(smo.shrinking), &FLAG, "true", "Set settled rows aside", SVMS, "smo"},
    {"class_weight", AT(class_weight), &CLASS_WEIGHTS, NULL, "A weight for each class, or balanced",
     CLASSIFIERS, .letter = 'w'},
    {"positive", AT(positive), &LABEL, NULL, "Of two classes, the one to detect; for one_class, the anomalies",
     CLASSIFIERS " one_class", .alias = "pos_label"},
    {"conventions", AT(conventions), &CHOICE, "svmpool", "Whose order of classes and defaults", SVMS,
     WORDS("svmpool", "libsvm")},
    {"probability", AT(probability), &FLAG, "false", "Fit probabilities too", .types = SVMS},
    {"threshold", AT(threshold), &THRESHOLD, NULL,
     "The probability from which a row is positive, or the best for the metric",
     CLASSIFIERS " predict", WORDS("auto")},
    {"target", AT(target), &CHOICE, "none", "Fit the label's logarithm, if it is skewed",
     "epsilon_svr nu_svr", ROWS_OF(TARGET_NAMES)},
    {"seed", AT(seed), &INTEGER, "0", "Shuffles the folds, or picks the first centres", LEARNERS,
     .least = 0, .most = 0x1p53 - 1, .alias = "random_state"},
    {"scale", AT(scale), &CHOICE, "auto", "How columns are scaled", LEARNERS, ROWS_OF(SCALE_NAMES)},
    {"warm_start", AT(warm_start), &TEXT, NULL, "A model to begin at, and to take settings from",
     .types = SVMS},
    {"preprocessing", AT(preprocessing), &CHOICE, NULL,
     "What becomes of that model's scaling: it is kept, unless scale is given", SVMS,
     .needs_warm_start = true, WORDS("refit", "keep")},

    {"folds", AT(folds), &INTEGER, NULL, "Cross-validate with so many folds", SVMS, .least = 2,
     .most = 0x1p32, .alias = "cv", .letter = 'v'},
    {"search", AT(search), &GRID, NULL,
     "Values of c, gamma, nu, epsilon, kernel, target or class_weight to try, or auto", SVMS,
     .letter = 's'},
    {"screening_tolerance", AT(screening_tolerance), &POSITIVE, NULL,
     "Search adaptively, as auto does, with trials at this tolerance", SVMS, .most = INFINITY},
    {"holdout", AT(holdout), &POSITIVE, NULL, "Keep this share of the rows aside, to score on", SVMS,
     .most = 0.9},
    {"split", AT(split), &CHOICE, "auto", "Which rows are held out together", SVMS,
     WORDS("auto", "random", "group", "time")},
    {"importance", AT(importance), &FLAG, "false", "Measure how much each column matters", .types = SVMS},
    {"test_dataset", AT(test_dataset), &TEXT, NULL, "A dataset to score on", SVMS, .option = ""},
    {"promote", 0, &OPTIONS, NULL, "Put the model live if it proves itself", SVMS, .option = ""},
    {"promote.alias", AT(promote_alias), &TEXT, NULL, "Move this alias to the model if it proves itself",
     SVMS, .option = "promote"},
    {"metric", AT(metric), &CHOICE, "accuracy", "The score; mse for a regression", SVMS,
     .needs_score = true, ROWS_OF(METRICS), .alias = "scoring"},

    {"clusters", AT(clusters), &INTEGER, "8", "How many clusters", "kmeans", .least = 1,
     .most = 65536, .alias = "n_clusters"},
    {"init", AT(init), &CHOICE, "kmeans++", "How the first centres are picked", "kmeans",
     WORDS("kmeans++", "forgy")},
    {"restarts", AT(restarts), &INTEGER, "10", "Keep the best of so many starts", "kmeans",
     .least = 1, .most = JOB_MAX_FITS, .alias = "n_init"},
    {"max_iterations", AT(max_iterations), &INTEGER, NULL, "Stop each fit or start after so many",
     LEARNERS, "smo linear", .least = 1, .most = 0x1p53 - 1},

    {"model", AT(model), &TEXT, NULL, "The id or name of the model", "predict", .option = ""},
    {"probabilities", AT(probabilities), &FLAG, "false", "Add probabilities", "predict", .option = ""},
    {"decision_values", AT(decision_values), &FLAG, "false", "Add decision values", "predict",
     .option = ""},

    {"backend", AT(backend), &CHOICE, "auto", "The kind of device", ROWS_OF(BACKENDS)},
    {"precision", AT(precision), &CHOICE, "auto", "Of kernel values", LEARNERS " profile graph",
     WORDS("auto", "float32", "float64")},
    {"time_limit_s", AT(time_limit_s), &POSITIVE, NULL, "Fail after running for so many seconds",
     .most = INFINITY, .option = "time-limit"},
    {"priority", AT(priority), &INTEGER, "0", "Higher runs first", .least = -1e6, .most = 1e6},
    {0},
};
// clang-format on

G_STATIC_ASSERT(G_N_ELEMENTS(PARAMETERS) <= 64); /* JobSpec.given */
