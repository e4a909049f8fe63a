#include "accel/cpu/square.h"

#include "accel/cpu/dense.h"
#include "accel/cpu/gather.h"

enum {
    MOST_ROWS = 3000,
    BAND = 128, /* vectors at once; a band's own square is computed whole */
    MIRRORED = 32,
    MOST_SHARED_BYTES = 256 << 20,
};

typedef struct {
    const char *values; /* the row's own, against its group; NULL if it is in none */
    uint32_t group;
    uint32_t place; /* in the group */
} GroupMember;

bool square_pays(const AccelData *data, size_t rows, bool all_needed)
{
    /* Only the dense layout gives K(x, z) and K(z, x) the same bits. */
    return data->shape.dense && data->value_cost >= DEAR_COST && (all_needed || rows <= MOST_ROWS);
}

static const GroupMember *member_at(const RowList *list, size_t r)
{
    const GroupMember *members = list->data->shared.member.bytes;
    const GroupMember *member = members ? &members[((const uint32_t *)list->rows.bytes)[r]] : NULL;
    return member && member->values ? member : NULL;
}

/* Where the run of rows from `first` ends: they are in one shared group, or all in none. */
static size_t run_end(const RowList *list, size_t first)
{
    const GroupMember *leader = member_at(list, first);
    size_t end = first + 1;
    for (; end < list->count; end++) {
        const GroupMember *member = member_at(list, end);
        if (!leader != !member || (leader && leader->group != member->group))
            break;
    }
    return end;
}

static void copy_shared(const RowList *list, size_t first, size_t end, char *out, size_t stride)
{
    size_t size = list->data->kernels->value_bytes;
    uint32_t places[MOST_ROWS];
    bool in_order = true;
    for (size_t r = first; r < end; r++) {
        places[r - first] = member_at(list, r)->place;
        in_order &= places[r - first] == r - first;
    }
    for (size_t r = first; r < end; r++) {
        char *to = out + r * stride + first * size;
        if (in_order)
            memcpy(to, member_at(list, r)->values, (end - first) * size);
        else
            gather_values(size, to, member_at(list, r)->values, places, end - first);
    }
}

SPECIALISED void mirror_sized(size_t size, char *out, size_t stride, size_t first, size_t end,
                              size_t column, size_t columns)
{
    for (size_t c = column; c < column + columns; c++)
        for (size_t r = first; r < end; r++)
            memcpy(out + c * stride + r * size, out + r * stride + c * size, size);
}

/* Copies these rows' first `columns` values across the diagonal. */
static void mirror(const AccelData *data, char *out, size_t stride, size_t first, size_t end,
                   size_t columns)
{
    size_t size = data->kernels->value_bytes;
#pragma omp parallel for num_threads(threads_for(data, (double)((end - first) * columns)))
    for (size_t column = 0; column < columns; column += MIRRORED)
        BY_SIZE(size, mirror_sized, out, stride, first, end, column,
                smaller(MIRRORED, columns - column));
}

bool square_values(RowList *list, char *out, size_t stride, AccelError *error)
{
    for (size_t run = 0, end; run < list->count; run = end) {
        end = run_end(list, run);
        bool shared = member_at(list, run);
        for (size_t band = run; band < end; band += BAND) {
            size_t count = smaller(BAND, end - band);
            char *rows[BAND];
            for (size_t v = 0; v < count; v++)
                rows[v] = out + (band + v) * stride;
            if (!tiles_rows_before(list, shared ? run : band + count,
                                   (const uint32_t *)list->rows.bytes + band, count, rows, error))
                return false;
            mirror(list->data, out, stride, band, band + count, shared ? run : band);
        }
        if (shared)
            copy_shared(list, run, end, out, stride);
    }
    return true;
}

void square_unshare(AccelData *data)
{
    buffer_release(&data->shared.member);
    buffer_release(&data->shared.values);
}

/* A group is of use only if a problem of it and another is small enough to be a square. */
static size_t shared_bytes(const AccelData *data, size_t rows)
{
    return square_pays(data, 2 * rows, false) ? rows * rows * data->kernels->value_bytes : 0;
}

static bool fill_groups(AccelData *data, const uint32_t *rows, const uint64_t *start, size_t groups,
                        GroupMember *members)
{
    RowList list = {.data = data};
    AccelError ignored;
    char *values = data->shared.values.bytes;
    bool filled = true;
    for (size_t g = 0; filled && g < groups; g++) {
        size_t count = start[g + 1] - start[g], stride = count * data->kernels->value_bytes;
        if (shared_bytes(data, count) == 0)
            continue;
        filled = row_list_fill(&list, rows + start[g], NULL, count, &ignored) &&
                 square_values(&list, values, stride, &ignored);
        for (size_t r = 0; r < count; r++, values += stride)
            members[rows[start[g] + r]] = (GroupMember){values, g, r};
    }
    row_list_clear(&list);
    return filled;
}

void square_share(AccelData *data, const uint32_t *rows, const uint64_t *start, size_t groups)
{
    square_unshare(data);
    Budget *budget = &data->device->budget;
    size_t bytes = 0, allowed = smaller(MOST_SHARED_BYTES, budget->limit / 16);
    for (size_t g = 0; g < groups; g++)
        bytes += shared_bytes(data, start[g + 1] - start[g]);
    Buffer member = {0};
    AccelError ignored;
    if (bytes > 0 && bytes <= allowed &&
        buffer_reserve(&data->shared.values, budget, bytes, 1, &ignored) &&
        buffer_zeros(&member, budget, data->x.rows, sizeof(GroupMember), &ignored) &&
        fill_groups(data, rows, start, groups, member.bytes)) {
        data->shared.member = member;
        size_t encoded = data->x.rows * data->shape.panel_bytes / GROUP;
        if (!data->encoded.bytes && encoded <= allowed)
            dense_encode_all(data, &ignored);
        return;
    }
    buffer_release(&member);
    square_unshare(data);
}
