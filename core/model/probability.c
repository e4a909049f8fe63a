#include "core/model/probability.h"

#include <math.h>

static double total_weight(const Scores *scores)
{
    return sum_of_weights(scores->weight, scores->count);
}

/* 1 / (1 + exp(z)), without overflow. */
static double chance_at(double z)
{
    double small = exp(-fabs(z));
    return (z >= 0 ? small : 1) / (1 + small);
}

double sigmoid_chance(Sigmoid sigmoid, double decision)
{
    return chance_at(sigmoid.a * decision + sigmoid.b);
}

/* The cross-entropy at one sigmoid, with its derivatives by a and b. */
typedef struct {
    double value;
    double da, db;
    double daa, dab, dbb;
} Loss;

static void add_loss(Loss *loss, Sigmoid sigmoid, const Scores *scores, double target)
{
    for (size_t i = 0; i < scores->count; i++) {
        double f = scores->value[i], weight = weight_or_one(scores->weight, i);
        double z = sigmoid.a * f + sigmoid.b, chance = chance_at(z);
        double slope = weight * (target - chance), curve = weight * chance * (1 - chance);
        loss->value += weight * ((target - (z < 0)) * z + log1p(exp(-fabs(z))));
        loss->da += slope * f;
        loss->db += slope;
        loss->daa += curve * f * f;
        loss->dab += curve * f;
        loss->dbb += curve;
    }
}

typedef struct {
    const Scores *first, *second;
    double first_target, second_target;
} Targets;

static Loss loss_at(const Targets *targets, Sigmoid sigmoid)
{
    const double ridge = 1e-12; /* equal scores leave the Hessian singular */
    Loss loss = {.daa = ridge, .dbb = ridge};
    add_loss(&loss, sigmoid, targets->first, targets->first_target);
    add_loss(&loss, sigmoid, targets->second, targets->second_target);
    return loss;
}

/* Takes as much of a Newton step as lowers the loss enough, and says whether any did. */
static bool descend(const Targets *targets, Sigmoid *sigmoid, Loss *loss)
{
    double determinant = loss->daa * loss->dbb - loss->dab * loss->dab;
    Sigmoid step = {(loss->dab * loss->db - loss->dbb * loss->da) / determinant,
                    (loss->dab * loss->da - loss->daa * loss->db) / determinant};
    double slope = loss->da * step.a + loss->db * step.b;
    for (int halvings = 0; halvings < 32 && slope < 0; halvings++) {
        double length = ldexp(1, -halvings);
        Sigmoid trial = {sigmoid->a + length * step.a, sigmoid->b + length * step.b};
        Loss there = loss_at(targets, trial);
        if (there.value < loss->value + 1e-4 * length * slope) {
            *sigmoid = trial;
            *loss = there;
            return true;
        }
    }
    return false;
}

/* Newton's method with backtracking, on targets that stop short of 0 and 1 as Platt's do. */
Sigmoid sigmoid_fit(const Scores *first, const Scores *second)
{
    double firsts = total_weight(first), seconds = total_weight(second);
    Targets targets = {first, second, (firsts + 1) / (firsts + 2), 1 / (seconds + 2)};
    Sigmoid sigmoid = {0, log((seconds + 1) / (firsts + 1))};
    Loss loss = loss_at(&targets, sigmoid);
    double flat = 1e-8 * (firsts + seconds);
    for (int step = 0; step < 100 && fmax(fabs(loss.da), fabs(loss.db)) > flat; step++)
        if (!descend(&targets, &sigmoid, &loss))
            break;
    return sigmoid;
}

static double mean_size_up_to(const Scores *residuals, double limit)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < residuals->count; i++) {
        if (fabs(residuals->value[i]) <= limit) {
            sum += weight_or_one(residuals->weight, i) * fabs(residuals->value[i]);
            total += weight_or_one(residuals->weight, i);
        }
    }
    return sum / total;
}

/* As in LIBSVM, residuals beyond five standard deviations are left out. */
double laplace_fit(const Scores *residuals)
{
    return mean_size_up_to(residuals, 5 * M_SQRT2 * mean_size_up_to(residuals, INFINITY));
}

static double pair_chance(double decision, double a, double b)
{
    return fmin(fmax(sigmoid_chance((Sigmoid){a, b}, decision), LEAST_CHANCE), 1 - LEAST_CHANCE);
}

/* Sets qp to Q p, and returns p' Q p. */
static double multiply(size_t classes, const double *q, const double *p, double *qp)
{
    double pqp = 0;
    for (size_t i = 0; i < classes; i++) {
        qp[i] = 0;
        for (size_t j = 0; j < classes; j++)
            qp[i] += q[i * classes + j] * p[j];
        pqp += p[i] * qp[i];
    }
    return pqp;
}

/* Minimises p' Q p over probabilities, a class at a time. It starts and stops where LIBSVM does,
 * so that one model gives the same probabilities in both. */
