// Proved of control, for any host.

logic [1:0] addresses, words, questions;  // taken, and not yet answered
logic unseen;  // a launch is done, and the host has not read that

initial assume (reset);
always @(posedge clk) begin
    addresses <= addresses + (awvalid && awready) - (bvalid && bready);
    words <= words + (wvalid && wready) - (bvalid && bready);
    questions <= questions + (arvalid && arready) - (rvalid && rready);
    unseen <= done || (unseen && !(arvalid && arready && araddr == STATE));
    if (reset) {addresses, words, questions, unseen} <= '0;
end

offer b (.clk, .reset, .valid(bvalid), .ready(bready), .payload(1'b0));
offer #(.WIDTH(32)) r (.clk, .reset, .valid(rvalid), .ready(rready), .payload(rdata));

always @(posedge clk)
    if (!reset) begin
        // Each write and each read gets one answer, after all of its parts.
        assert (addresses == wready + bvalid && addresses < 2);
        assert (words == bvalid);
        assert (questions == rvalid);
        // No launch's end is lost, even in the cycle of a read.
        assert (finished == unseen);

        cover (interrupt);
    end
