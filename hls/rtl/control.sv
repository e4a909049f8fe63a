// The AXI4-Lite registers of Vitis's protocol ap_ctrl_hs, through which XRT launches the kernel.
//
//   0x00  bit 0 start, 1 done, 2 idle, 3 ready; reading clears done and ready
//   0x04  global interrupt enable
//   0x08  interrupt enable: bit 0 done, 1 ready
//   0x0c  interrupt status, with the same bits; writing a 1 toggles one
//   0x10  the arguments, each followed by a reserved word
module control #(
    parameter int BUFFERS = 1,
    parameter int SCALARS = 1
) (
    input logic clk,
    input logic reset,

    output logic                  start,      // stays up until the launch is done
    input  logic                  done,       // for one cycle
    output logic [64*BUFFERS-1:0] buffers,
    output logic [32*SCALARS-1:0] scalars,
    output logic                  interrupt,

    input  logic        awvalid,
    output logic        awready,
    input  logic [11:0] awaddr,
    input  logic        wvalid,
    output logic        wready,
    input  logic [31:0] wdata,
    input  logic [3:0]  wstrb,
    output logic        bvalid,
    input  logic        bready,
    input  logic        arvalid,
    output logic        arready,
    input  logic [11:0] araddr,
    output logic        rvalid,
    input  logic        rready,
    output logic [31:0] rdata
);
    localparam logic [11:0] STATE = 12'h00, GLOBAL_ENABLE = 12'h04;
    localparam logic [11:0] ENABLE = 12'h08, STATUS = 12'h0c;
    localparam int WORDS = 2 * BUFFERS + SCALARS;

    // The address of the arguments' nth 32 bits.
    function automatic logic [11:0] place(input int n);
        place = 12'(n < 2 * BUFFERS ? 16 + 12 * (n / 2) + 4 * (n % 2) : 16 - 4 * BUFFERS + 8 * n);
    endfunction

    logic [32*WORDS-1:0] arguments;
    logic [11:0] target;
    logic [1:0] enabled, status, toggled;
    logic globally_enabled, finished, writes, writes_flags, reads;

    assign {scalars, buffers} = arguments;
    assign awready = !wready && !bvalid;
    assign arready = !rvalid;
    assign writes = wvalid && wready;
    assign writes_flags = writes && wstrb[0];
    assign reads = arvalid && arready;
    assign toggled = writes_flags && target == STATUS ? wdata[1:0] : '0;

    always_ff @(posedge clk) begin
        if (awvalid && awready) begin
            target <= awaddr;
            wready <= 1'b1;
        end
        if (bready) bvalid <= 1'b0;
        if (writes) {wready, bvalid} <= 2'b01;
        rvalid <= reads || (rvalid && !rready);
        if (reset) {wready, bvalid, rvalid} <= '0;
    end

    always_ff @(posedge clk)
        for (int n = 0; n < WORDS; n++)
            for (int b = 0; b < 4; b++)
                if (writes && wstrb[b] && target == place(n))
                    arguments[32*n+8*b+:8] <= wdata[8*b+:8];

    always_ff @(posedge clk) begin
        if (reads && araddr == STATE) finished <= 1'b0;
        if (done) {start, finished} <= 2'b01;
        if (writes_flags && target == STATE && wdata[0]) start <= 1'b1;
        if (writes_flags && target == GLOBAL_ENABLE) globally_enabled <= wdata[0];
        if (writes_flags && target == ENABLE) enabled <= wdata[1:0];
        status <= (status ^ toggled) | (done ? enabled : '0);
        interrupt <= globally_enabled && status != 0;
        if (reset) {start, finished, globally_enabled, enabled, status, interrupt} <= '0;
    end

    always_ff @(posedge clk)
        if (reads) begin
            case (araddr)
                STATE: rdata <= 32'({finished, !start, finished, start});
                GLOBAL_ENABLE: rdata <= 32'(globally_enabled);
                ENABLE: rdata <= 32'(enabled);
                STATUS: rdata <= 32'(status);
                default: rdata <= '0;
            endcase
            for (int n = 0; n < WORDS; n++) if (araddr == place(n)) rdata <= arguments[32*n+:32];
        end

`ifdef FORMAL
    `include "proofs/control.svh"
`endif
endmodule
