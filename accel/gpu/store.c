#include "accel/gpu/store.h"
#include "accel/host_memory.h"

#include <string.h>

enum {
    ABSENT = ERAS
};

static uint64_t era_bit(uint32_t era)
{
    return (uint64_t)1 << era;
}

static bool add_columns(Store *store, Smo *smo, uint32_t *marks, AccelError *error)
{
    const AccelProblem *problem = smo->problem;
    uint32_t *rows = host_new(store->width + problem->count, sizeof *rows, error);
    if (!rows)
        return false;
    for (size_t c = 0; c < store->width; c++)
        marks[rows[c] = store->rows[c]] = c + 1;
    for (size_t p = 0; p < problem->count; p++) {
        uint32_t row = problem->rows[p];
        if (!marks[row]) {
            rows[store->width++] = row;
            marks[row] = store->width;
        }
        smo->column[p] = marks[row] - 1;
    }
    for (size_t c = 0; c < store->width; c++)
        marks[rows[c]] = 0;
    free(store->rows);
    store->rows = rows;
    return true;
}

bool store_join(Smo *smo, Store *store, uint32_t *marks, AccelError *error)
{
    const AccelProblem *problem = smo->problem;
    if (!store) {
        store = host_new(1, sizeof *store, error);
        if (!store)
            return false;
        *store = (Store){problem->data, smo->whole, .fewest_rows = SIZE_MAX, .step = 1};
    }
    smo->store = store;
    store->users++;
    store->fewest_rows = smaller(store->fewest_rows, problem->count);
    return add_columns(store, smo, marks, error) &&
           heap_write(&problem->data->device->heap, smo->columns.start, smo->column,
                      problem->count * sizeof *smo->column, error);
}

void store_leave(Smo *smo)
{
    Store *store = smo->store;
    smo->store = NULL;
    if (!store)
        return;
    store_outdate(store);
    if (--store->users)
        return;
    heap_give_back(&store->data->device->heap, &store->wanted);
    for (size_t era = 0; era <= ABSENT; era++)
        pile_clear(&store->lacking[era]);
    row_cache_free(store->index);
    free(store->rows);
    free(store->state);
    free(store->wanted_in);
    free(store);
}

bool store_settle(Store *store, uint64_t start, size_t lines, AccelError *error)
{
    store->lines = (Lines){start, store->width};
    store->line_count = lines;
    if (store->square)
        return true;
    store_outdate(store);
    store->index = row_cache_new(store->width, lines, error);
    store->state = host_new(lines, sizeof *store->state, error);
    store->wanted_in = host_new(store->width, sizeof *store->wanted_in, error);
    return store->index && store->state && store->wanted_in &&
           heap_take(&store->data->device->heap, &store->wanted, store->width * sizeof(Entry),
                     error);
}

void store_outdate(Store *store)
{
    store->outdated = !store->square;
}

/* Lists the columns that some user has active, over `wanted`, which has zeros for each column. */
static size_t list_wanted(const Store *store, Entry *wanted)
{
    for (const Smo *smo = store->data->device->smos; smo; smo = smo->next)
        for (size_t a = 0; smo->store == store && a < smo->problem->active_count; a++)
            wanted[smo->column[smo->problem->active[a].place]].place = true;
    size_t count = 0;
    for (size_t c = 0; c < store->width; c++)
        if (wanted[c].place)
            wanted[count++] = (Entry){store->rows[c], c};
    return count;
}

static uint64_t eras_that_had(const Store *store, const Entry *wanted, size_t count)
{
    uint64_t eras = UINT64_MAX;
    for (size_t w = 0; w < count; w++)
        eras &= store->wanted_in[wanted[w].place];
    return eras;
}

static void begin_era(Store *store, const Entry *wanted, size_t count)
{
    if (++store->era == ERAS) {
        store->era = 0;
        row_cache_clear(store->index);
        memset(store->wanted_in, 0, store->width * sizeof *store->wanted_in);
    }
    for (size_t w = 0; w < count; w++)
        store->wanted_in[wanted[w].place] |= era_bit(store->era);
    store->wanted_count = count;
    store->sufficient = eras_that_had(store, wanted, count);
}

bool store_follow_users(Store *store, AccelError *error)
{
    if (!store->outdated)
        return true;
    Entry *wanted = host_new(store->width, sizeof *wanted, error);
    if (!wanted)
        return false;
    size_t count = list_wanted(store, wanted);
    bool followed =
        count == store->wanted_count && eras_that_had(store, wanted, count) & era_bit(store->era);
    if (!followed) {
        begin_era(store, wanted, count);
        followed = heap_write(&store->data->device->heap, store->wanted.start, wanted,
                              count * sizeof *wanted, error);
    }
    store->outdated = false;
    free(wanted);
    return followed;
}

bool store_claim(Store *store, uint32_t column, uint32_t *line)
{
    if (store->square) {
        *line = column;
        return true;
    }
    if (store->claimed == store->line_count)
        return false;
    bool present = row_cache_claim(store->index, column, line);
    LineState *state = &store->state[*line];
    store->claimed += state->step != store->step;
    state->step = store->step;
    if (!present || !(store->sufficient & era_bit(state->era))) {
        Entry vector = {store->rows[column], *line};
        pile_add(&store->lacking[present ? state->era : ABSENT], &vector, sizeof vector);
        state->era = store->era;
    }
    return true;
}

static uint64_t queue_patch(Store *store, Patch patch)
{
    data_queue(store->data, patch);
    return (uint64_t)patch.vector_count * patch.target_count;
}

static uint64_t queue_square(Store *store)
{
    Mail *mail = &store->data->device->mail;
    uint64_t rows = mail_end(mail);
    for (size_t c = 0; c < store->width; c++)
        MAIL_POST(mail, Entry, store->rows[c], c);
    store->filled = true;
    return queue_patch(store, (Patch){store->lines, rows, rows, store->width, store->width,
                                      .flags = TARGETS_POSTED});
}

static uint64_t queue_lacking(Store *store, uint32_t era)
{
    Mail *mail = &store->data->device->mail;
    Patch patch = {store->lines, .targets = store->wanted.start,
                   .vector_count = store->lacking[era].size / sizeof(Entry),
                   .target_count = store->wanted_count, .flags = TARGETS_PLACED};
    patch.vectors = mail_post_pile(mail, &store->lacking[era]);
    if (era == ABSENT || !patch.vector_count)
        return queue_patch(store, patch);

    patch.targets = mail_end(mail);
    patch.target_count = 0;
    patch.flags |= TARGETS_POSTED;
    for (size_t c = 0; c < store->width; c++) {
        if (store->wanted_in[c] & era_bit(store->era) && !(store->wanted_in[c] & era_bit(era))) {
            MAIL_POST(mail, Entry, store->rows[c], c);
            patch.target_count++;
        }
    }
    return queue_patch(store, patch);
}

uint64_t store_queue(Store *store)
{
    if (store->square)
        return store->filled ? 0 : queue_square(store);
    uint64_t values = 0;
    for (uint32_t era = 0; era <= ABSENT; era++)
        values += queue_lacking(store, era);
    store->step++;
    store->claimed = 0;
    return values;
}
