// One compute unit of the 16-bit row kernel, with the ports that Vitis expects.
//
//   schedule --> lister --> feeder --> tile --> collector --> writer
//                  |          |                                 |
//                gmem1      gmem0                             gmem1
module svm_rows16_v2 #(
    parameter integer VECTORS  = 64,   // a multiple of 16, up to 128
    parameter integer SUM_ROWS = 4096  // a power of two, from 16
) (
    input  wire         ap_clk,
    input  wire         ap_rst_n,
    output wire         interrupt,

    input  wire         s_axi_control_awvalid,
    output wire         s_axi_control_awready,
    input  wire [11:0]  s_axi_control_awaddr,
    input  wire         s_axi_control_wvalid,
    output wire         s_axi_control_wready,
    input  wire [31:0]  s_axi_control_wdata,
    input  wire [3:0]   s_axi_control_wstrb,
    output wire         s_axi_control_bvalid,
    input  wire         s_axi_control_bready,
    output wire [1:0]   s_axi_control_bresp,
    input  wire         s_axi_control_arvalid,
    output wire         s_axi_control_arready,
    input  wire [11:0]  s_axi_control_araddr,
    output wire         s_axi_control_rvalid,
    input  wire         s_axi_control_rready,
    output wire [31:0]  s_axi_control_rdata,
    output wire [1:0]   s_axi_control_rresp,

    // The matrix. Nothing is written here.
    output wire         m_axi_gmem0_awvalid,
    input  wire         m_axi_gmem0_awready,
    output wire [63:0]  m_axi_gmem0_awaddr,
    output wire [7:0]   m_axi_gmem0_awlen,
    output wire         m_axi_gmem0_wvalid,
    input  wire         m_axi_gmem0_wready,
    output wire [511:0] m_axi_gmem0_wdata,
    output wire [63:0]  m_axi_gmem0_wstrb,
    output wire         m_axi_gmem0_wlast,
    input  wire         m_axi_gmem0_bvalid,
    output wire         m_axi_gmem0_bready,
    input  wire [1:0]   m_axi_gmem0_bresp,
    output wire         m_axi_gmem0_arvalid,
    input  wire         m_axi_gmem0_arready,
    output wire [63:0]  m_axi_gmem0_araddr,
    output wire [7:0]   m_axi_gmem0_arlen,
    input  wire         m_axi_gmem0_rvalid,
    output wire         m_axi_gmem0_rready,
    input  wire [511:0] m_axi_gmem0_rdata,
    input  wire [1:0]   m_axi_gmem0_rresp,
    input  wire         m_axi_gmem0_rlast,

    // The lists and the results.
    output wire         m_axi_gmem1_awvalid,
    input  wire         m_axi_gmem1_awready,
    output wire [63:0]  m_axi_gmem1_awaddr,
    output wire [7:0]   m_axi_gmem1_awlen,
    output wire         m_axi_gmem1_wvalid,
    input  wire         m_axi_gmem1_wready,
    output wire [511:0] m_axi_gmem1_wdata,
    output wire [63:0]  m_axi_gmem1_wstrb,
    output wire         m_axi_gmem1_wlast,
    input  wire         m_axi_gmem1_bvalid,
    output wire         m_axi_gmem1_bready,
    input  wire [1:0]   m_axi_gmem1_bresp,
    output wire         m_axi_gmem1_arvalid,
    input  wire         m_axi_gmem1_arready,
    output wire [63:0]  m_axi_gmem1_araddr,
    output wire [7:0]   m_axi_gmem1_arlen,
    input  wire         m_axi_gmem1_rvalid,
    output wire         m_axi_gmem1_rready,
    input  wire [511:0] m_axi_gmem1_rdata,
    input  wire [1:0]   m_axi_gmem1_rresp,
    input  wire         m_axi_gmem1_rlast
);
    localparam int WORD_BITS = rows16::WORD_BITS;
    localparam int ADDRESS_BITS = rows16::ADDRESS_BITS;

    logic clk, reset;

    assign clk = ap_clk;
    always_ff @(posedge clk) reset <= !ap_rst_n;

    logic [63:0] matrix, held_list, streamed_list, results;
    logic [31:0] words, held_count, streamed_count, mode;
    logic requested, done;

    control #(.BUFFERS(4), .SCALARS(4)) control (
        .clk, .reset, .start(requested), .done, .interrupt,
        .buffers({results, streamed_list, held_list, matrix}),
        .scalars({mode, streamed_count, held_count, words}),
        .awvalid(s_axi_control_awvalid), .awready(s_axi_control_awready),
        .awaddr(s_axi_control_awaddr), .wvalid(s_axi_control_wvalid), .wready(s_axi_control_wready),
        .wdata(s_axi_control_wdata), .wstrb(s_axi_control_wstrb), .bvalid(s_axi_control_bvalid),
        .bready(s_axi_control_bready), .arvalid(s_axi_control_arvalid),
        .arready(s_axi_control_arready), .araddr(s_axi_control_araddr),
        .rvalid(s_axi_control_rvalid), .rready(s_axi_control_rready), .rdata(s_axi_control_rdata)
    );
    assign s_axi_control_bresp = '0;
    assign s_axi_control_rresp = '0;

    logic [WORD_BITS-1:0] report;
    logic [rows16::INDEX_BITS-1:0] last_index;
    logic rbf, summed, opens, start, finished, flush, written, reports;

    assign {summed, rbf} = mode[1:0];
    always_ff @(posedge clk) last_index <= rows16::INDEX_BITS'(words - 1);

    launch #(.VECTORS(VECTORS)) launch (
        .clk, .reset, .requested, .done, .opens, .start, .finished, .flush, .written, .reports,
        .report,
        .has_work(held_count != 0 && streamed_count != 0 && words != 0 &&
                  words <= rows16::MAX_WORDS),
        .bus_error((m_axi_gmem0_rvalid && m_axi_gmem0_rresp[1]) ||
                   (m_axi_gmem1_rvalid && m_axi_gmem1_rresp[1]) ||
                   (m_axi_gmem1_bvalid && m_axi_gmem1_bresp[1]))
    );

    logic [ADDRESS_BITS-1:0] part_address;
    logic [31:0] part_rows;
    logic [rows16::ROLE_BITS-1:0] part_role;
    logic part_valid, part_taken;

    schedule #(.VECTORS(VECTORS), .SUM_ROWS(SUM_ROWS)) schedule (
        .clk, .reset, .start, .held_list(held_list[63:6]), .streamed_list(streamed_list[63:6]),
        .held_count, .streamed_count, .summed, .part_valid, .part_taken, .part_address, .part_rows,
        .part_role
    );

    logic [WORD_BITS-1:0] list_word;
    logic [31:0] list_run_words;
    logic [rows16::ENTRY_BITS-1:0] entry;
    logic [rows16::ROLE_BITS-1:0] entry_role;
    logic list_run_valid, list_run_ready, list_word_valid, list_word_taken;
    logic entry_valid, entry_taken;

    axi_reader #(.DEPTH(128)) list_reader (
        .clk, .reset, .run_valid(list_run_valid), .run_ready(list_run_ready),
        .run_address(part_address), .run_words(list_run_words), .word_valid(list_word_valid),
        .word_taken(list_word_taken), .word(list_word),
        .arvalid(m_axi_gmem1_arvalid), .arready(m_axi_gmem1_arready), .araddr(m_axi_gmem1_araddr),
        .arlen(m_axi_gmem1_arlen), .rvalid(m_axi_gmem1_rvalid), .rready(m_axi_gmem1_rready),
        .rdata(m_axi_gmem1_rdata)
    );
    lister lister (
        .clk, .reset, .part_valid, .part_taken, .part_rows, .part_role,
        .run_valid(list_run_valid), .run_ready(list_run_ready), .run_words(list_run_words),
        .word_valid(list_word_valid), .word_taken(list_word_taken), .word(list_word),
        .entry_valid, .entry_taken, .entry, .entry_role
    );

    logic [WORD_BITS-1:0] row_word;
    logic [ADDRESS_BITS-1:0] row_address;
    logic [31:0] row_words;
    logic [rows16::ROLE_BITS-1:0] beat_role;
    logic row_run_valid, row_run_ready, row_word_valid, row_word_taken, room;
    rows16::beat_t beat;

    axi_reader #(.DEPTH(512)) row_reader (
        .clk, .reset, .run_valid(row_run_valid), .run_ready(row_run_ready),
        .run_address(row_address), .run_words(row_words), .word_valid(row_word_valid),
        .word_taken(row_word_taken), .word(row_word),
        .arvalid(m_axi_gmem0_arvalid), .arready(m_axi_gmem0_arready), .araddr(m_axi_gmem0_araddr),
        .arlen(m_axi_gmem0_arlen), .rvalid(m_axi_gmem0_rvalid), .rready(m_axi_gmem0_rready),
        .rdata(m_axi_gmem0_rdata)
    );
    feeder feeder (
        .clk, .reset, .matrix(matrix[63:6]), .last_index, .room,
        .entry_valid, .entry_taken, .entry, .entry_role,
        .run_valid(row_run_valid), .run_ready(row_run_ready), .run_address(row_address),
        .run_words(row_words), .word_valid(row_word_valid), .word_taken(row_word_taken),
        .word(row_word), .beat, .beat_role
    );

    logic [32*VECTORS-1:0] values;
    logic [63:0] sum;
    logic [WORD_BITS-1:0] result_word;
    logic [rows16::ROLE_BITS-1:0] role;
    logic valid, result_valid;

    tile #(.VECTORS(VECTORS)) tile (
        .clk, .reset, .rbf, .beat, .beat_role, .valid, .role, .values, .sum
    );
    collector #(.VECTORS(VECTORS), .SUM_ROWS(SUM_ROWS)) collector (
        .clk, .reset, .summed, .valid, .role, .values, .sum, .push(result_valid),
        .word(result_word), .finished
    );
    axi_writer writer (
        .clk, .reset, .start(opens), .address(results[63:6]), .push(result_valid || reports),
        .word(reports ? report : result_word), .flush, .room, .idle(written),
        .awvalid(m_axi_gmem1_awvalid), .awready(m_axi_gmem1_awready), .awaddr(m_axi_gmem1_awaddr),
        .awlen(m_axi_gmem1_awlen), .wvalid(m_axi_gmem1_wvalid), .wready(m_axi_gmem1_wready),
        .wdata(m_axi_gmem1_wdata), .wlast(m_axi_gmem1_wlast), .bvalid(m_axi_gmem1_bvalid),
        .bready(m_axi_gmem1_bready)
    );
    assign m_axi_gmem1_wstrb = '1;

    assign {m_axi_gmem0_awvalid, m_axi_gmem0_awaddr, m_axi_gmem0_awlen} = '0;
    assign {m_axi_gmem0_wvalid, m_axi_gmem0_wdata, m_axi_gmem0_wstrb, m_axi_gmem0_wlast} = '0;
    assign m_axi_gmem0_bready = 1'b1;
endmodule
