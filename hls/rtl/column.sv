// Holds one vector, and gives its inner product with each row that passes, DOT_CYCLES after the
// row's last word.
module column (
    input logic clk,

    input logic                          store,
    input logic [rows16::INDEX_BITS-1:0] index,
    input logic [rows16::WORD_BITS-1:0]  word,
    // The group delays these once for all of its columns.
    input logic [rows16::WORD_BITS-1:0]  word_after_2,
    input logic                          valid_after_8,
    input logic                          first_after_8,

    output logic signed [rows16::DOT_BITS-1:0] dot
);
    localparam int LANES = rows16::LANES;
    localparam int SUM_BITS = 32 + $clog2(LANES);

    (* ram_style = "block" *) logic [rows16::WORD_BITS-1:0] vector[rows16::MAX_WORDS];
    logic [rows16::WORD_BITS-1:0] fetched, held;

    always_ff @(posedge clk) begin
        if (store) vector[index] <= word;
        else fetched <= vector[index];
        held <= fetched;
    end

    // A tree of adders, laid out as a heap, with the products as its leaves.
    for (genvar n = 2 * LANES - 1; n > 0; n--) begin : node
        localparam int BITS = SUM_BITS + 1 - $clog2(n + 1);
        logic signed [BITS-1:0] sum;
        if (n >= LANES) begin : leaf
            always_ff @(posedge clk)
                sum <= $signed(held[16*(n-LANES)+:16]) * $signed(word_after_2[16*(n-LANES)+:16]);
        end else begin : branch
            always_ff @(posedge clk) sum <= BITS'(node[2*n].sum) + BITS'(node[2*n+1].sum);
        end
    end

    always_ff @(posedge clk)
        if (valid_after_8) dot <= (first_after_8 ? '0 : dot) + rows16::DOT_BITS'(node[1].sum);
endmodule
