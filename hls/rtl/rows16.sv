// What the modules of the 16-bit row kernel share. contract.h states the same for C, with the
// kernel's arithmetic and the layout of its buffers.
package rows16;
    localparam int WORD_BITS = 512;
    localparam int ADDRESS_BITS = 58;  // of a word's address: a byte's has 6 more
    localparam int LANES = 32;  // features in a word
    localparam int INDEX_BITS = 8;  // of a word's place in its row
    localparam int MAX_WORDS = 1 << INDEX_BITS;
    localparam int DOT_BITS = 45;
    localparam int COLUMN_BITS = 6;

    // So many columns share one kernel function, so a row takes at least so many cycles.
    localparam int GROUP_COLUMNS = 8;

    // Cycles from a row's last word to its inner product, and from there to its kernel value.
    localparam int DOT_CYCLES = 9;
    localparam int FUNCTION_CYCLES = 12;
    // From the last word to the weighted sum over a group's columns.
    localparam int GROUP_CYCLES = DOT_CYCLES + FUNCTION_CYCLES + GROUP_COLUMNS + 5;

    // A row as a list names it, but for its address.
    typedef struct packed {
        logic [47:0] half_norm;
        logic [7:0]  shift;
        logic [7:0]  step;
        logic [31:0] weight;
    } factors_t;
    localparam int FACTORS_BITS = 96;
    localparam int ENTRY_BITS = FACTORS_BITS + 32;
    localparam int WORD_ENTRIES = WORD_BITS / ENTRY_BITS;

    // Where a row stands in the launch.
    typedef struct packed {
        logic hold;  // it is a vector for the tile to keep, and gives no result
        logic first_pass;
        logic last_pass;
        logic ends_pass;
        logic ends_launch;
    } role_t;
    localparam int ROLE_BITS = 5;

    // One word on its way along the tile. A row's factors count with its last word.
    typedef struct packed {
        logic                    valid;
        logic                    last;
        logic [INDEX_BITS-1:0]   index;
        logic [COLUMN_BITS-1:0]  column;  // that is to hold it
        logic                    hold;
        logic [FACTORS_BITS-1:0] factors;
        logic [WORD_BITS-1:0]    word;
    } beat_t;
endpackage
