// A group's columns. Each holds one vector, and multiplies it by every row that passes. The inner
// products leave one a cycle, the first DOT_CYCLES after the row's last word. A name's number
// counts from a word's arrival.
module columns (
    input logic clk,

    input logic                           valid,
    input logic                           last,
    input logic                           store,   // the word is of a vector, for this group
    input logic [rows16::PLACE_BITS-1:0]  place,   // of that vector's column
    input logic [rows16::INDEX_BITS-1:0]  index,
    input logic [rows16::WORD_BITS-1:0]   word,
    input logic [rows16::DOT_BITS-1:0]    excess_9,  // of the row, up to that word

    output logic [rows16::DOT_BITS-1:0] dot
);
    localparam int COLUMNS = rows16::GROUP_COLUMNS;
    localparam int DOT_BITS = rows16::DOT_BITS;

    logic [rows16::WORD_BITS-1:0] word_2;
    logic [COLUMNS*DOT_BITS-1:0] totals_9, queue;
    logic valid_8, first_8;

    delay #(.WIDTH(rows16::WORD_BITS), .CYCLES(2)) to_products (.clk, .in(word), .out(word_2));
    delay #(.WIDTH(2), .CYCLES(rows16::TOTAL_CYCLES - 1)) to_totals (
        .clk, .in({valid, index == 0}), .out({valid_8, first_8})
    );

    // Neither kind of RAM is plentiful enough alone.
    for (genvar c = 0; c < COLUMNS; c++) begin : column
        logic [rows16::WORD_BITS-1:0] vector_2;
        vector_memory #(.STYLE(c % 2 == 0 ? "block" : "ultra")) memory (
            .clk, .store(store && place == c), .index, .word, .vector_2
        );
        winograd product (
            .clk, .vector_2, .word_2, .valid_8, .first_8, .total(totals_9[c*DOT_BITS+:DOT_BITS])
        );
    end

    // A row may end at any word, so each vector's excess is kept up to every word.
    (* ram_style = "ultra" *) logic [DOT_BITS-1:0] excesses[COLUMNS*rows16::MAX_WORDS];
    logic [DOT_BITS-1:0] row_excess, vector_excess_11, vector_excess_12, rest_11, rest_12;
    logic [rows16::INDEX_BITS-1:0] index_9, last_index;
    logic [rows16::PLACE_BITS-1:0] place_9, turn;
    logic last_9, store_9;

    delay #(
        .WIDTH(2 + rows16::PLACE_BITS + rows16::INDEX_BITS), .CYCLES(rows16::TOTAL_CYCLES)
    ) to_queue (
        .clk, .in({last, store, place, index}), .out({last_9, store_9, place_9, index_9})
    );

    always_ff @(posedge clk) begin
        if (store_9) excesses[{place_9, index_9}] <= excess_9;
        if (last_9) {row_excess, last_index} <= {excess_9, index_9};
        queue <= last_9 ? totals_9 : queue >> DOT_BITS;
        turn <= last_9 ? '0 : turn + 1'b1;

        rest_11 <= queue[DOT_BITS-1:0] - row_excess;
        vector_excess_11 <= excesses[{turn, last_index}];
        {rest_12, vector_excess_12} <= {rest_11, vector_excess_11};
        dot <= rest_12 - vector_excess_12;
    end
endmodule
