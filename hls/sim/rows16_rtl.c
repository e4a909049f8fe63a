/* xrt:rtl's 16-bit row kernel: the SystemVerilog itself, on an ideal memory. It learns of a launch
 * only through its ports, from the register values that XRT put in the command. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hls/rtl/model.h"
#include "hls/sim/kernels.h"

static const ModelLibrary *library;
static Model *model; /* it serves every unit in turn */

/* The model lies beside this library. */
static bool open_model(void)
{
    Dl_info driver;
    dladdr(&library, &driver);
    char path[PATH_MAX];
    int folder = strrchr(driver.dli_fname, '/') - driver.dli_fname;
    snprintf(path, sizeof path, "%.*s/rows16-model.so", folder, driver.dli_fname);
    void *file = dlopen(path, RTLD_NOW);
    library = file ? dlsym(file, MODEL_SYMBOL) : NULL;
    model = library ? library->open(1) : NULL;
    return model != NULL;
}

bool rows16_simulate(const SimUnit *unit)
{
    const KernelSignature *kernel = &KERNELS[KERNEL_ROWS16];
    ModelLaunch launch = {.registers = sim_registers(unit->command),
                          .register_count =
                              unit->command->count - 1 - unit->command->extra_cu_masks};
    for (unsigned b = 0; b < kernel->buffers; b++) {
        launch.buffers[b] =
            (ModelBuffer){.memory = unit->memory[b], .size = unit->buffers[b]->size};
        memcpy(&launch.buffers[b].address, launch.registers + sim_argument_offset(kernel, b) / 4,
               sizeof launch.buffers[b].address);
    }
    const char *fault;
#pragma omp critical(rows16_model)
    fault = model || open_model() ? library->run(model, &launch) : dlerror();
    if (fault)
        fprintf(stderr, "xrt:rtl: %s\n", fault);
    return !fault;
}
