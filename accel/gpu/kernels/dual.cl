/* The variables of accel/smo.h. */

enum {
    CAN_RISE = 1,
    CAN_FALL = 2,
};

typedef struct {
    double beta;
    double lower;
    double upper;
    uint32_t sum;
    uint32_t freedom;
} Variable;

DEVICE uint64_t dual_index(DualShape shape, uint64_t array, uint32_t v)
{
    return array * shape.variables + v;
}

DEVICE uint32_t freedom_of(Variable x)
{
    return (x.beta < x.upper ? CAN_RISE : 0) | (x.beta > x.lower ? CAN_FALL : 0);
}

DEVICE uint32_t standing_of(Variable x)
{
    if (x.freedom == (CAN_RISE | CAN_FALL))
        return STANDING_FREE;
    return x.beta == 0 ? STANDING_ZERO : STANDING_LIMIT;
}

DEVICE Variable variable_at(DualShape shape, GLOBAL const double *dual, uint32_t v)
{
    Variable x;
    x.beta = dual[dual_index(shape, DUAL_BETA, v)];
    x.lower = dual[dual_index(shape, DUAL_LOWER, v)];
    x.upper = dual[dual_index(shape, DUAL_UPPER, v)];
    x.sum = shape.sums == 2 && x.upper > 0;
    x.freedom = freedom_of(x);
    return x;
}

DEVICE double gradient_at(DualShape shape, GLOBAL const double *dual, GLOBAL const double *f,
                          uint32_t v)
{
    return f[v < shape.rows ? v : v - shape.rows] - dual[dual_index(shape, DUAL_TARGET, v)];
}

/* A step that uses all the room lands on the bound exactly. */
DEVICE Variable moved(Variable x, double step)
{
    if (step >= x.upper - x.beta)
        x.beta = x.upper;
    else if (step <= x.lower - x.beta)
        x.beta = x.lower;
    else
        x.beta = fmin(fmax(x.beta + step, x.lower), x.upper);
    x.freedom = freedom_of(x);
    return x;
}
