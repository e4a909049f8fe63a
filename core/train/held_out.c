#include "core/train/held_out.h"

#include <math.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/data/csv_cell.h"
#include "core/data/table.h"

#define WRITTEN_BYTES (1 << 16) /* at a time */
#define MOST_MISTAKES 20

/* Walks a dataset's ids, which can only be read in turn. */
typedef struct {
    const char *id; /* or NULL */
    size_t row;
} IdCursor;

static const char *id_of(IdCursor *cursor, size_t row)
{
    for (; cursor->id && cursor->row < row; cursor->row++)
        cursor->id += strlen(cursor->id) + 1;
    return cursor->id;
}

static int by_row(const void *a, const void *b)
{
    return COMPARE(((const ScoredRow *)a)->row, ((const ScoredRow *)b)->row);
}

/* A test set may have labels that the model lacks. */
static json_t *actual_json(const HeldOut *held, const ScoredRow *row)
{
    if (!held->labels->count)
        return number_json(row->truth);
    return row->truth < (double)held->labels->count
               ? label_json(held->labels, (size_t)row->truth)
               : dataset_label_json(held->dataset, held->dataset->y[row->row]);
}

static void add_number(GString *csv, double number)
{
    g_string_append(g_string_append_c(csv, ','), number_text(number).text);
}

static void add_class(GString *csv, const HeldOut *held, double class, size_t row)
{
    const Dataset *dataset = held->dataset;
    NumberText buffer;
    if (class < (double)held->labels->count)
        csv_append_text(g_string_append_c(csv, ','),
                        label_text(held->labels, (size_t) class, &buffer));
    else if (dataset->label_names)
        csv_append_text(g_string_append_c(csv, ','), dataset->label_names[(size_t)dataset->y[row]]);
    else
        add_number(csv, dataset->y[row]);
}

static void add_header(GString *csv, const HeldOut *held)
{
    if (held->dataset->ids) {
        csv_append_text(csv, held->dataset->table->id);
        g_string_append_c(csv, ',');
    }
    g_string_append_printf(csv, "row%s,actual,prediction%s%s\n", held->in_folds ? ",fold" : "",
                           held->labels->count == 2 ? ",decision" : "",
                           held->sigmoid ? ",probability" : "");
}

static void add_row(GString *csv, const HeldOut *held, const ScoredRow *row, const char *id)
{
    const Labels *labels = held->labels;
    if (id) {
        csv_append_text(csv, id);
        g_string_append_c(csv, ',');
    }
    g_string_append_printf(csv, "%u", row->row);
    if (held->in_folds)
        add_number(csv, row->fold + 1);
    if (labels->count) {
        add_class(csv, held, row->truth, row->row);
        add_class(csv, held, row->predicted, row->row);
    } else {
        add_number(csv, row->truth);
        add_number(csv, row->predicted);
    }
    if (labels->count == 2)
        add_number(csv, row->decision);
    if (held->sigmoid) {
        double first = sigmoid_chance(*held->sigmoid, row->decision);
        add_number(csv, labels_positive(labels) ? 1 - first : first);
    }
    g_string_append_c(csv, '\n');
}

bool held_out_write(const HeldOut *held, const Sink *sink, Fault *fault)
{
    qsort(held->rows, held->count, sizeof *held->rows, by_row);
    IdCursor ids = {.id = held->dataset->ids};
    g_autoptr(GString) csv = g_string_new(NULL);
    add_header(csv, held);
    for (const ScoredRow *row = held->rows; row < held->rows + held->count; row++) {
        add_row(csv, held, row, id_of(&ids, row->row));
        if (csv->len < WRITTEN_BYTES)
            continue;
        if (!sink_write(sink, csv->str, csv->len, fault))
            return false;
        g_string_truncate(csv, 0);
    }
    return sink_write(sink, csv->str, csv->len, fault);
}

/* How far off a wrong row is. With many classes, all mistakes count alike. */
static double miss_of(const Labels *labels, const ScoredRow *row)
{
    if (!labels->count)
        return fabs(row->truth - row->predicted);
    return labels->count == 2 ? fabs(row->decision) : 0;
}

typedef struct {
    const ScoredRow *row;
    const char *id;
    double miss;
} Mistake;

json_t *held_out_mistakes(const HeldOut *held)
{
    qsort(held->rows, held->count, sizeof *held->rows, by_row);
    IdCursor ids = {.id = held->dataset->ids};
    Mistake worst[MOST_MISTAKES + 1];
    size_t count = 0;
    for (const ScoredRow *row = held->rows; row < held->rows + held->count; row++) {
        if (row->truth == row->predicted)
            continue;
        Mistake mistake = {row, id_of(&ids, row->row), miss_of(held->labels, row)};
        size_t place = count;
        for (; place && worst[place - 1].miss < mistake.miss; place--)
            worst[place] = worst[place - 1];
        worst[place] = mistake;
        count = MIN(count + 1, MOST_MISTAKES);
    }

    json_t *list = json_array();
    for (size_t m = 0; m < count; m++) {
        const ScoredRow *row = worst[m].row;
        json_t *predicted = held->labels->count ? label_json(held->labels, (size_t)row->predicted)
                                                : number_json(row->predicted);
        json_array_append_new(list, json_pack("{sI ss* so so}", "row", (json_int_t)row->row, "id",
                                              worst[m].id, "actual", actual_json(held, row),
                                              "predicted", predicted));
    }
    return list;
}