static void minimise(size_t classes, const double *q, double *qp, double *p)
{
    for (size_t i = 0; i < classes; i++)
        p[i] = 1.0 / classes;
    for (size_t sweep = 0; sweep < MAX(classes, COUPLING_SWEEPS); sweep++) {
        double pqp = multiply(classes, q, p, qp), worst = 0;
        for (size_t i = 0; i < classes; i++)
            worst = fmax(worst, fabs(qp[i] - pqp));
        if (worst < COUPLING_TOLERANCE / classes)
            return;

        for (size_t i = 0; i < classes; i++) {
            const double *row = q + i * classes;
            double step = (pqp - qp[i]) / row[i], shrink = 1 / (1 + step);
            pqp = (pqp + step * (step * row[i] + 2 * qp[i])) * shrink * shrink;
            p[i] += step;
            for (size_t j = 0; j < classes; j++) {
                qp[j] = (qp[j] + step * row[j]) * shrink;
                p[j] *= shrink;
            }
        }
    }
}

/* Wu, Lin and Weng's second method: with r_ij the chance of i against j, p' Q p is the sum over
 * pairs of (r_ji p_i - r_ij p_j)^2. */
void couple_pairs(size_t classes, const double *decision, const double *a, const double *b,
                  double *scratch, double *probability)
{
    if (classes == 2) {
        probability[0] = pair_chance(*decision, *a, *b);
        probability[1] = 1 - probability[0];
        return;
    }
    double *q = scratch;
    for (size_t i = 0; i < classes; i++)
        q[i * classes + i] = 0;
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        size_t i = pair.first, j = pair.second;
        double r = pair_chance(decision[pair.index], a[pair.index], b[pair.index]);
        q[i * classes + i] += (1 - r) * (1 - r);
        q[j * classes + j] += r * r;
        q[i * classes + j] = q[j * classes + i] = -r * (1 - r);
    }
    minimise(classes, q, scratch + classes * classes, probability);
}

Sigmoid sigmoid_flat(const Scores *first, const Scores *second)
{
    return (Sigmoid){0, log((total_weight(second) + 1) / (total_weight(first) + 1))};
}

/* How many of the first rows weigh no more than this together. */
static size_t rows_within(const Scores *scores, double weight)
{
    size_t rows = 0;
    while (rows < scores->count && (weight -= weight_or_one(scores->weight, rows)) >= 0)
        rows++;
    return rows;
}

void density_marks_fit(const Scores *sorted, double marks[MODEL_DENSITY_MARKS])
{
    const size_t half = MODEL_DENSITY_MARKS / 2;
    Scores outside = {0, sorted->value, sorted->weight};
    while (outside.count < sorted->count && sorted->value[outside.count] < 0)
        outside.count++;
    Scores inside = {sorted->count - outside.count, sorted->value + outside.count,
                     sorted->weight ? sorted->weight + outside.count : NULL};

    double edges[MODEL_DENSITY_MARKS + 1] = {0};
    for (size_t i = 0; outside.count && i < half; i++)
        edges[i] = outside.value[rows_within(&outside, total_weight(&outside) * i / half)];
    for (size_t i = 1; inside.count && i <= half; i++)
        edges[half + i] =
            inside.value[MAX(rows_within(&inside, total_weight(&inside) * i / half), 1) - 1];
    for (size_t i = 0; i < MODEL_DENSITY_MARKS; i++)
        marks[i] = (edges[i] + edges[i + 1]) / 2;
}

/* LIBSVM's rule: the share of the marks that the value reaches, short of certainty. */
static double chance_of_inside(const double *marks, double decision)
{
    size_t reached = 0;
    while (reached < MODEL_DENSITY_MARKS && decision >= marks[reached])
        reached++;
    return CLAMP((double)reached / MODEL_DENSITY_MARKS, DENSITY_DOUBT, 1 - DENSITY_DOUBT);
}

/* Each class's chance against the rest, as a share of their sum. */
static void share_chances(const Model *model, const double *decision, double *probability)
{
    double sum = 0;
    for (size_t c = 0; c < model->labels.count; c++)
        sum += probability[c] = pair_chance(decision[c], model->prob_a[c], model->prob_b[c]);
    for (size_t c = 0; c < model->labels.count; c++)
        probability[c] /= sum;
}

void class_probabilities(const Model *model, const double *decision, double *scratch,
                         double *probability)
{
    if (model->density_marks) {
        probability[0] = chance_of_inside(model->density_marks, *decision);
        probability[1] = 1 - probability[0];
    } else if (stand_against_rest(&model->functions)) {
        share_chances(model, decision, probability);
    } else {
        couple_pairs(model->labels.count, decision, model->prob_a, model->prob_b, scratch,
                     probability);
    }
}

size_t likeliest_class(const double *probability, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        if (probability[c] > probability[best])
            best = c;
    return best;
}
