/* From decision values to a class and to probabilities, as decision.c and probability.c do it. */
#include "core/model/formats/onnx/stages.h"

#include "core/model/probability.h"

/* From the first class's share of each pair: those shares, and then the second classes'. */
static const char *with_complement(OnnxGraph *graph, const char *share)
{
    const char *rest = ONNX_OP(graph, "Sub", onnx_number(graph, 1), share);
    return onnx_op_with(graph, "Concat", "axis", 1, NAMES(share, rest));
}

/* A square for each row, whose item i, j is class i's share against class j, or 0 if i is j. */
static const char *shares_by_class(OnnxGraph *graph, const char *share, size_t classes)
{
    size_t pairs = class_pairs(classes);
    g_autofree int64_t *places = g_new(int64_t, classes * classes);
    for (size_t i = 0; i < classes; i++)
        for (size_t j = 0; j < classes; j++)
            places[i * classes + j] =
                i == j ? 2 * pairs : pair_index(i, j, classes) + (i > j) * pairs;
    const char *padded =
        ONNX_OP(graph, "Pad", with_complement(graph, share), ONNX_INTEGERS(graph, 0, 0, 0, 1));
    const char *flat = onnx_columns(graph, padded, places, classes * classes);
    return ONNX_OP(graph, "Reshape", flat, ONNX_INTEGERS(graph, -1, classes, classes));
}

const char *onnx_winner(OnnxGraph *graph, const Model *model, const char *decisions)
{
    if (stand_against_rest(&model->functions))
        return onnx_op_with(graph, "ArgMax", "axis", 1, NAMES(decisions));
    const char *won =
        onnx_cast(graph, ONNX_OP(graph, "Greater", decisions, onnx_number(graph, 0)), ONNX_DOUBLE);
    const char *votes =
        onnx_reduce(graph, "ReduceSum", shares_by_class(graph, won, model->labels.count), false);
    return onnx_op_with(graph, "ArgMax", "axis", 1, NAMES(votes));
}

static const char *short_of_certainty(OnnxGraph *graph, const char *chances, double doubt)
{
    return ONNX_OP(graph, "Clip", chances, onnx_number(graph, doubt),
                   onnx_number(graph, 1 - doubt));
}

static const char *pair_chances(OnnxGraph *graph, const Model *model, const char *decisions)
{
    size_t pairs = function_count(&model->functions);
    const char *z =
        ONNX_OP(graph, "Mul", decisions, onnx_list(graph, ONNX_DOUBLE, model->prob_a, pairs));
    z = ONNX_OP(graph, "Add", z, onnx_list(graph, ONNX_DOUBLE, model->prob_b, pairs));
    return short_of_certainty(graph, ONNX_OP(graph, "Sigmoid", ONNX_OP(graph, "Neg", z)),
                              LEAST_CHANCE);
}

static const char *dot(OnnxGraph *graph, const char *a, const char *b)
{
    return onnx_reduce(graph, "ReduceSum", ONNX_OP(graph, "Mul", a, b), true);
}

/* The matrix Q of Wu, Lin and Weng, for each row. */
static const char *coupling_matrix(OnnxGraph *graph, const char *chances, const char *identity,
                                   size_t classes)
{
    const char *r = shares_by_class(graph, chances, classes);
    OnnxNode *transpose = onnx_node(graph, "Transpose", NAMES(r), 1);
    onnx_set_integers(graph, transpose, "perm", (int64_t[]){0, 2, 1}, 3);
    const char *against = transpose->output[0];
    const char *diagonal = ONNX_OP(graph, "Mul", dot(graph, against, against), identity);
    return ONNX_OP(graph, "Sub", diagonal, ONNX_OP(graph, "Mul", r, against));
}

/* (value + step * direction) / (1 + step) */
static const char *move(OnnxGraph *graph, const char *value, const char *step,
                        const char *direction)
{
    const char *moved = ONNX_OP(graph, "Add", value, ONNX_OP(graph, "Mul", step, direction));
    return ONNX_OP(graph, "Div", moved, ONNX_OP(graph, "Add", step, onnx_number(graph, 1)));
}

typedef struct {
    size_t classes;
    const char *q;
    const char *identity;
} Coupling;

