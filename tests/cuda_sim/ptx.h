/* PTX, parsed. Every operand is a register: numbers and the addresses of symbols are registers with
 * a constant value. A register holds its value's bits, and zeros above them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    THREADS = 256, /* in every block */
    MOST_OPERANDS = 5,
    MOST_PARAMETERS = 16,
    PARAMETER_BYTES = 4096,
    SHARED_BYTES = 48 << 10,
};

/* The first registers of every kernel. */
enum {
    REGISTER_NONE, /* as a destination, it discards */
    REGISTER_THREAD,
    REGISTER_BLOCK_X,
    REGISTER_BLOCK_Y,
    SPECIAL_REGISTERS,
};

typedef uint64_t Register[THREADS];

/* The threads that execute an instruction together, in rising order. */
typedef struct {
    size_t count;
    uint8_t thread[THREADS];
} Lanes;

/* Computes d from a, b and c in each lane. */
typedef void Operation(const Lanes *lanes, uint64_t *d, const uint64_t *a, const uint64_t *b,
                       const uint64_t *c);

/* NULL if the simulator does not know the mnemonic. */
Operation *operation_named(const char *mnemonic);

typedef enum {
    COMPUTE,
    UNPACK, /* the halves of the third operand go to the first two */
    LOAD,
    STORE,
    ATOMIC_MAX,
    BRANCH,
    BARRIER,
    RETURN,
} Kind;

typedef enum {
    SPACE_PARAMETERS,
    SPACE_SHARED,
    SPACE_GLOBAL,
    SPACE_READ_ONLY, /* global, through a cache that does not see this launch's writes */
} Space;

typedef struct {
    Kind kind;
    Operation *operation;
    uint32_t operand[MOST_OPERANDS]; /* in the order of the text, less an address or a label */
    uint32_t operands;
    uint32_t guard;  /* a predicate, or REGISTER_NONE */
    bool unless;     /* the guard is negated */
    uint32_t target; /* of a branch */

    /* Of an access to memory: `count` values of `bytes` each. */
    Space space;
    uint32_t base;
    int64_t offset;
    uint32_t bytes;
    uint32_t count;
} Instruction;

typedef struct {
    uint32_t offset;
    uint32_t bytes;
} Parameter;

typedef struct Kernel {
    char name[64];
    Parameter parameters[MOST_PARAMETERS];
    size_t parameter_count;
    uint32_t parameter_bytes;
    uint32_t shared_bytes;
    Instruction *code;
    size_t length;
    uint64_t *first_values; /* of the registers */
    size_t register_count;
    Register *registers; /* made at the first launch */
    struct Kernel *next;
} Kernel;

/* Adds a module's kernels to a list, which is for kernels_free() even after a trap. */
void ptx_parse(const char *text, Kernel **kernels);
void kernels_free(Kernel *kernels);

/* Runs the blocks one after another, or traps. */
void kernel_launch(Kernel *kernel, uint32_t blocks_x, uint32_t blocks_y, void **arguments);
