// The launch's loops. It names, in order, the parts of the two lists whose rows go to the tile:
//
//   for each chunk of the streamed rows, as many as have room for their sums on chip
//       for each pass
//           the next VECTORS held rows
//           the chunk's rows
module schedule #(
    parameter int VECTORS  = 64,
    parameter int SUM_ROWS = 4096
) (
    input logic clk,
    input logic reset,

    input logic                            start,
    input logic [rows16::ADDRESS_BITS-1:0] held_list,
    input logic [rows16::ADDRESS_BITS-1:0] streamed_list,
    input logic [31:0]                     held_count,      // neither count is 0
    input logic [31:0]                     streamed_count,
    input logic                            summed,

    output logic                            part_valid,
    input  logic                            part_taken,
    output logic [rows16::ADDRESS_BITS-1:0] part_address,
    output logic [31:0]                     part_rows,
    output rows16::role_t                   part_role      // of its last row
);
    localparam int BITS = rows16::ADDRESS_BITS;
    localparam int PASS_WORDS = VECTORS / rows16::WORD_ENTRIES;
    localparam int CHUNK_WORDS = SUM_ROWS / rows16::WORD_ENTRIES;

    logic [BITS-1:0] held_at, streamed_at;
    logic [31:0] held_left, streamed_left;
    logic running, hold, first_pass, last_pass, last_chunk;

    assign last_pass = held_left <= VECTORS;
    assign last_chunk = !summed || streamed_left <= SUM_ROWS;

    always_ff @(posedge clk) begin
        if (running && !part_valid) begin
            part_valid <= 1'b1;
            part_address <= hold ? held_at : streamed_at;
            if (hold) part_rows <= last_pass ? held_left : VECTORS;
            else part_rows <= last_chunk ? streamed_left : SUM_ROWS;
            part_role.hold <= hold;
            part_role.first_pass <= first_pass;
            part_role.last_pass <= last_pass;
            part_role.ends_pass <= !hold;
            part_role.ends_launch <= !hold && last_pass && last_chunk;
        end

        if (part_taken) begin
            part_valid <= 1'b0;
            hold <= !hold;
            if (part_role.ends_launch) running <= 1'b0;
            if (!hold) begin
                first_pass <= part_role.last_pass;
                held_at <= part_role.last_pass ? held_list : held_at + BITS'(PASS_WORDS);
                held_left <= part_role.last_pass ? held_count : held_left - VECTORS;
            end
            if (!hold && part_role.last_pass) begin
                streamed_at <= streamed_at + BITS'(CHUNK_WORDS);
                streamed_left <= streamed_left - SUM_ROWS;
            end
        end

        if (start) begin
            {running, hold, first_pass} <= '1;
            {held_at, held_left} <= {held_list, held_count};
            {streamed_at, streamed_left} <= {streamed_list, streamed_count};
        end
        if (reset) {running, part_valid} <= '0;
    end
endmodule