/* Improves p a class at a time, in those rows where `unsettled` is 1. */
static const char *sweep(OnnxGraph *graph, const Coupling *coupling, const char *p, const char *qp,
                         const char *unsettled)
{
    const char *i = onnx_loop_begin(graph, onnx_integer(graph, coupling->classes));
    p = onnx_loop_carry(graph, p);
    qp = onnx_loop_carry(graph, qp);
    const char *unit = ONNX_OP(graph, "Gather", coupling->identity, i);
    const char *row = onnx_op_with(graph, "Gather", "axis", 1, NAMES(coupling->q, i));
    const char *gap = ONNX_OP(graph, "Sub", dot(graph, p, qp), dot(graph, unit, qp));
    const char *step =
        ONNX_OP(graph, "Mul", ONNX_OP(graph, "Div", gap, dot(graph, unit, row)), unsettled);
    onnx_loop_output(graph, move(graph, p, step, unit), ONNX_DOUBLE);
    onnx_loop_output(graph, move(graph, qp, step, row), ONNX_DOUBLE);
    return onnx_loop_end(graph, NULL)[0];
}

static void fill_identity(G_GNUC_UNUSED const OnnxMatrix *matrix, size_t row, double *values)
{
    values[row] = 1;
}

/* Minimises p' Q p. */
static const char *couple(OnnxGraph *graph, const char *chances, size_t classes)
{
    Coupling coupling = {.classes = classes};
    coupling.identity = onnx_matrix(graph, (OnnxMatrix){classes, classes, fill_identity, NULL});
    coupling.q = coupling_matrix(graph, chances, coupling.identity, classes);
    const char *shape =
        ONNX_OP(graph, "Gather", ONNX_OP(graph, "Shape", coupling.q), ONNX_INTEGERS(graph, 0, 1));
    const char *even = ONNX_OP(graph, "Expand", onnx_number(graph, 1.0 / classes), shape);

    onnx_loop_begin(graph, onnx_integer(graph, MAX(classes, COUPLING_SWEEPS)));
    const char *p = onnx_loop_carry(graph, even);
    const char *terms =
        ONNX_OP(graph, "Mul", coupling.q, ONNX_OP(graph, "Unsqueeze", p, ONNX_INTEGERS(graph, 1)));
    const char *qp = onnx_reduce(graph, "ReduceSum", terms, false);
    const char *gaps = ONNX_OP(graph, "Abs", ONNX_OP(graph, "Sub", qp, dot(graph, p, qp)));
    const char *settled = ONNX_OP(graph, "Less", onnx_reduce(graph, "ReduceMax", gaps, true),
                                  onnx_number(graph, COUPLING_TOLERANCE / classes));
    const char *unsettled = onnx_cast(graph, ONNX_OP(graph, "Not", settled), ONNX_DOUBLE);
    onnx_loop_output(graph, sweep(graph, &coupling, p, qp, unsettled), ONNX_DOUBLE);
    const char *any = onnx_op_with(graph, "ReduceMax", "keepdims", false, NAMES(unsettled));
    return onnx_loop_end(graph, onnx_cast(graph, any, ONNX_BOOL))[0];
}

/* The share of the density marks that each decision value reaches. */
static const char *chance_of_inside(OnnxGraph *graph, const double *marks, const char *decisions)
{
    const char *reached = ONNX_OP(
        graph, "LessOrEqual", onnx_list(graph, ONNX_DOUBLE, marks, MODEL_DENSITY_MARKS), decisions);
    const char *count =
        onnx_reduce(graph, "ReduceSum", onnx_cast(graph, reached, ONNX_DOUBLE), true);
    return short_of_certainty(graph,
                              ONNX_OP(graph, "Div", count, onnx_number(graph, MODEL_DENSITY_MARKS)),
                              DENSITY_DOUBT);
}

const char *onnx_probabilities(OnnxGraph *graph, const Model *model, const char *decisions)
{
    const Labels *labels = &model->labels;
    if (!model_has_probabilities(model))
        return NULL;
    const char *chances = model->density_marks
                              ? chance_of_inside(graph, model->density_marks, decisions)
                              : pair_chances(graph, model, decisions);
    if (stand_against_rest(&model->functions))
        return ONNX_OP(graph, "Div", chances, onnx_reduce(graph, "ReduceSum", chances, true));
    if (labels->count > 2)
        return couple(graph, chances, labels->count);
    const int64_t listed[] = {labels_listed(labels, 0), labels_listed(labels, 1)};
    return onnx_columns(graph, with_complement(graph, chances), listed, 2);
}
