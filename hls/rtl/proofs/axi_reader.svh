// Proved of axi_reader, for any memory that sends only words that were asked for.

logic [COUNT_BITS-1:0] owed;  // words that the memory has agreed to send
logic [rows16::ADDRESS_BITS-1:0] expected;  // the first word of the run that no burst has covered
logic [31:0] uncovered;

initial assume (reset);
always @(posedge clk) begin
    owed <= reset ? '0 : owed + (arvalid && arready ? arlen + 1'b1 : '0) - rvalid;
    if (ask) {expected, uncovered} <= {expected + burst, uncovered - burst};
    if (run_valid && run_ready) {expected, uncovered} <= {run_address, run_words};
    if (reset) uncovered <= '0;
end

offer #(.WIDTH(72)) ar (.clk, .reset, .valid(arvalid), .ready(arready), .payload({araddr, arlen}));

always @(posedge clk)
    if (!reset) begin
        assume (!rvalid || owed != 0);
        assume (!word_taken || word_valid);

        // A burst is aligned, and stays within 4 KiB.
        if (arvalid) assert (araddr[5:0] == 0 && araddr[11:6] + arlen < PAGE_WORDS);
        // The bursts cover the run, in order.
        assert (left == uncovered);
        if (left != 0) assert ({page, offset} == expected);
        // Every word that is asked for has a place in the queue.
        assert (reserved <= DEPTH && reserved == arrived + owed + (arvalid ? arlen + 1 : 0));

        cover (word_taken);
    end
