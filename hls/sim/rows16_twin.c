/* xrt:sim's 16-bit row kernel. */
#include "hls/rtl/twin.h"
#include "hls/sim/kernels.h"

bool rows16_simulate(const SimUnit *unit)
{
    twin_run(ROWS16_DEFAULT_SIZE, unit->memory, unit->scalars);
    return true;
}
