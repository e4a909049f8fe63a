// A chain of column groups. Words travel along it a group each cycle, and results follow them. Only
// registers join one group to the next, so the chain may cross between regions of the chip.
module tile #(
    parameter int VECTORS = 64
) (
    input logic clk,
    input logic reset,

    input logic          rbf,
    input rows16::beat_t beat,
    input rows16::role_t beat_role,

    output logic                  valid,
    output rows16::role_t         role,
    output logic [32*VECTORS-1:0] values,
    output logic [63:0]           sum
);
    localparam int GROUPS = VECTORS / rows16::GROUP_COLUMNS;
    localparam int VALUES_BITS = 32 * rows16::GROUP_COLUMNS;
    localparam int CYCLES = rows16::GROUP_CYCLES + GROUPS + 1;

    // Every group needs each row's excess, so it is found once, and follows the row's words.
    logic [rows16::WORD_BITS-1:0] word_2;
    logic [rows16::DOT_BITS-1:0] excess;
    logic valid_8, first_8;

    delay #(.WIDTH(rows16::WORD_BITS), .CYCLES(2)) to_products (.clk, .in(beat.word), .out(word_2));
    delay #(.WIDTH(2), .CYCLES(rows16::TOTAL_CYCLES - 1)) to_total (
        .clk, .in({beat.valid, beat.index == 0}), .out({valid_8, first_8})
    );
    winograd alone (
        .clk, .vector_2(rows16::WORD_BITS'(0)), .word_2, .valid_8, .first_8, .total(excess)
    );

    for (genvar g = 0; g < GROUPS; g++) begin : link
        logic [$bits(beat)-1:0] own_beat;
        logic [VALUES_BITS-1:0] own_values;
        logic [(g+1)*VALUES_BITS-1:0] values_so_far;
        logic [63:0] own_sum, sum_so_far;
        logic [rows16::DOT_BITS-1:0] own_excess;
        logic own_rbf;

        column_group group (
            .clk, .rbf(own_rbf), .number(rows16::GROUP_BITS'(g)), .beat(own_beat),
            .excess(own_excess), .values(own_values), .sum(own_sum)
        );

        if (g == 0) begin : head
            always_ff @(posedge clk) begin
                {own_rbf, own_beat, own_excess} <= {rbf, beat, excess};
                values_so_far <= own_values;
                sum_so_far <= own_sum;
            end
        end else begin : rest
            always_ff @(posedge clk) begin
                {own_rbf, own_beat, own_excess} <=
                    {link[g-1].own_rbf, link[g-1].own_beat, link[g-1].own_excess};
                values_so_far <= {own_values, link[g-1].values_so_far};
                sum_so_far <= own_sum + link[g-1].sum_so_far;
            end
        end
    end
    assign values = link[GROUPS-1].values_so_far;
    assign sum = link[GROUPS-1].sum_so_far;

    logic [CYCLES-1:0] due;

    always_ff @(posedge clk) due <= reset ? '0 : {due[CYCLES-2:0], beat.last && !beat.hold};
    assign valid = due[CYCLES-1];
    delay #(.WIDTH(rows16::ROLE_BITS), .CYCLES(CYCLES)) roles (.clk, .in(beat_role), .out(role));
endmodule
