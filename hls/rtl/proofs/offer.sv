// AXI's rule for whoever drives a channel: what it offers stays, unchanged, until it is taken.
module offer #(
    parameter int WIDTH = 1
) (
    input logic             clk,
    input logic             reset,
    input logic             valid,
    input logic             ready,
    input logic [WIDTH-1:0] payload
);
    logic refused = 1'b0, was_reset = 1'b0;
    logic [WIDTH-1:0] offered;

    always @(posedge clk) begin
        refused <= valid && !ready && !reset;
        was_reset <= reset;
        offered <= payload;
        if (refused) assert (valid && payload == offered);
        if (was_reset) assert (!valid);
        cover (refused && ready);
    end
endmodule
