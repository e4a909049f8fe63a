// Reads runs of words through AXI4, in bursts that end at each 4 KiB boundary.
//
// It asks only for words that it has room for, and so never refuses one. A port that did could
// block the bank for the other port, whose words it may be waiting for.
module axi_reader #(
    parameter int WIDTH = rows16::WORD_BITS,
    parameter int DEPTH = 512                 // words asked for and not yet taken; at least 128
) (
    input logic clk,
    input logic reset,

    input  logic                            run_valid,
    output logic                            run_ready,
    input  logic [rows16::ADDRESS_BITS-1:0] run_address,
    input  logic [31:0]                     run_words,

    output logic             word_valid,
    input  logic             word_taken,
    output logic [WIDTH-1:0] word,

    output logic             arvalid,
    input  logic             arready,
    output logic [63:0]      araddr,
    output logic [7:0]       arlen,
    input  logic             rvalid,
    output logic             rready,
    input  logic [WIDTH-1:0] rdata
);
    localparam int PAGE_WORDS = 64;
    localparam int COUNT_BITS = $clog2(DEPTH) + 1;

    logic [rows16::ADDRESS_BITS-7:0] page;
    logic [5:0] offset;
    logic [31:0] left;
    logic [COUNT_BITS-1:0] reserved, arrived;
    logic [6:0] to_boundary, burst;
    logic ends_run, ask;

    assign run_ready = left == 0;
    assign rready = 1'b1;
    assign to_boundary = 7'(PAGE_WORDS) - 7'(offset);
    assign ends_run = left <= 32'(to_boundary);
    assign burst = ends_run ? left[6:0] : to_boundary;
    assign ask = left != 0 && (!arvalid || arready) && reserved <= COUNT_BITS'(DEPTH - PAGE_WORDS);

    always_ff @(posedge clk) begin
        if (arready) arvalid <= 1'b0;
        if (ask) begin
            arvalid <= 1'b1;
            araddr <= {page, offset, 6'b0};
            arlen <= 8'(burst) - 8'd1;
            page <= page + 1'b1;
            offset <= '0;
            left <= ends_run ? '0 : left - 32'(to_boundary);
        end
        if (run_valid && run_ready) begin
            {page, offset} <= run_address;
            left <= run_words;
        end
        reserved <= reserved + (ask ? COUNT_BITS'(burst) : '0) - COUNT_BITS'(word_taken);

        if (reset) begin
            arvalid <= 1'b0;
            left <= '0;
            reserved <= '0;
        end
    end

    fifo #(.WIDTH(WIDTH), .DEPTH(DEPTH)) words (
        .clk, .reset, .push(rvalid), .in(rdata), .pop(word_taken), .valid(word_valid), .out(word),
        .count(arrived)
    );

`ifdef CHECKED
    always @(posedge clk) if (!reset) assert (arrived <= reserved);
`endif
`ifdef FORMAL
    `include "proofs/axi_reader.svh"
`endif
endmodule
