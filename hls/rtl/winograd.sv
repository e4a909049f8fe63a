// Winograd's inner product, which takes one multiplier for two features. Each pair of lanes gives
//
//     (v0 + x1) (v1 + x0) = v0 x0 + v1 x1 + v0 v1 + x0 x1.
//
// The last two terms each belong to one row alone. Their sum over a row's words is that row's
// "excess", for the user to subtract. With a vector of zeros, the total is the row's excess.
//
// A name's number counts from the cycle in which the word enters the column. The total includes a
// word from TOTAL_CYCLES on.
module winograd (
    input logic clk,

    input logic [rows16::WORD_BITS-1:0] vector_2,
    input logic [rows16::WORD_BITS-1:0] word_2,
    input logic                         valid_8,
    input logic                         first_8,  // of its row

    output logic [rows16::DOT_BITS-1:0] total
);
    localparam int PAIRS = rows16::LANES / 2;
    localparam int SUM_BITS = 34 + $clog2(PAIRS);

    // A tree of adders, laid out as a heap, with the products as its leaves.
    for (genvar n = 2 * PAIRS - 1; n > 0; n--) begin : node
        localparam int BITS = SUM_BITS + 1 - $clog2(n + 1);
        logic signed [BITS-1:0] sum;
        if (n >= PAIRS) begin : leaf
            logic signed [15:0] v0, v1, x0, x1;
            logic signed [16:0] left, right;
            assign {v1, v0} = vector_2[32*(n-PAIRS)+:32];
            assign {x1, x0} = word_2[32*(n-PAIRS)+:32];
            always_ff @(posedge clk) begin
                left <= 17'(v0) + 17'(x1);
                right <= 17'(v1) + 17'(x0);
                sum <= left * right;
            end
        end else begin : branch
            always_ff @(posedge clk) sum <= BITS'(node[2*n].sum) + BITS'(node[2*n+1].sum);
        end
    end

    always_ff @(posedge clk)
        if (valid_8) total <= (first_8 ? '0 : total) + rows16::DOT_BITS'(node[1].sum);
endmodule
