#include "core/cost/rates.h"

#include <glib.h>

#include "core/cost/members.h"

/* Vectors and buses hold half as many values. */
#define FLOAT64_COST 2
/* Reading a kept value from memory, against turning an inner product into one. */
#define READING_COST 2
/* A task of this length counts half as much as a long one. Short ones are mostly overhead. */
#define TELLING_S 0.25
/* A long task moves the rates half of the way, and by at most a factor of two. */
#define CORRECTION_WEIGHT 0.5
#define LARGEST_ERROR 4.0

static const Member MEMBERS[] = {
    MEMBER(DeviceRates, value_s),         MEMBER(DeviceRates, column_s),
    MEMBER(DeviceRates, nonzero_s),       MEMBER(DeviceRates, linear_share),
    MEMBER(DeviceRates, kept_share),      MEMBER(DeviceRates, int16_value_s),
    MEMBER(DeviceRates, int16_column_s),  MEMBER(DeviceRates, call_s),
    MEMBER(DeviceRates, load_s),          MEMBER(DeviceRates, serial_step_s),
    MEMBER(DeviceRates, parallel_step_s), {0},
};

DeviceRates usual_rates(unsigned threads)
{
    double share = 1.0 / MAX(threads, 1);
    return (DeviceRates){
        .value_s = 3e-10 * share,
        .column_s = 3e-11 * share,
        .nonzero_s = 8e-11 * share,
        .linear_share = 0.3,
        .kept_share = USUAL_KEPT_SHARE,
        .call_s = 1e-6,
        .load_s = 5e-9 * share,
        .serial_step_s = 2e-9,
        .parallel_step_s = 2e-9 * share,
    };
}

static double kernel_value_s(const DeviceRates *rates, const JobWork *work, bool linear)
{
    /* A device holds rows in whichever form is faster, and keeps values only if that pays. */
    double product_s = fmin(work->columns * rates->column_s, work->nonzeros * rates->nonzero_s);
    double saved_s =
        fmin(rates->kept_share, 1) * fmax(product_s - READING_COST * rates->value_s, 0);
    double fresh_s = rates->value_s + product_s;
    return linear ? fresh_s * rates->linear_share : fresh_s - saved_s;
}

double rates_seconds(const DeviceRates *rates, const JobWork *work, bool linear, bool float64)
{
    double value_s = kernel_value_s(rates, work, linear) * (float64 ? FLOAT64_COST : 1);
    double int16_s = rates->int16_value_s + work->columns * rates->int16_column_s;
    if (int16_s > 0 && int16_s < value_s)
        value_s -= fmin(work->int16_share, 1) * (value_s - int16_s);
    return work->kernel_values * value_s + work->products * rates->column_s * FLOAT64_COST +
           work->calls * rates->call_s + work->loaded * rates->load_s +
           work->serial_steps * rates->serial_step_s +
           work->parallel_steps * rates->parallel_step_s;
}

void rates_correct(DeviceRates *rates, double expected_s, double actual_s)
{
    if (!(expected_s > 0))
        return;
    double error = CLAMP(actual_s / expected_s, 1 / LARGEST_ERROR, LARGEST_ERROR);
    double factor = pow(error, CORRECTION_WEIGHT * actual_s / (actual_s + TELLING_S));
    rates->value_s *= factor;
    rates->column_s *= factor;
    rates->nonzero_s *= factor;
    rates->int16_value_s *= factor;
    rates->int16_column_s *= factor;
    rates->call_s *= factor;
    rates->load_s *= factor;
    rates->serial_step_s *= factor;
    rates->parallel_step_s *= factor;
}

json_t *rates_json(const DeviceRates *rates)
{
    return members_json(MEMBERS, rates);
}

bool rates_parse(const json_t *json, DeviceRates *rates)
{
    if (json_is_object(json))
        members_parse(MEMBERS, json, rates);
    return json_is_object(json);
}
