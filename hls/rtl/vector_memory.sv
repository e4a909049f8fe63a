// Holds one vector, and gives the word at `index` two cycles later. A RAM's two ports each serve
// half of the word, since width is what runs out.
module vector_memory #(
    parameter STYLE = "block"  // or "ultra"
) (
    input logic clk,

    input logic                          store,
    input logic [rows16::INDEX_BITS-1:0] index,
    input logic [rows16::WORD_BITS-1:0]  word,

    output logic [rows16::WORD_BITS-1:0] vector_2
);
    localparam int HALF = rows16::WORD_BITS / 2;

    (* ram_style = STYLE *) logic [HALF-1:0] halves[2*rows16::MAX_WORDS];
    logic [HALF-1:0] low, high;

    always_ff @(posedge clk)
        if (store) halves[{1'b0, index}] <= word[0+:HALF];
        else low <= halves[{1'b0, index}];

    always_ff @(posedge clk)
        if (store) halves[{1'b1, index}] <= word[HALF+:HALF];
        else high <= halves[{1'b1, index}];

    always_ff @(posedge clk) vector_2 <= {high, low};
endmodule
