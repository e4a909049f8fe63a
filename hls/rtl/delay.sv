// Repeats its input so many cycles later.
module delay #(
    parameter int WIDTH  = 1,
    parameter int CYCLES = 2   // at least 2
) (
    input  logic             clk,
    input  logic [WIDTH-1:0] in,
    output logic [WIDTH-1:0] out
);
    logic [CYCLES*WIDTH-1:0] line;

    always_ff @(posedge clk) line <= {line[(CYCLES-1)*WIDTH-1:0], in};
    assign out = line[(CYCLES-1)*WIDTH+:WIDTH];
endmodule
