#pragma once

#include "accel/matrix.h"

/* The amount, or 0 if the value is. Unlike a conditional, it leaves the compiler no branch to keep,
 * so a loop that uses it can be vectorised. */
SPECIALISED double unless_zero(double value, double amount)
{
    union {
        double real;
        uint64_t bits;
    } kept = {amount};
    kept.bits &= -(uint64_t)(value != 0);
    return kept.real;
}
