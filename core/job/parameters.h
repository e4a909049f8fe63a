/* The table of a job's parameters: what each may be, where it goes, and to which jobs it applies.
 */
#pragma once

#include "core/job/spec.h"

/* The jobs to which a parameter applies. */
typedef enum {
    ALL_JOBS,
    WITH_C,
    WITH_NU,
    WITH_EPSILON,
    WITH_CLASSES,
    WITH_CLUSTERS,
    WITH_MODEL,
    WITH_GAMMA,
    WITH_DEGREE,
    WITH_COEF0,
    WITH_SCORE,
    WITH_SMO,
    WITH_GILBERT,
    WITH_QR,
} Scope;

bool in_scope(const JobSpec *spec, Scope scope);
/* "the type epsilon_svr" */
const char *scope_text(Scope scope);

typedef enum {
    TEXT,     /* char * */
    CHOICE,   /* an enum */
    FLAG,     /* bool */
    INTEGER,  /* int64_t, from `least` to `most` */
    UNSIGNED, /* the same, as an unsigned */
    REAL,     /* double, from `least` */
    POSITIVE, /* double, above 0 and up to `most` */
    GAMMA,
    CLASS_WEIGHT,
    LABEL,
    GILBERT, /* an object, which gilbert_spec_read() reads */
    QR,      /* and one for qr_spec_read() */
    SEARCH,
} Kind;

typedef struct {
    const char *name;
    size_t offset;
    Kind kind;
    Scope scope;
    const char *const *choices;
    double least;
    double most;
    bool zero_is_absent;
    const char *elsewhere; /* its name in scikit-learn, for advice */
} Parameter;

/* The last has no name. */
extern const Parameter PARAMETERS[];

const Parameter *parameter_find(const char *name);
/* Says whether the value is a good one. The field is of no use if it is not. */
bool parameter_read(JobSpec *spec, const Parameter *parameter, json_t *value);
/* NULL for one that is absent. */
json_t *parameter_json(const JobSpec *spec, const Parameter *parameter);
/* "a number above 0", for g_free(). */
char *parameter_good_values(const Parameter *parameter);

bool says_auto(json_t *value);
