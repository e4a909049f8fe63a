#include "core/data/table/dates.h"

#include <math.h>

#include "core/data/diagnostic.h"
#include "core/data/table/identifier.h"

/* Of two orders that both give a date, and give different ones. */
static bool orders_differ(const DateReadings *readings, DateOrder one, DateOrder other)
{
    return islessgreater(readings->seconds[one], readings->seconds[other]);
}

void count_date(DateCounts *counts, const char *cell, uint64_t line)
{
    DateReadings readings;
    if (!date_parse(cell, &readings))
        return;
    counts->count++;
    for (DateOrder order = ORDER_UNKNOWN; order < ORDER_COUNT; order++)
        counts->misfits[order] += isnan(readings.seconds[order]) != 0;
    double plain = readings.seconds[ORDER_UNKNOWN];
    counts->has_days |= !(plain >= 0 && plain <= DAY_SECONDS);
    /* Few write the year first and short, except with dashes. */
    bool dashed = cell[0] && cell[1] && cell[2] == '-';
    counts->may_start_with_year |= dashed;
    bool in_doubt = orders_differ(&readings, ORDER_DMY, ORDER_MDY) ||
                    (dashed && (orders_differ(&readings, ORDER_YMD, ORDER_DMY) ||
                                orders_differ(&readings, ORDER_YMD, ORDER_MDY)));
    if (in_doubt && !counts->ambiguous.text)
        counts->ambiguous = (Example){cell, line};
}

/* A spreadsheet that has lost a column's format saves its dates as serial numbers. */
static bool are_recent_dates(const CellCounts *counts)
{
    /* From 1980, or for serial numbers 1927, up to 2064. */
    static const double RANGES[][2] = {{1e4, 6e4}, {3.2e8, 3e9}, {3.2e11, 3e12}};
    for (size_t r = 0; counts->numbers && r < G_N_ELEMENTS(RANGES); r++)
        if (counts->least >= RANGES[r][0] && counts->greatest <= RANGES[r][1])
            return true;
    return false;
}

bool column_holds_dates(const Column *column)
{
    const CellCounts *counts = &column->counts;
    uint64_t dates = counts->dates.count, others = counts->numbers + counts->words - dates;
    if (column->type == TYPE_DATE || column->type == TYPE_NUMBER)
        return column->type == TYPE_DATE;
    if (!counts->words && (dates ? !others : are_recent_dates(counts)))
        return (dates || column_is_named_as_date(column)) && !column_is_named_as_id(column);
    return dates > others && (others <= STRAY_WORDS || 10 * others <= dates);
}

static bool refuse_order(const Sheet *sheet, const Column *column, bool year_first, Fault *fault)
{
    const Example *example = &column->counts.dates.ambiguous;
    fault_set(fault, ERR_AMBIGUOUS_DATE,
              "%s may start with the day%s, and no other cell of the column shows which",
              quote_string(example->text).text,
              year_first ? ", the month or the year" : " or the month");
    fault_advise(fault, "Say date_order=dmy or date_order=mdy%s.",
                 year_first ? " or date_order=ymd" : "");
    return sheet_locate(sheet, example->line, column, fault);
}

bool settle_date_order(const Sheet *sheet, Column *column, Fault *fault)
{
    const DateCounts *counts = &column->counts.dates;
    const uint64_t *misfits = counts->misfits;
    if (sheet->options.date_order)
        column->order = sheet->options.date_order;
    if (sheet->options.date_order || !misfits[ORDER_UNKNOWN] ||
        (column->order && !misfits[column->order]))
        return true;

    column->order = misfits[ORDER_MDY] < misfits[ORDER_DMY] ? ORDER_MDY : ORDER_DMY;
    if (misfits[ORDER_YMD] < misfits[column->order])
        column->order = ORDER_YMD;
    bool year_first = counts->may_start_with_year && !misfits[ORDER_YMD];
    if (!misfits[ORDER_DMY] + !misfits[ORDER_MDY] + year_first < 2)
        return true;
    column->order = ORDER_UNKNOWN;
    return !counts->ambiguous.text || refuse_order(sheet, column, year_first, fault);
}

static bool refuse_cell(const Sheet *sheet, const Column *column, const char *cell, Fault *fault)
{
    fault_set(fault, ERR_BAD_DATE, "%s is not a date, unlike its column", quote_string(cell).text);
    if (sheet->schema || column->forced)
        return fault_advise(fault, "Mend the cell, or name its text in missing=.");
    return fault_advise(fault, "Mend the cell, or name its text in missing=, or the column in %s.",
                        cell_is_number(cell) ? "dates= if this is a serial date" : "ignore=");
}

bool column_date(const Sheet *sheet, const Column *column, const char *cell, double *seconds,
                 Fault *fault)
{
    DateReadings readings;
    if (date_parse(cell, &readings)) {
        DateOrder order = column->order ? column->order : ORDER_DMY; /* if it makes no difference */
        *seconds = readings.seconds[order];
        return !isnan(*seconds) ||
               fault_set(fault, ERR_BAD_DATE, "%s is not a date in its column's order, %s",
                         quote_string(cell).text, date_order_name(order));
    }
    double number;
    bool is_number =
        cell_number(cell, DECIMAL_POINT, &number) || cell_number(cell, DECIMAL_COMMA, &number);
    bool takes_numbers = column->forced || sheet->schema || !column->counts.words;
    *seconds = is_number && takes_numbers ? date_from_number(number) : NAN;
    return !isnan(*seconds) || refuse_cell(sheet, column, cell, fault);
}
