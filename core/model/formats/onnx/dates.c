/* A date's columns from its seconds since 1970, as core/data/date_encoding.c makes them. */
#include "core/data/date.h"
#include "core/model/formats/onnx/stages.h"

static const char *by_integer(OnnxGraph *graph, const char *name, const char *value,
                              int64_t integer)
{
    return ONNX_OP(graph, name, value, onnx_integer(graph, integer));
}

static const char *by_number(OnnxGraph *graph, const char *name, const char *value, double number)
{
    return ONNX_OP(graph, name, value, onnx_number(graph, number));
}

/* value / first - value / second */
static const char *quotients_apart(OnnxGraph *graph, const char *value, int64_t first,
                                   int64_t second)
{
    return ONNX_OP(graph, "Sub", by_integer(graph, "Div", value, first),
                   by_integer(graph, "Div", value, second));
}

static void find_places(OnnxGraph *graph, const char *seconds, const char *places[DATE_CYCLES])
{
    const char *since =
        onnx_cast(graph, by_number(graph, "Add", seconds, (double)DAYS_BEFORE_1970 * DAY_SECONDS),
                  ONNX_INT64);
    const char *days = by_integer(graph, "Div", since, DAY_SECONDS);
    const char *of_era = by_integer(graph, "Mod", days, 146097);
    const char *plain_days = ONNX_OP(graph, "Add", quotients_apart(graph, of_era, 1, 1460),
                                     quotients_apart(graph, of_era, 36524, 146096));
    const char *years = by_integer(graph, "Div", plain_days, 365);
    const char *year_start = ONNX_OP(graph, "Add", by_integer(graph, "Mul", years, 365),
                                     quotients_apart(graph, years, 4, 100));
    places[CYCLE_DAY] = by_integer(graph, "Mod", since, DAY_SECONDS);
    places[CYCLE_WEEK] = by_integer(graph, "Mod", days, 7);
    places[CYCLE_YEAR] = ONNX_OP(graph, "Sub", of_era, year_start);
    const char *fifths =
        by_integer(graph, "Add", by_integer(graph, "Mul", places[CYCLE_YEAR], 5), 2);
    places[CYCLE_MONTH] = by_integer(graph, "Div", by_integer(graph, "Mod", fifths, 153), 5);
}

const char *onnx_date_columns(OnnxGraph *graph, const DateEncoding *encoding, const char *input)
{
    const char *missing = onnx_is_nan(graph, input);
    const char *seconds = ONNX_OP(graph, "Where", missing, onnx_number(graph, 0), input);
    const char *held =
        by_number(graph, "Min", by_number(graph, "Max", seconds, encoding->first), encoding->last);
    const char *parts[DATE_COLUMNS] = {0}, **part = parts, *places[DATE_CYCLES];
    *part++ =
        by_number(graph, "Mul", by_number(graph, "Sub", held, encoding->mean), encoding->factor);
    find_places(graph, seconds, places);
    for (DateCycle c = 0; c < DATE_CYCLES; c++) {
        const char *angle = by_number(graph, "Mul", onnx_cast(graph, places[c], ONNX_DOUBLE),
                                      2 * G_PI / CYCLES[c].length);
        /* Runtimes have Cos only for float32. */
        const char *turned = by_number(graph, "Add", angle, G_PI_2);
        *part++ = by_number(graph, "Mul", ONNX_OP(graph, "Sin", angle), encoding->radius[c]);
        *part++ = by_number(graph, "Mul", ONNX_OP(graph, "Sin", turned), encoding->radius[c]);
    }
    const char *dated = ONNX_OP(graph, "Where", missing, onnx_number(graph, 0),
                                onnx_op_with(graph, "Concat", "axis", 1, parts));
    const char *flag =
        by_number(graph, "Mul", onnx_cast(graph, missing, ONNX_DOUBLE), encoding->missing);
    return onnx_op_with(graph, "Concat", "axis", 1, NAMES(dated, flag));
}
