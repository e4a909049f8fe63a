/* The variables of accel/smo.h. */

DEVICE GLOBAL double *dual_array(DeviceDual dual, GLOBAL char *heap, uint64_t array)
{
    return AT(double, heap, dual.arrays) + array * dual.variables;
}

DEVICE Variable variable_at(DeviceDual dual, GLOBAL char *heap, uint32_t v)
{
    Variable x;
    x.beta = dual_array(dual, heap, DUAL_BETA)[v];
    x.lower = dual_array(dual, heap, DUAL_LOWER)[v];
    x.upper = dual_array(dual, heap, DUAL_UPPER)[v];
    return x;
}

DEVICE double gradient_at(DeviceDual dual, GLOBAL char *heap, uint32_t v)
{
    return AT(double, heap, dual.f)[v < dual.rows ? v : v - dual.rows] -
           dual_array(dual, heap, DUAL_TARGET)[v];
}

DEVICE bool can_rise(Variable x)
{
    return x.beta < x.upper;
}

DEVICE bool can_fall(Variable x)
{
    return x.beta > x.lower;
}

DEVICE uint32_t sum_of(DeviceDual dual, Variable x)
{
    return dual.sums == 2 && x.upper > 0;
}

DEVICE uint32_t standing_of(Variable x)
{
    if (can_rise(x) && can_fall(x))
        return STANDING_FREE;
    return x.beta == 0 ? STANDING_ZERO : STANDING_LIMIT;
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
    return x;
}
