// The course of one launch: the work, then its last results, then the report that follows them.
module launch #(
    parameter int VECTORS = 64
) (
    input logic clk,
    input logic reset,

    input  logic requested,
    input  logic has_work,
    output logic opens,      // the writer takes its address
    output logic start,      // the schedule begins
    input  logic finished,   // the writer has every result
    output logic flush,
    input  logic written,
    output logic done,

    input  logic                         bus_error,
    output logic                         reports,
    output logic [rows16::WORD_BITS-1:0] report
);
    typedef enum logic [2:0] {
        IDLE,
        WORKING,
        FLUSHING,
        REPORTING,
        CLOSING
    } state_t;

    state_t state;
    logic [63:0] cycles;
    logic failed;

    assign opens = state == IDLE && requested;
    assign flush = state == FLUSHING || state == CLOSING;
    assign reports = state == REPORTING;
    assign done = state == CLOSING && written;
    assign report = rows16::WORD_BITS'({32'(failed), 32'(VECTORS), cycles});

    always_ff @(posedge clk) begin
        case (state)
            IDLE: if (requested) state <= has_work ? WORKING : FLUSHING;
            WORKING: if (finished) state <= FLUSHING;
            FLUSHING: if (written) state <= REPORTING;
            REPORTING: state <= CLOSING;
            default: if (written) state <= IDLE;
        endcase
        start <= opens && has_work;
        cycles <= opens ? '0 : cycles + 1'b1;
        failed <= !opens && (failed || bus_error);
        if (reset) begin
            state <= IDLE;
            start <= 1'b0;
        end
    end
endmodule
