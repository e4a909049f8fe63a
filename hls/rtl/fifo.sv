// A queue in block RAM that shows its first item. Its users never push more than it holds.
module fifo #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 4   // a power of two
) (
    input  logic                   clk,
    input  logic                   reset,
    input  logic                   push,
    input  logic [WIDTH-1:0]       in,
    input  logic                   pop,
    output logic                   valid,
    output logic [WIDTH-1:0]       out,
    output logic [$clog2(DEPTH):0] count   // with `out`, and with an item on its way there
);
    localparam int BITS = $clog2(DEPTH);

    logic [WIDTH-1:0] items[DEPTH];
    logic [BITS:0] written, fetched;
    logic fetch;

    assign fetch = written != fetched && (!valid || pop);

    always_ff @(posedge clk) begin
        if (push) items[written[BITS-1:0]] <= in;
        if (fetch) out <= items[fetched[BITS-1:0]];
    end

    always_ff @(posedge clk)
        if (reset) begin
            written <= '0;
            fetched <= '0;
            count <= '0;
            valid <= 1'b0;
        end else begin
            written <= written + (BITS + 1)'(push);
            fetched <= fetched + (BITS + 1)'(fetch);
            count <= count + (BITS + 1)'(push) - (BITS + 1)'(pop);
            valid <= fetch || (valid && !pop);
        end

`ifdef CHECKED
    always @(posedge clk)
        if (!reset) begin
            assert (count <= (BITS + 1)'(DEPTH));
            assert (count == written - fetched + (BITS + 1)'(valid));
            assert (count >= (BITS + 1)'(valid));
            assert (valid || !pop);
        end
`endif
endmodule
