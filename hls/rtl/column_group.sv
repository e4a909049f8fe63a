// GROUP_COLUMNS columns, whose inner products take turns at one kernel function. `values` and `sum`
// hold for one cycle, GROUP_CYCLES after a row's last word. A name's number counts from the cycle
// in which the first inner product enters the function.
module column_group (
    input logic clk,

    input logic                           rbf,
    input logic [rows16::COLUMN_BITS-4:0] number,  // of the group in its tile
    input rows16::beat_t                  beat,

    output logic [32*rows16::GROUP_COLUMNS-1:0] values,
    output logic signed [63:0]                  sum
);
    localparam int COLUMNS = rows16::GROUP_COLUMNS;
    localparam int DOT_BITS = rows16::DOT_BITS;

    logic [rows16::WORD_BITS-1:0] word_after_1, word_after_2;
    logic [COLUMNS*DOT_BITS-1:0] dots, queue;
    logic valid_after_8, first_after_8, ours;

    assign ours = beat.hold && beat.column[rows16::COLUMN_BITS-1:3] == number;
    always_ff @(posedge clk) {word_after_2, word_after_1} <= {word_after_1, beat.word};
    delay #(.WIDTH(2), .CYCLES(rows16::DOT_CYCLES - 1)) to_sums (
        .clk, .in({beat.valid, beat.index == 0}), .out({valid_after_8, first_after_8})
    );

    for (genvar c = 0; c < COLUMNS; c++) begin : columns
        column column (
            .clk, .store(beat.valid && ours && beat.column[2:0] == c), .index(beat.index),
            .word(beat.word), .word_after_2, .valid_after_8, .first_after_8,
            .dot(dots[c*DOT_BITS+:DOT_BITS])
        );
    end

    // A row's factors arrive with its inner products. By then the row before it needs none of the
    // held ones, so a new vector's may replace them.
    logic [rows16::FACTORS_BITS-1:0] factors, held[COLUMNS];
    logic [COLUMNS-1:0] live;  // a launch's last pass may leave columns empty
    logic [2:0] place, turn;
    logic ended, keep, new_pass;
    rows16::factors_t row, vector;

    delay #(.WIDTH(6 + rows16::FACTORS_BITS), .CYCLES(rows16::DOT_CYCLES)) to_function (
        .clk,
        .in({beat.last, ours, beat.hold && beat.column == 0, beat.column[2:0], beat.factors}),
        .out({ended, keep, new_pass, place, factors})
    );

    always_ff @(posedge clk) begin
        queue <= ended ? dots : queue >> DOT_BITS;
        turn <= ended ? '0 : turn + 1'b1;
        if (ended) row <= factors;
        if (ended && new_pass) live <= '0;
        if (ended && keep) begin
            held[place] <= factors;
            live[place] <= 1'b1;
        end
    end
    assign vector = held[turn];

    logic signed [31:0] value_12, value_13, value_16, weight_12, weight_13;
    logic signed [63:0] term_14, term_15, term_16;
    logic live_12, first_16;

    kernel_function kernel (
        .clk, .rbf, .dot(queue[DOT_BITS-1:0]), .a(row), .b(vector), .value(value_12)
    );
    delay #(.WIDTH(33), .CYCLES(rows16::FUNCTION_CYCLES)) to_product (
        .clk, .in({live[turn], vector.weight}), .out({live_12, weight_12})
    );
    delay #(.CYCLES(rows16::FUNCTION_CYCLES + 5)) to_sum (.clk, .in(ended), .out(first_16));
    delay #(.WIDTH(32), .CYCLES(3)) beside_term (.clk, .in(value_13), .out(value_16));

    always_ff @(posedge clk) begin
        value_13 <= live_12 ? value_12 : '0;
        weight_13 <= live_12 ? weight_12 : '0;
        term_14 <= value_13 * weight_13;
        term_15 <= term_14;
        term_16 <= term_15;  // the product spans four DSPs
        values <= {value_16, values[32*COLUMNS-1:32]};
        sum <= (first_16 ? 64'sd0 : sum) + (term_16 >>> 16);
    end
endmodule
