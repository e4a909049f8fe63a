/* Prints the simulated card's modelled cycles for one kernel row, beside the paper's formula.
 * tests/bench/fpga.py runs it. */
#include "tests/unit/xrt/rig.h"

enum {
    ROWS = 20000,
    VECTORS = 64
};

static const size_t FEATURES[] = {8, 32, 128, 500, 2000};

int main(void)
{
    AccelError error;
    Accel *accel = accel_open("xrt:sim", NULL, &error);
    if (!accel) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("Modelled cycles per kernel row: simulated, %d rows on four units, %d vectors\n\n", ROWS,
           VECTORS);
    puts("| precision | features | paper's n*d + n/16 | modelled | times fewer |");
    puts("|---|--:|--:|--:|--:|");
    bool ran = true;
    for (AccelPrecision precision = ACCEL_FLOAT32; precision <= ACCEL_FLOAT64; precision++)
        for (size_t f = 0; ran && f < sizeof FEATURES / sizeof *FEATURES; f++) {
            double paper = paper_row_cycles(ROWS, FEATURES[f], precision);
            double ours = modelled_row_cycles(accel, ROWS, FEATURES[f], VECTORS, precision);
            ran = ours > 0;
            printf("| float%d | %zu | %.0f | %.0f | %.1f |\n", precision == ACCEL_FLOAT32 ? 32 : 64,
                   FEATURES[f], paper, ours, paper / ours);
        }
    accel_close(accel);
    return !ran;
}
