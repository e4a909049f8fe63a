// Proved of axi_writer, for any memory that answers a burst only after its address and its words.

logic [4:0] sent;  // words of the present burst
logic [3:0] addressed, completed;  // bursts not yet answered, whose address or last word was taken

initial assume (reset);
always @(posedge clk) begin
    if (wvalid && wready) sent <= wlast ? '0 : sent + 1'b1;
    addressed <= addressed + (awvalid && awready) - bvalid;
    completed <= completed + (wvalid && wready && wlast) - bvalid;
    if (reset) {sent, addressed, completed} <= '0;
end

offer #(.WIDTH(72)) aw (.clk, .reset, .valid(awvalid), .ready(awready), .payload({awaddr, awlen}));
offer #(.WIDTH(WIDTH + 1)) w (
    .clk, .reset, .valid(wvalid), .ready(wready), .payload({wdata, wlast})
);

always @(posedge clk)
    if (!reset) begin
        assume (!bvalid || (addressed != 0 && completed != 0));
        assume (!push || queued < DEPTH);
        assume (!start || idle);

        // A burst stays within 1 KiB, and so within 4.
        if (awvalid) assert (awaddr[9:6] + awlen < BURST_WORDS);
        // It has as many words as its length says, and they are all here.
        if (unsent != 0) assert (sent + unsent == awlen + 1 && awlen < BURST_WORDS);
        else assert (sent == 0);
        if (wvalid) assert (wlast == (sent == awlen));
        assert (unsent <= queued);
        // The writer is idle only when every burst is answered.
        assert (32'(unanswered) == addressed + awvalid);
        assert (32'(unanswered) == completed + (unsent != 0));
        if (idle) assert (!awvalid && !wvalid);

        cover (bvalid);
    end
