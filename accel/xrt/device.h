/* The Alveo plug-in's objects. For the float kernels the card holds only active rows, packed for
 * streaming, and for the 16-bit kernel all rows. A problem's sums stay on the host. */
#pragma once

#include "accel/gilbert.h"
#include "accel/host_memory.h"
#include "accel/qr.h"
#include "accel/xrt/card.h"
#include "accel/xrt/rounding.h"

enum {
    PANELS = 2, /* SMO goes back and forth between a working set and its active rows */
};

/* A list of rows on the card, cut into chunks that go to the units in turn. */
typedef struct {
    const AccelData *data; /* NULL if the panel holds nothing */
    uint32_t *rows;
    size_t count;
    size_t chunk_rows; /* a multiple of GROUP_ROWS */
    size_t chunk_count;
    Buffer *chunks;
    size_t chunk_slots;
} Panel;

/* What one row unit works with. It fills one set of results while the host reads the other. */
typedef struct {
    Buffer vectors, weights, results[2];
} UnitBuffers;

/* What one unit of the 16-bit kernel works with. Values and sums each have a list of active rows,
 * so that a working set does not displace the list that `apply` needs again. */
typedef struct {
    Buffer vectors, active[2], results;
} TileBuffers;

/* A rounded matrix, in every unit's bank. */
typedef struct {
    const AccelData *data; /* NULL if there is none */
    Buffer copies[MAX_UNITS];
} BankedMatrix;

typedef struct {
    size_t vectors; /* that a tile holds; 0 until the card has been asked */
    uint64_t
        summed_list; /* the list_number of the active rows that the banks hold for sums, or 0 */
    uint64_t counted_cycles;
    BankedMatrix matrices[2]; /* from `load` and `load_finer`, so neither displaces the other */
    TileBuffers buffers[MAX_UNITS];
} Tiles;

struct AccelDevice {
    Card card;
    char *unit; /* these two open the card again after a loan */
    AccelOptions options;
    uint64_t earlier_cycles; /* modelled, before the card was last opened */
    Panel panels[PANELS];    /* the most recently used first */
    UnitBuffers unit_buffers[MAX_UNITS];
    Tiles tiles;
    uint64_t activations;
    Buffer array[ARRAY_BUFFERS];
    Buffer qr[QR_BUFFERS];
};

struct AccelData {
    AccelDevice *device;
    AccelMatrix x;
    AccelKernel kernel;
    AccelPrecision precision;
    Unit *units;
    size_t unit_count;

    /* For the float kernels: */
    size_t features; /* the columns that are used */
    uint32_t *slot;  /* for each of them, its place in a packed row */
    size_t value_bytes;
    size_t words; /* in a packed row */

    RoundedRows rounded; /* for the 16-bit kernel */
};

struct AccelProblem {
    AccelData *data;
    uint32_t *rows; /* by position, as is f */
    double *f;
    size_t active_count;
    uint32_t *active;      /* positions */
    uint32_t *active_rows; /* the rows at those positions */
    uint64_t list_number;  /* no other list of active rows on the device has had it */
};

/* device.c */

/* Frees the card's memory, but for an AccelAscent's. Whatever is needed again is sent again. */
void device_empty(AccelDevice *device);
/* Gives a kernel's first unit its buffers, and empties the card if there is no room otherwise. */
MUST_CHECK bool device_reserve(AccelDevice *device, KernelKind kind, Buffer *buffers,
                               const size_t *sizes, AccelError *error);

/* panel.c */

/* Writes a row over zeros, with `word_stride` bytes from each of its words to the next. */
void pack_row(const AccelData *data, uint32_t row, char *packed, size_t word_stride);
size_t panel_chunk_rows(size_t count, size_t unit_count);
size_t panel_rows_in_chunk(const Panel *panel, size_t chunk);
/* The panel with the problem's active rows, sent now unless the card has it. Valid until the next
 * call. */
MUST_CHECK const Panel *panel_stage(const AccelProblem *problem, AccelError *error);
void panel_free(Card *card, Panel *panel);

/* pass.c: the entries `rows` and `apply` */

MUST_CHECK bool pass_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                          size_t stride, AccelError *error);
MUST_CHECK bool pass_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                           size_t count, AccelError *error);

/* tiles.c: the same with the 16-bit kernel */

/* To be unloaded even if these fail. */
MUST_CHECK bool tiles_load(AccelData *data, AccelError *error);
MUST_CHECK bool tiles_load_finer(AccelData *data, const AccelData *coarse, const bool *chosen,
                                 AccelError *error);
void tiles_unload(AccelData *data);
void tiles_empty(AccelDevice *device);
MUST_CHECK bool tiles_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                           size_t stride, AccelError *error);
MUST_CHECK bool tiles_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                            size_t count, AccelError *error);

/* array.c */

extern const AccelGilbert ARRAY;

/* householder.c */

MUST_CHECK bool householder(AccelDevice *device, double *block, size_t rows, size_t columns,
                            size_t stride, double *tau, AccelError *error);

/* ascent.c */

MUST_CHECK AccelAscent *ascent_load(AccelDevice *device, const double *q, size_t rows,
                                    size_t columns, size_t stride, const double *e,
                                    AccelError *error);
MUST_CHECK bool ascent_sweep(AccelAscent *ascent, double step, const double *rw, double *head,
                             AccelError *error);
void ascent_unload(AccelAscent *ascent);
