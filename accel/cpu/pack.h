/* Turns rows into the tiles and panels of kernels.h, in every layout but the dense one. */
#pragma once

#include "accel/cpu/cpu.h"

/* Encodes every row once, so that packing only has to copy. For data that has no rare features. */
MUST_CHECK bool pack_encode_all(AccelData *data, AccelError *error);

Packer pack_tile, pack_panel;
