// What the modules of the 16-bit row kernel share. contract.h states the same for C, with the
// kernel's arithmetic and the layout of its buffers.
package rows16;
    localparam int WORD_BITS = 512;
    localparam int ADDRESS_BITS = 58;  // of a word's address: a byte's has 6 more
    localparam int LANES = 32;  // features in a word
    localparam int INDEX_BITS = 8;  // of a word's place in its row
    localparam int MAX_WORDS = 1 << INDEX_BITS;
    localparam int DOT_BITS = 45;
    localparam int WEIGHT_BITS = 27;
    localparam int TERM_SHIFT = 11;

    // So many columns share one kernel function, so a row takes at least so many cycles.
    localparam int GROUP_COLUMNS = 16;
    // A column's number is its group's, and then its place in that.
    localparam int GROUP_BITS = 3;
    localparam int PLACE_BITS = $clog2(GROUP_COLUMNS);
    localparam int COLUMN_BITS = GROUP_BITS + PLACE_BITS;

    // Cycles from a row's last word to the columns' totals, and to a group's first inner product.
    localparam int TOTAL_CYCLES = 9;
    localparam int DOT_CYCLES = TOTAL_CYCLES + 4;
    // From an inner product to its kernel value.
    localparam int FUNCTION_CYCLES = 13;
    // From the last word to the weighted sum over a group's columns.
    localparam int GROUP_CYCLES = DOT_CYCLES + FUNCTION_CYCLES + GROUP_COLUMNS + 3;

    // A row as a list names it, but for where its words are.
    typedef struct packed {
        logic [43:0]            half_norm;
        logic [4:0]             shift;
        logic [14:0]            step;
        logic [WEIGHT_BITS-1:0] weight;
    } factors_t;
    localparam int FACTORS_BITS = 91;

    typedef struct packed {
        logic [FACTORS_BITS-1:0] factors;
        logic [INDEX_BITS-1:0]   last_index;
        logic [28:0]             first_word;
    } entry_t;
    localparam int ENTRY_BITS = 128;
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
