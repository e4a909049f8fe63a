// Makes words of the tile's results. Kernel values go out as they come. A row's sum grows on chip
// from pass to pass, and goes out after the last.
module collector #(
    parameter int VECTORS  = 64,
    parameter int SUM_ROWS = 4096
) (
    input logic clk,
    input logic reset,

    input logic                  summed,
    input logic                  valid,
    input rows16::role_t         role,
    input logic [32*VECTORS-1:0] values,
    input logic [63:0]           sum,

    output logic                         push,
    output logic [rows16::WORD_BITS-1:0] word,
    output logic                         finished  // for one cycle, after the last word
);
    localparam int WORD_BITS = rows16::WORD_BITS;
    localparam int VALUE_WORDS = 32 * VECTORS / WORD_BITS;
    // A result's last word has been pushed so many cycles after it, whether values or a sum.
    localparam int LAST_PUSH = (VALUE_WORDS > 4 ? VALUE_WORDS : 4) + 1;

    // Results are at least GROUP_COLUMNS cycles apart, so each is dealt with before the next comes.
    (* ram_style = "ultra" *) logic [63:0] sums[SUM_ROWS];
    logic [$clog2(SUM_ROWS)-1:0] row;
    logic [63:0] fetched, earlier, addend, total;
    logic [WORD_BITS-1:0] sum_word;
    logic [32*VECTORS-1:0] value_words;
    logic [VALUE_WORDS-1:0] values_due;
    logic [LAST_PUSH:1] after;  // bit n: a result came n cycles ago
    logic sum_due;
    rows16::role_t kept;

    always_ff @(posedge clk)
        if (after[2]) sums[row] <= total;
        else fetched <= sums[row];

    always_ff @(posedge clk) begin
        after <= {after[LAST_PUSH-1:1], valid};
        if (valid) {kept, addend} <= {role, sum};
        earlier <= fetched;
        total <= addend + (kept.first_pass ? '0 : earlier);
        if (after[2]) begin
            if (row[2:0] == 0) sum_word <= '0;
            for (int n = 0; n < 8; n++) if (row[2:0] == 3'(n)) sum_word[64*n+:64] <= total;
            row <= kept.ends_pass ? '0 : row + 1'b1;
        end
        sum_due <= after[2] && kept.last_pass && (&row[2:0] || kept.ends_pass);

        value_words <= valid ? values : value_words >> WORD_BITS;
        values_due <= valid ? '1 : values_due >> 1;

        push <= summed ? sum_due : values_due[0];
        word <= summed ? sum_word : value_words[WORD_BITS-1:0];
        finished <= after[LAST_PUSH] && kept.ends_launch;
        if (reset) {row, after, sum_due, values_due, push, finished} <= '0;
    end
endmodule
