/* The SystemVerilog kernel as Verilator compiles it, with a memory bank and a host to drive it. It
 * is a library of its own, so that nothing else needs Verilator. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "hls/rtl/twin.h"

typedef struct {
    uint64_t address; /* on the card */
    void *memory;
    size_t size;
} ModelBuffer;

/* The channels on which the memory or the host may keep the kernel waiting. */
typedef enum {
    CHANNEL_ROW_ADDRESS,
    CHANNEL_ROW_DATA,
    CHANNEL_LIST_ADDRESS,
    CHANNEL_LIST_DATA,
    CHANNEL_WRITE_ADDRESS,
    CHANNEL_WRITE_DATA,
    CHANNEL_WRITE_RESPONSE,
    CHANNEL_CONTROL,
    CHANNELS
} Channel;

typedef struct {
    /* The control registers as XRT lays them out. Those from 0x10 on are written. */
    const uint32_t *registers;
    size_t register_count;
    /* An access outside these gets an error response. Only the results can be written. */
    ModelBuffer buffers[ROWS16_BUFFERS];
    /* Zeros are an ideal memory. */
    unsigned stall_percent[CHANNELS];
    unsigned read_latency;

    uint64_t words_read; /* by the end */
} ModelLaunch;

typedef struct Model Model;

typedef struct {
    Rows16Size size;
    /* Registers and memories start with random bits. The seed is not 0. */
    Model *(*open)(unsigned seed);
    void (*close)(Model *model);
    /* Returns NULL, or the rule of AXI or of ap_ctrl_hs that the kernel broke. */
    const char *(*run)(Model *model, ModelLaunch *launch);
} ModelLibrary;

#define MODEL_SYMBOL "rows16_model"
