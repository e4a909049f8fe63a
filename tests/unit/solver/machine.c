#include "tests/unit/solver/machine.h"

#include <stdlib.h>

#include "core/base/random.h"
#include "core/gram/kernel_functions.h"

void machine_init(Machine *machine, const SampleShape *shape, AccelKernelType type, size_t classes,
                  size_t rows)
{
    Random random = {rows};
    AccelMatrix vectors = sample_matrix(shape, 1);
    double *coef = sample_alloc(shape->rows * (classes - 1), sizeof *coef);
    for (size_t i = 0; i < shape->rows * (classes - 1); i++)
        coef[i] = 2 * random_unit(&random) - 1;
    for (size_t c = 0; c <= classes; c++)
        machine->class_start[c] = c == 1 && classes > 2 ? 0 : shape->rows * c / classes;
    machine->pairs = classes * (classes - 1) / 2;
    for (size_t pair = 0; pair < machine->pairs; pair++)
        machine->rho[pair] = random_unit(&random);
    machine->functions =
        (DecisionFunctions){sample_kernel(type, &vectors), vectors, classes,
                            machine->class_start,          coef,    .rho = machine->rho};

    SampleShape wider = *shape;
    wider.rows = rows;
    wider.columns += 2;
    machine->rows = sample_matrix(&wider, 2);
}

void machine_clear(Machine *machine)
{
    sample_free(&machine->functions.vectors);
    sample_free(&machine->rows);
    free((void *)machine->functions.coef);
}

double class_sum(const Machine *machine, size_t row, size_t own, size_t output)
{
    const DecisionFunctions *functions = &machine->functions;
    double sum = 0;
    for (size_t v = machine->class_start[own]; v < machine->class_start[own + 1]; v++)
        sum += functions->coef[v * (functions->classes - 1) + output] *
               reference_kernel(&functions->kernel, &machine->rows, row, &functions->vectors, v);
    return sum;
}

double two_class_sum(const Machine *machine, size_t row)
{
    return class_sum(machine, row, 0, 0) + class_sum(machine, row, 1, 0);
}

double *decide(const Machine *machine, Accel *accel, DecisionNeed need)
{
    Fault fault;
    double *values = sample_alloc(machine->rows.rows * machine->pairs, sizeof *values);
    Decider *decider = decider_new(&machine->functions, &fault);
    assert_non_null(decider);
    assert_true(decider_run(decider, accel, &machine->rows, need, values, &fault));
    decider_free(decider);
    return values;
}
