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
    logic [29:0] steps_1;
    logic [5:0] shift_1, shift_4;
    logic [44:0] norms_1, norms_5;
    logic signed [75:0] scaled_2, scaled_3, scaled_4;
    logic signed [47:0] product_5;
    logic signed [48:0] distance_6;

    delay #(.WIDTH(6), .CYCLES(3)) shift (.clk, .in(shift_1), .out(shift_4));
    delay #(.WIDTH(45), .CYCLES(4)) norms (.clk, .in(norms_1), .out(norms_5));

    always_ff @(posedge clk) begin
        dot_1 <= dot;
        steps_1 <= 30'(a.step) * 30'(b.step);
        shift_1 <= 6'(a.shift) + 6'(b.shift);
        norms_1 <= 45'(a.half_norm) + 45'(b.half_norm);
        scaled_2 <= dot_1 * $signed({1'b0, steps_1});
        {scaled_4, scaled_3} <= {scaled_3, scaled_2};  // the product spans four DSPs
        product_5 <= 48'(scaled_4 >>> shift_4);
        distance_6 <= 49'(norms_5) - 49'(product_5);
    end

    logic [27:0] fraction_7;
    logic [4:0] whole_7, whole_12;
    logic [30:0] coarse_8, coarse_9, coarse_11, power_12;
    logic [19:0] middle_8, loss_9;
    logic [10:0] fine_8;
    logic [42:0] lost_10, lost_11;
    logic [31:0] product_12;

    delay #(.WIDTH(5), .CYCLES(5)) whole (.clk, .in(whole_7), .out(whole_12));
    delay #(.WIDTH(31), .CYCLES(2)) power (.clk, .in(coarse_9), .out(coarse_11));
    delay #(.WIDTH(32), .CYCLES(7)) linear (.clk, .in(product_5[31:0]), .out(product_12));

    always_ff @(posedge clk) begin
        {whole_7, fraction_7} <= distance_6[48] ? '0 : |distance_6[47:33] ? '1 : distance_6[32:0];
        coarse_8 <= coarse[fraction_7[27:18]];
        middle_8 <= middle[fraction_7[17:9]];
        fine_8 <= fine[fraction_7[8:0]];
        coarse_9 <= coarse_8;
        loss_9 <= middle_8 + 20'(fine_8);
        lost_10 <= 43'(coarse_9[30:8]) * 43'(loss_9);
        lost_11 <= lost_10;
        power_12 <= coarse_11 - 31'(lost_11 >> 22);
        value <= rbf ? {1'b0, power_12 >> whole_12} : product_12;
    end
endmodule
