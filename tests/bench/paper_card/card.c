/* A U200 that only keeps time, in place of accel/xrt/card.c and launch.c. Card 0 has the default
 * xclbin, and card 1 has four units of each float kernel. */
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "accel/host_memory.h"
#include "accel/xrt/card.h"
#include "hls/rtl/twin.h"
#include "tests/bench/paper_card/float_cycles.h"
#include "tests/bench/paper_card/ledger.h"

static const double CLOCK_HZ = 250e6;
static const uint64_t BANK_BYTES = UINT64_C(16) << 30;
/* AMD's figures for a U200, from axi_burst_performance and host_global_bandwidth of
 * Vitis_Accel_Examples. */
static const double BANK_BYTES_PER_S = 16.8 * 0x1p30;
static const double TRANSFER_S = 13e-6, SENT_BYTES_PER_S = 7.4e9, FETCHED_BYTES_PER_S = 11.5e9;
/* Assumed: the host's time to start a unit, and then the scheduler's and the interrupt's. */
static const double START_S = 10e-6, LATENCY_S = 50e-6;
static const double THREAD_S = 100e-6; /* assumed, to start a shipment's */

Ledger *ledger;
static double finishes_at[KERNEL_KINDS][MAX_UNITS], shipped_at;

/* On the host that has the card. */
static double now(void)
{
    return omp_get_wtime() - ledger->stand_in + ledger->transfers + ledger->launches;
}

static void await_shipments(void)
{
    ledger->transfers += fmax(shipped_at - now(), 0);
}

static bool open_ledger(AccelError *error)
{
    const char *path = getenv("SVMPOOL_LEDGER");
    int file = open(path ? path : "", O_RDWR | O_CLOEXEC);
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    return ledger != MAP_FAILED ||
           accel_fail(error, ACCEL_UNAVAILABLE, "SVMPOOL_LEDGER is no file");
}

bool card_open(Card *card, const char *unit, const AccelOptions *options, AccelInfo *info,
               AccelError *error)
{
    (void)options;
    bool tiled = strcmp(unit, "0") == 0;
    card->unit_count[KERNEL_ROWS16] = tiled ? BANKS : 0;
    card->unit_count[KERNEL_ROWS32] = tiled ? 1 : BANKS;
    card->unit_count[KERNEL_ROWS64] = tiled ? 0 : BANKS;
    card->capacity = card->unit_count[KERNEL_ROWS32] * BANK_BYTES;
    for (KernelKind kind = 0; kind < KERNEL_KINDS; kind++)
        for (int bank = 0; bank < BANKS; bank++)
            card->units[kind][bank] = (Unit){.kind = kind, .bank = bank};
    *info = (AccelInfo){.name = "Projected U200",
                        .memory_bytes = card->capacity,
                        .max_columns = ROWS_MAX_FEATURES,
                        .threads = 1,
                        .float64 = !tiled,
                        .int16 = tiled,
                        .abilities = CARD_ABILITIES};
    snprintf(info->id, sizeof info->id, "xrt:%s", unit);
    return open_ledger(error);
}

void card_close(Card *card)
{
    (void)card;
    munmap(ledger, sizeof *ledger);
}

/* A buffer's handle is the memory that it owns, if any. */
bool buffer_mirror(Card *card, Buffer *buffer, const Unit *unit, void *host, size_t size,
                   AccelError *error)
{
    (void)card;
    await_shipments();
    void *own = host ? NULL : host_new(size, 1, error);
    *buffer = (Buffer){own, host ? host : own, size, unit->bank};
    return buffer->host != NULL;
}

bool buffer_reserve(Card *card, Buffer *buffer, const Unit *unit, size_t size, AccelError *error)
{
    await_shipments();
    if (buffer->host && buffer->size >= size)
        return true;
    buffer_free(card, buffer);
    return buffer_mirror(card, buffer, unit, NULL, whole_pages(size), error);
}

void buffer_free(Card *card, Buffer *buffer)
{
    (void)card;
    await_shipments();
    free(buffer->handle);
    *buffer = (Buffer){0};
}

bool buffer_send(Card *card, const Buffer *buffer, size_t size, AccelError *error)
{
    (void)card, (void)buffer, (void)error;
    await_shipments();
    ledger->transfers += TRANSFER_S + (double)size / SENT_BYTES_PER_S;
    return true;
}

bool buffer_fetch(Card *card, const Buffer *buffer, size_t size, AccelError *error)
{
    (void)card, (void)buffer, (void)error;
    await_shipments();
    ledger->transfers += TRANSFER_S + (double)size / FETCHED_BYTES_PER_S;
    return true;
}

bool buffers_ship(Card *card, const Buffer *buffers, size_t count, size_t offset, size_t size,
                  AccelError *error)
{
    (void)card, (void)buffers, (void)offset, (void)error;
    ledger->transfers += THREAD_S;
    shipped_at =
        fmax(shipped_at, now()) + (double)count * (TRANSFER_S + (double)size / SENT_BYTES_PER_S);
    return true;
}

static double run_tile(const Buffer *const *buffers, const uint32_t *scalars)
{
    const Rows16Size size = ROWS16_DEFAULT_SIZE;
    STANDING_IN;
    void *memory[ROWS16_BUFFERS];
    for (size_t b = 0; b < ROWS16_BUFFERS; b++)
        memory[b] = buffers[b]->host;
    uint64_t cycles = twin_report(size, memory, scalars)->cycles;
    uint64_t words =
        twin_words_read(size, memory, scalars) + rows16_result_words(scalars, size.vectors);
    return fmax((double)cycles / CLOCK_HZ, (double)words * WORD_BYTES / BANK_BYTES_PER_S);
}

/* A float kernel's cycles already count its bank's words, at a pace that the bank can keep. */
bool unit_start(Card *card, Unit *unit, const Buffer *const *buffers, const uint32_t *scalars,
                uint64_t cycles, AccelError *error)
{
    (void)card, (void)cycles;
    if (unit->kind != KERNEL_ROWS16 && unit->kind != KERNEL_ROWS32 && unit->kind != KERNEL_ROWS64)
        return accel_fail(error, ACCEL_UNSUPPORTED, "only the row kernels are projected");
    size_t value_bytes = unit->kind == KERNEL_ROWS32 ? sizeof(float) : sizeof(double);
    double seconds = unit->kind == KERNEL_ROWS16
                         ? run_tile(buffers, scalars)
                         : (double)float_cycles(value_bytes, scalars) / CLOCK_HZ;
    await_shipments();
    ledger->launches += START_S;
    finishes_at[unit->kind][unit->bank] = now() + LATENCY_S + seconds;
    return true;
}

bool unit_wait(Card *card, Unit *unit, AccelError *error)
{
    (void)card, (void)error;
    ledger->launches += fmax(finishes_at[unit->kind][unit->bank] - now(), 0);
    return true;
}
