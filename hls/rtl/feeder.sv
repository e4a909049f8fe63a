// Fetches each entry's row, and gives the tile a word of it every cycle. Nothing after this module
// can stall, so it holds back a row's last word until the kernel functions are free, and the writer
// has room. It pads a vector with zeros to the launch's width, which any row may then have.
module feeder (
    input logic clk,
    input logic reset,

    input logic [rows16::ADDRESS_BITS-1:0] matrix,
    input logic [rows16::INDEX_BITS-1:0]   last_index,
    input logic                            room,

    input  logic           entry_valid,
    output logic           entry_taken,
    input  rows16::entry_t entry,
    input  rows16::role_t  entry_role,

    output logic                            run_valid,
    input  logic                            run_ready,
    output logic [rows16::ADDRESS_BITS-1:0] run_address,
    output logic [31:0]                     run_words,
    input  logic                            word_valid,
    output logic                            word_taken,
    input  logic [rows16::WORD_BITS-1:0]    word,

    output rows16::beat_t beat,
    output rows16::role_t beat_role
);
    localparam int ROWS = 64;  // that may be on their way from memory

    logic [$clog2(ROWS):0] waiting;
    logic [rows16::FACTORS_BITS-1:0] factors;
    logic [rows16::INDEX_BITS-1:0] index, own_last_index;
    logic [rows16::COLUMN_BITS-1:0] column;
    logic [rows16::PLACE_BITS-1:0] busy;  // cycles until the next row may end
    rows16::role_t role;
    logic known, padding, spent, last, gives;

    assign run_valid = entry_valid && !waiting[$clog2(ROWS)];
    assign run_address = matrix + rows16::ADDRESS_BITS'(entry.first_word);
    assign run_words = 32'(entry.last_index) + 1;
    assign entry_taken = run_valid && run_ready;

    fifo #(
        .WIDTH(rows16::FACTORS_BITS + rows16::INDEX_BITS + rows16::ROLE_BITS), .DEPTH(ROWS)
    ) entries (
        .clk, .reset, .push(entry_taken), .in({entry.factors, entry.last_index, entry_role}),
        .pop(gives && last), .valid(known), .out({factors, own_last_index, role}), .count(waiting)
    );

    assign spent = padding || index == own_last_index;  // no more of the row comes from memory
    assign last = spent && (!role.hold || index >= last_index);
    assign gives = known && (padding || word_valid) && (!last || (busy == 0 && room));
    assign word_taken = gives && !padding;

    always_ff @(posedge clk) begin
        beat.valid <= gives;
        beat.last <= gives && last;
        beat.index <= index;
        beat.column <= column;
        beat.hold <= role.hold;
        beat.factors <= factors;
        beat.word <= padding ? '0 : word;
        beat_role <= role;

        if (busy != 0) busy <= busy - 1'b1;
        if (gives) begin
            index <= last ? '0 : index + 1'b1;
            padding <= spent && !last;
        end
        if (gives && last) begin
            busy <= '1;
            column <= role.hold ? column + 1'b1 : '0;
        end
        if (reset) {index, padding, column, busy} <= '0;
    end
endmodule
