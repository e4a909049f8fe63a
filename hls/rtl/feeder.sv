// Fetches each entry's row, and gives the tile a word of it every cycle. Nothing after this module
// can stall, so it holds back a row's last word until the kernel functions are free, and the writer
// has room.
module feeder (
    input logic clk,
    input logic reset,

    input logic [rows16::ADDRESS_BITS-1:0] matrix,
    input logic [rows16::INDEX_BITS-1:0]   last_index,
    input logic                            room,

    input  logic                            entry_valid,
    output logic                            entry_taken,
    input  logic [31:0]                     entry_first_word,
    input  logic [rows16::FACTORS_BITS-1:0] entry_factors,
    input  rows16::role_t                   entry_role,

    output logic                            run_valid,
    input  logic                            run_ready,
    output logic [rows16::ADDRESS_BITS-1:0] run_address,
    input  logic                            word_valid,
    output logic                            word_taken,
    input  logic [rows16::WORD_BITS-1:0]    word,

    output rows16::beat_t beat,
    output rows16::role_t beat_role
);
    localparam int ROWS = 64;  // that may be on their way from memory

    logic [$clog2(ROWS):0] waiting;
    logic [rows16::FACTORS_BITS-1:0] factors;
    logic [rows16::INDEX_BITS-1:0] index;
    logic [rows16::COLUMN_BITS-1:0] column;
    logic [$clog2(rows16::GROUP_COLUMNS)-1:0] busy;  // cycles until the next row may end
    rows16::role_t role;
    logic known, last;

    assign run_valid = entry_valid && !waiting[$clog2(ROWS)];
    assign run_address = matrix + rows16::ADDRESS_BITS'(entry_first_word);
    assign entry_taken = run_valid && run_ready;

    fifo #(.WIDTH(rows16::FACTORS_BITS + rows16::ROLE_BITS), .DEPTH(ROWS)) entries (
        .clk, .reset, .push(entry_taken), .in({entry_factors, entry_role}),
        .pop(word_taken && last), .valid(known), .out({factors, role}), .count(waiting)
    );

    assign last = index == last_index;
    assign word_taken = known && word_valid && (!last || (busy == 0 && room));

    always_ff @(posedge clk) begin
        beat.valid <= word_taken;
        beat.last <= word_taken && last;
        beat.index <= index;
        beat.column <= column;
        beat.hold <= role.hold;
        beat.factors <= factors;
        beat.word <= word;
        beat_role <= role;

        if (busy != 0) busy <= busy - 1'b1;
        if (word_taken) index <= last ? '0 : index + 1'b1;
        if (word_taken && last) begin
            busy <= '1;
            column <= role.hold ? column + 1'b1 : '0;
        end
        if (reset) {index, column, busy} <= '0;
    end
endmodule
