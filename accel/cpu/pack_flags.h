/* Lays out rows of flags. */
#pragma once

#include "accel/cpu/cpu.h"

/* Completes the data's shape, and chooses its packers. The longest row has so many flags. */
MUST_CHECK bool pack_flags_plan(AccelData *data, size_t longest_row, AccelError *error);
/* From one panel to the next, if no row has more flags. */
size_t flag_panel_bytes(size_t longest_row);
