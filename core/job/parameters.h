/* The one table of a job's parameters. It drives parsing and refusal, the command's options, and
 * GET /v1/parameters. The tests hold the manual, the man page and the OpenAPI file to it. */
#pragma once

#include "core/job/spec.h"

typedef struct Parameter Parameter;

/* How one kind of value passes between JSON and its field. */
typedef struct {
    const char *name;
    const char *placeholder; /* in the command's help; NULL for a flag */
    bool (*read)(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault);
    json_t *(*write)(const JobSpec *spec, const Parameter *parameter); /* NULL if it is absent */
} ValueKind;

/* In core/job/values.c. Each has the type of its field beside it. */
extern const ValueKind TEXT;          /* char * */
extern const ValueKind CHOICE;        /* an enum, or the number of a table's row */
extern const ValueKind FLAG;          /* bool */
extern const ValueKind INTEGER;       /* int64_t, from `least` to `most` */
extern const ValueKind UNSIGNED;      /* the same, as an unsigned */
extern const ValueKind REAL;          /* double, from `least` */
extern const ValueKind POSITIVE;      /* double, above 0 and up to `most` */
extern const ValueKind GAMMA;         /* double, or a choice in gamma_rule */
extern const ValueKind THRESHOLD;     /* Threshold */
extern const ValueKind LABEL;         /* GivenLabel */
extern const ValueKind CLASS_WEIGHTS; /* ClassWeights */
extern const ValueKind GRID;          /* Grid */
extern const ValueKind OPTIONS;       /* none: its members are the rows that follow it */

/* In any case. */
bool value_is_word(const json_t *value, const char *word);

/* Any array whose rows begin with their name, and whose last row has none. */
typedef struct {
    const void *rows;
    size_t row_size;
} Choices;

struct Parameter {
    const char *name; /* "qr.rank" is the member "rank" of the object "qr" */
    size_t offset;
    const ValueKind *kind;
    const char *fallback; /* its default, as JSON or a bare word; NULL if it has none */
    const char *help;

    /* The jobs that take it. Names have spaces between them, and NULL stands for all. */
    const char *types;
    const char *solvers;
    KernelParameter kernels; /* those that take this; 0 for all */
    bool needs_score;
    bool needs_warm_start;

    Choices choices;
    double least;
    double most;
    const char *alias;  /* its name in scikit-learn, for advice */
    const char *option; /* in the command, if not its name with dashes; "" if it has none */
    char letter;
};

/* The last has no name. */
extern const Parameter PARAMETERS[];

const Parameter *parameter_find(const char *name);
/* NULL past the last. */
const char *parameter_choice(const Parameter *parameter, size_t index);
/* Null if it has none. */
json_t *parameter_default(const Parameter *parameter);
bool parameter_is_for_type(const Parameter *parameter, const char *type);
/* NULL if it applies to the job. Otherwise where it does, as "the kernel poly", for g_free(). */
char *parameter_applies_only_to(const Parameter *parameter, const JobSpec *spec);

/* Reads an object's members into the job: its own with a NULL `parent`, or else those of OPTIONS.
 */
MUST_CHECK bool parameters_read(JobSpec *spec, const Parameter *parent, json_t *object,
                                Fault *fault);
/* The reverse, for those that apply. */
json_t *parameters_write(const JobSpec *spec, const Parameter *parent);

/* [{name, kind, default, help, ...}], as docs/api.md describes it. */
json_t *parameters_describe(void);
