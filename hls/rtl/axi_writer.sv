// Writes words to consecutive addresses through AXI4. A burst begins only when all of its words are
// here, so it never keeps the bank waiting. Bursts end at multiples of 1 KiB.
module axi_writer #(
    parameter int WIDTH = rows16::WORD_BITS,
    parameter int DEPTH = 128,
    parameter int SPARE = 64                  // words that may still come once `room` has fallen
) (
    input logic clk,
    input logic reset,

    input  logic                            start,    // only while idle
    input  logic [rows16::ADDRESS_BITS-1:0] address,
    input  logic                            push,
    input  logic [WIDTH-1:0]                word,
    input  logic                            flush,    // do not wait for a whole burst
    output logic                            room,
    output logic                            idle,     // every word is written and acknowledged

    output logic             awvalid,
    input  logic             awready,
    output logic [63:0]      awaddr,
    output logic [7:0]       awlen,
    output logic             wvalid,
    input  logic             wready,
    output logic [WIDTH-1:0] wdata,
    output logic             wlast,
    input  logic             bvalid,
    output logic             bready
);
    localparam int BURST_WORDS = 16;
    localparam int COUNT_BITS = $clog2(DEPTH) + 1;

    logic [rows16::ADDRESS_BITS-1:0] next;
    logic [COUNT_BITS-1:0] queued;
    logic [4:0] to_boundary, burst, unsent;
    logic [3:0] unanswered;  // bursts
    logic word_valid, whole, begins;

    assign to_boundary = 5'(BURST_WORDS) - 5'(next[3:0]);
    assign whole = queued >= COUNT_BITS'(to_boundary);
    assign burst = whole ? to_boundary : queued[4:0];
    assign begins = !awvalid && unsent == 0 && !(&unanswered) && (whole || (flush && queued != 0));
    assign wvalid = unsent != 0 && word_valid;
    assign wlast = unsent == 1;
    assign bready = 1'b1;
    assign idle = queued == 0 && unanswered == 0;

    always_ff @(posedge clk) begin
        if (awready) awvalid <= 1'b0;
        if (wvalid && wready) unsent <= unsent - 1'b1;
        if (awvalid && awready) next <= next + rows16::ADDRESS_BITS'(awlen) + 1'b1;
        if (begins) begin
            awvalid <= 1'b1;
            awlen <= 8'(burst) - 8'd1;
            unsent <= burst;
        end
        if (start) next <= address;
        unanswered <= unanswered + 4'(begins) - 4'(bvalid);
        room <= queued < COUNT_BITS'(DEPTH - SPARE);

        if (reset) begin
            awvalid <= 1'b0;
            next <= '0;
            unsent <= '0;
            unanswered <= '0;
        end
    end
    assign awaddr = {next, 6'b0};

    fifo #(.WIDTH(WIDTH), .DEPTH(DEPTH)) words (
        .clk, .reset, .push, .in(word), .pop(wvalid && wready), .valid(word_valid), .out(wdata),
        .count(queued)
    );

`ifdef FORMAL
    `include "proofs/axi_writer.svh"
`endif
endmodule
