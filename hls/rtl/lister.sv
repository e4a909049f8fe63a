// Fetches the parts of the lists that the schedule names, and hands on their entries one by one.
module lister (
    input logic clk,
    input logic reset,

    input  logic          part_valid,
    output logic          part_taken,
    input  logic [31:0]   part_rows,
    input  rows16::role_t part_role,

    output logic                         run_valid,
    input  logic                         run_ready,
    output logic [31:0]                  run_words,
    input  logic                         word_valid,
    output logic                         word_taken,
    input  logic [rows16::WORD_BITS-1:0] word,

    output logic           entry_valid,
    input  logic           entry_taken,
    output rows16::entry_t entry,
    output rows16::role_t  entry_role
);
    localparam int PARTS = 16;  // that may be on their way from memory

    logic [$clog2(PARTS):0] waiting;
    logic [31:0] rows, place;
    rows16::role_t role;
    logic known, last, unpacks;

    assign run_valid = part_valid && !waiting[$clog2(PARTS)];
    assign run_words = (part_rows + rows16::WORD_ENTRIES - 1) / rows16::WORD_ENTRIES;
    assign part_taken = run_valid && run_ready;

    fifo #(.WIDTH(32 + rows16::ROLE_BITS), .DEPTH(PARTS)) parts (
        .clk, .reset, .push(part_taken), .in({part_rows, part_role}), .pop(unpacks && last),
        .valid(known), .out({rows, role}), .count(waiting)
    );

    assign unpacks = known && word_valid && !entry_valid;
    assign last = place + 1 == rows;
    assign word_taken = unpacks && (last || &place[1:0]);

    always_ff @(posedge clk) begin
        if (entry_taken) entry_valid <= 1'b0;
        if (unpacks) begin
            entry_valid <= 1'b1;
            entry <= word[place[1:0]*rows16::ENTRY_BITS+:rows16::ENTRY_BITS];
            entry_role <= role;
            if (!last) {entry_role.ends_pass, entry_role.ends_launch} <= '0;
            place <= last ? '0 : place + 1;
        end
        if (reset) {entry_valid, place} <= '0;
    end
endmodule
