#include "core/predict/batch_plan.h"

#include "accel/sizes.h"
#include "core/data/table/cell_grid.h"
#include "core/model/probability.h"
#include "core/predict/scorer.h"

/* Multiply-adds for a thread's turn: some tens of milliseconds. A device gets far longer turns,
 * which repay taking in the vectors. */
static const double TURN_WORK = 1e9;
static const double DEVICE_TURN_WORK = 1e11;

/* Of a batch, whose terms take far more memory. */
static const size_t INPUT_TEXT_BYTES = 1 << 18;

/* What these are worth in multiply-adds. */
static const double ROW_WORK = 1000; /* to check any row, and to vote on it */
static const double TEXT_BYTE_WORK = 30;
static const double COUPLING_WORK = 200; /* for each pair of classes */

static DecisionNeed need_of(const Model *model, const Dataset *rows, const PredictOptions *options)
{
    if (!model->labels.count || options->decision_values || options->probabilities ||
        options->threshold)
        return DECIDE_VALUES;
    if (!can_score(model, rows))
        return DECIDE_WINNER;
    if (options->scored && model->labels.count == 2)
        return DECIDE_SIGNS;
    const AccelMatrix *x = &rows->x;
    DecisionCost exact =
        decider_cost(&model->functions, DECIDE_VALUES, x->rows, matrix_length(x) / x->rows);
    return ranking_need((double)x->rows * exact.row_work);
}

static DecisionCost cost_of(const Model *model, DecisionNeed need, size_t rows, size_t width)
{
    if (model->type != SVM_KMEANS)
        return decider_cost(&model->functions, need, rows, width);
    const AccelMatrix *centres = &model->functions.vectors;
    size_t dense = centres->rows * MIN(centres->columns, matrix_length(centres));
    return (DecisionCost){.row_work = (double)(centres->rows * (width + 1)),
                          .row_step = 1,
                          .memory = dense * sizeof(double) + rows * width * MATRIX_ENTRY_BYTES};
}

/* Every thread gets as many equal batches, unless they would be slight. None is longer than a turn,
 * or than `most`. */
static size_t rows_for_a_turn(const DecisionCost *cost, size_t rows, size_t most, unsigned threads)
{
    double turn = (cost->uses_device ? DEVICE_TURN_WORK : TURN_WORK) / cost->row_work;
    size_t longest = (size_t)MIN(turn + 1, (double)most);
    size_t batches = divide_up(rows, longest * threads) * threads;
    size_t share = MAX(divide_up(rows, batches), (size_t)(SLIGHT_WORK / cost->row_work));
    return MIN(divide_up(share, cost->row_step) * cost->row_step, most);
}

static size_t batch_memory(const Model *model, const Dataset *all, const PredictOptions *options,
                           size_t rows, size_t width)
{
    const DecisionFunctions *functions = &model->functions;
    size_t numbers = rows * (1 + function_count(functions));
    if (options->probabilities)
        numbers += rows * functions->classes + coupling_size(functions);
    size_t copies = all->positional + (model->table != NULL) + (model->scaler.count > 0);
    return numbers * sizeof(double) +
           copies * rows * (sizeof(uint64_t) + width * MATRIX_ENTRY_BYTES) +
           cost_of(model, need_of(model, all, options), rows, width).memory;
}

BatchPlan batch_plan(const Model *model, const Dataset *rows, const PredictOptions *options,
                     size_t row_text, unsigned threads)
{
    const AccelMatrix *x = &rows->x;
    /* A byte of text seldom makes more than one entry. */
    size_t all_input = table_texts(model->table) ? rows->cell_bytes : 0;
    size_t input = divide_up(all_input, x->rows);
    size_t width = divide_up(matrix_length(x), x->rows) + scaler_shifted(&model->scaler) + input +
                   DATE_COLUMNS * table_dates(model->table);
    size_t count = decision_block_rows(&model->functions, x->rows, width);
    if (input)
        count = clamp(INPUT_TEXT_BYTES / input, 1, count);
    if (row_text)
        count = clamp(BATCH_TEXT_BYTES / row_text, 1, count);

    DecisionNeed need = need_of(model, rows, options);
    DecisionCost cost = cost_of(model, need, count, width);
    cost.row_work += ROW_WORK + (double)width + TEXT_BYTE_WORK * (double)(row_text + input);
    if (options->probabilities)
        cost.row_work += COUPLING_WORK * (double)function_count(&model->functions);
    if (threads)
        count = rows_for_a_turn(&cost, x->rows, count, threads);

    /* Text grows by doubling. */
    size_t text = 2 * (count * row_text + (rows->ids && row_text ? BATCH_TEXT_BYTES : 0));
    if (input)
        text += text_scratch_memory(MIN(all_input, CELL_MAX_BYTES));
    return (BatchPlan){.rows = count,
                       .input_text = count * input,
                       .memory = batch_memory(model, rows, options, count, width) + text,
                       .report_memory = scorer_memory(model, rows),
                       .need = need,
                       .work = cost.row_work * (double)x->rows};
}
