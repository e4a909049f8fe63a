// GROUP_COLUMNS columns, whose inner products take turns at one kernel function. `values` and `sum`
// hold for one cycle, GROUP_CYCLES after a row's last word. A name's number counts from the cycle
// in which the first inner product enters the function.
module column_group (
    input logic clk,

    input logic                          rbf,
    input logic [rows16::GROUP_BITS-1:0] number,  // of the group in its tile
    input rows16::beat_t                 beat,
    input logic [rows16::DOT_BITS-1:0]   excess,  // of the beat's row, TOTAL_CYCLES later

    output logic [32*rows16::GROUP_COLUMNS-1:0] values,
    output logic signed [63:0]                  sum
);
    localparam int COLUMNS = rows16::GROUP_COLUMNS;
    localparam int PLACE_BITS = rows16::PLACE_BITS;
    localparam int WEIGHT_BITS = rows16::WEIGHT_BITS;

    logic [rows16::DOT_BITS-1:0] dot;
    logic ours;

    assign ours = beat.hold && beat.column[PLACE_BITS+:rows16::GROUP_BITS] == number;
    columns columns (
        .clk, .valid(beat.valid), .last(beat.last), .store(beat.valid && ours),
        .place(beat.column[PLACE_BITS-1:0]), .index(beat.index), .word(beat.word),
        .excess_9(excess), .dot
    );

    // A row's factors arrive with its inner products. By then the row before it needs none of the
    // held ones, so a new vector's may replace them.
    logic [rows16::FACTORS_BITS-1:0] factors, held[COLUMNS];
    logic [COLUMNS-1:0] live;  // a launch's last pass may leave columns empty
    logic [PLACE_BITS-1:0] place, turn;
    logic ended, keep, new_pass;
    rows16::factors_t row, vector;

    delay #(
        .WIDTH(3 + PLACE_BITS + rows16::FACTORS_BITS), .CYCLES(rows16::DOT_CYCLES - 1)
    ) to_function (
        .clk,
        .in({beat.last, ours, beat.hold && beat.column == 0, beat.column[PLACE_BITS-1:0],
             beat.factors}),
        .out({ended, keep, new_pass, place, factors})
    );

    always_ff @(posedge clk) begin
        turn <= ended ? '0 : turn + 1'b1;
        if (ended) row <= factors;
        if (ended && new_pass) live <= '0;
        if (ended && keep) begin
            held[place] <= factors;
            live[place] <= 1'b1;
        end
    end
    assign vector = held[turn];

    logic signed [31:0] value_13, value_14, value_16;
    logic signed [WEIGHT_BITS-1:0] weight_13, weight_14;
    logic signed [63:0] term_15, term_16;
    logic live_13, first_16;

    kernel_function kernel (.clk, .rbf, .dot, .a(row), .b(vector), .value(value_13));
    delay #(.WIDTH(1 + WEIGHT_BITS), .CYCLES(rows16::FUNCTION_CYCLES)) to_product (
        .clk, .in({live[turn], vector.weight}), .out({live_13, weight_13})
    );
    delay #(.CYCLES(rows16::FUNCTION_CYCLES + 4)) to_sum (.clk, .in(ended), .out(first_16));
    delay #(.WIDTH(32), .CYCLES(2)) beside_term (.clk, .in(value_14), .out(value_16));

    always_ff @(posedge clk) begin
        value_14 <= live_13 ? value_13 : '0;
        weight_14 <= live_13 ? weight_13 : '0;
        term_15 <= value_14 * weight_14;
        term_16 <= term_15;  // the product spans two DSPs
        values <= {value_16, values[32*COLUMNS-1:32]};
        sum <= (first_16 ? 64'sd0 : sum) + (term_16 >>> rows16::TERM_SHIFT);
    end
endmodule
