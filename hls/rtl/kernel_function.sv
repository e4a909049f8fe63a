// Turns an inner product into a kernel value in FUNCTION_CYCLES, and takes one every cycle.
// contract.h states the arithmetic. A name's number is the cycle in which it holds.
module kernel_function (
    input logic clk,

    input logic                               rbf,
    input logic signed [rows16::DOT_BITS-1:0] dot,
    input rows16::factors_t                   a,
    input rows16::factors_t                   b,

    output logic signed [31:0] value
);
    // 2^-x for a fraction x is coarse[x's first 10 bits] (1 - middle[next 9] - fine[last 9]).
    logic [30:0] coarse[1024];
    logic [19:0] middle[512];
    logic [10:0] fine[512];

    initial begin
        for (int i = 0; i < 1024; i++) coarse[i] = 31'($rtoi(2.0 ** (30.0 - i / 1024.0) + 0.5));
        for (int i = 0; i < 512; i++) begin
            middle[i] = 20'($rtoi(2.0 ** 30.0 - 2.0 ** (30.0 - i / 524288.0) + 0.5));
            fine[i] = 11'($rtoi(2.0 ** 30.0 - 2.0 ** (30.0 - i / 268435456.0) + 0.5));
        end
    end

    logic signed [rows16::DOT_BITS-1:0] dot_1;
    logic [15:0] steps_1;
    logic [5:0] shift_1, shift_3;
    logic [48:0] norms_1, norms_4;
    logic signed [61:0] scaled_2, scaled_3, product_4, distance_5;

    delay #(.WIDTH(6), .CYCLES(2)) shift (.clk, .in(shift_1), .out(shift_3));
    delay #(.WIDTH(49), .CYCLES(3)) norms (.clk, .in(norms_1), .out(norms_4));

    always_ff @(posedge clk) begin
        dot_1 <= dot;
        steps_1 <= 16'(a.step) * 16'(b.step);
        shift_1 <= 6'(a.shift[4:0]) + 6'(b.shift[4:0]);
        norms_1 <= 49'(a.half_norm) + 49'(b.half_norm);
        scaled_2 <= dot_1 * $signed({1'b0, steps_1});
        scaled_3 <= scaled_2;  // a product that spans DSPs needs a second register
        product_4 <= scaled_3 >>> shift_3;
        distance_5 <= $signed(62'(norms_4)) - product_4;
    end

    logic [27:0] fraction_6;
    logic [4:0] whole_6, whole_11;
    logic [30:0] coarse_7, coarse_8, coarse_10, power_11;
    logic [19:0] middle_7, loss_8;
    logic [10:0] fine_7;
    logic [42:0] lost_9, lost_10;
    logic [31:0] product_11;

    delay #(.WIDTH(5), .CYCLES(5)) whole (.clk, .in(whole_6), .out(whole_11));
    delay #(.WIDTH(31), .CYCLES(2)) power (.clk, .in(coarse_8), .out(coarse_10));
    delay #(.WIDTH(32), .CYCLES(7)) linear (.clk, .in(product_4[31:0]), .out(product_11));

    always_ff @(posedge clk) begin
        {whole_6, fraction_6} <= distance_5[61] ? '0 : |distance_5[60:33] ? '1 : distance_5[32:0];
        coarse_7 <= coarse[fraction_6[27:18]];
        middle_7 <= middle[fraction_6[17:9]];
        fine_7 <= fine[fraction_6[8:0]];
        coarse_8 <= coarse_7;
        loss_8 <= middle_7 + 20'(fine_7);
        lost_9 <= 43'(coarse_8[30:8]) * 43'(loss_8);
        lost_10 <= lost_9;
        power_11 <= coarse_10 - 31'(lost_10 >> 22);
        value <= rbf ? {1'b0, power_11 >> whole_11} : product_11;
    end
endmodule
