#include "Vsvm_rows16_v2.h"
#include "hls/rtl/model_bank.h"

#define ADDRESSES(name, channel)                                                                   \
    {                                                                                              \
        unit.name##valid, unit.name##ready, unit.name##addr, unit.name##len, channel               \
    }
#define READ_PORT(name, address_channel, data_channel)                                             \
    {                                                                                              \
        ADDRESSES(name##_ar, address_channel), unit.name##_rvalid, unit.name##_rready,             \
            unit.name##_rdata, unit.name##_rresp, unit.name##_rlast, data_channel                  \
    }

namespace
{
enum : uint32_t {
    STATE = 0x00,
    GLOBAL_ENABLE = 0x04,
    ENABLE = 0x08,
    STATUS = 0x0c,
    ARGUMENTS = 0x10,
};
enum : uint32_t {
    START = 1,
    DONE = 2,
    IDLE = 4,
    READY = 8,
};
constexpr unsigned RESET_CYCLES = 16, PATIENCE_CYCLES = 100000;

struct RandomContext : VerilatedContext {
    explicit RandomContext(unsigned seed)
    {
        threads(1);
        randReset(2);
        randSeed(static_cast<int>(seed));
    }
};
} // namespace

struct Model {
    RandomContext context;
    Vsvm_rows16_v2 unit{&context};
    Bank bank;
    ReadPort rows = READ_PORT(m_axi_gmem0, CHANNEL_ROW_ADDRESS, CHANNEL_ROW_DATA);
    ReadPort lists = READ_PORT(m_axi_gmem1, CHANNEL_LIST_ADDRESS, CHANNEL_LIST_DATA);
    WritePort results = {ADDRESSES(m_axi_gmem1_aw, CHANNEL_WRITE_ADDRESS),
                         unit.m_axi_gmem1_wvalid,
                         unit.m_axi_gmem1_wready,
                         unit.m_axi_gmem1_wdata,
                         unit.m_axi_gmem1_wstrb,
                         unit.m_axi_gmem1_wlast,
                         unit.m_axi_gmem1_bvalid,
                         unit.m_axi_gmem1_bready,
                         unit.m_axi_gmem1_bresp};

    explicit Model(unsigned seed) : context(seed), bank{nullptr, std::minstd_rand(seed)}
    {
        unit.s_axi_control_awvalid = unit.s_axi_control_wvalid = unit.s_axi_control_arvalid = 0;
        unit.s_axi_control_bready = unit.s_axi_control_rready = 0;
        rows.valid = lists.valid = results.answer_valid = 0;
        unit.ap_rst_n = 0;
        context.assertOn(false);
        for (unsigned cycle = 0; cycle < RESET_CYCLES; cycle++)
            clock();
        context.assertOn(true);
        unit.ap_rst_n = 1;
        clock();
    }

    void clock()
    {
        unit.ap_clk = 0;
        unit.eval();
        unit.ap_clk = 1;
        unit.eval();
    }

    /* No output depends on an input within a cycle, so all can be observed before the edge. */
    void tick()
    {
        rows.drive(bank);
        lists.drive(bank);
        results.drive(bank);
        rows.observe(bank);
        lists.observe(bank);
        results.observe(bank);
        clock();
        require(++bank.cycle - bank.last_transfer < PATIENCE_CYCLES, "the kernel hung");
    }

    /* Raises our half of a handshake, after a while, until the kernel's half is up too. */
    void shake(CData &ours, const CData &theirs)
    {
        while (!bank.is_ready(CHANNEL_CONTROL))
            tick();
        for (ours = 1; !theirs;)
            tick();
        tick();
        ours = 0;
    }

    void write(uint32_t address, uint32_t value)
    {
        unit.s_axi_control_awaddr = address;
        shake(unit.s_axi_control_awvalid, unit.s_axi_control_awready);
        unit.s_axi_control_wdata = value;
        unit.s_axi_control_wstrb = 0xf;
        shake(unit.s_axi_control_wvalid, unit.s_axi_control_wready);
        shake(unit.s_axi_control_bready, unit.s_axi_control_bvalid);
    }

    uint32_t read(uint32_t address)
    {
        unit.s_axi_control_araddr = address;
        shake(unit.s_axi_control_arvalid, unit.s_axi_control_arready);
        while (!unit.s_axi_control_rvalid)
            tick();
        uint32_t value = unit.s_axi_control_rdata;
        shake(unit.s_axi_control_rready, unit.s_axi_control_rvalid);
        return value;
    }

    /* XRT's scheduler either polls or takes interrupts. */
    void await(bool polls)
    {
        while (!polls && !unit.__SYM__interrupt)
            tick();
        uint32_t state = read(STATE);
        while (polls && state == START)
            state = read(STATE);
        require(state == (DONE | IDLE | READY), "the launch did not end as done and idle");
        require(read(STATUS) == !polls, "the interrupt's status is wrong");
        write(STATUS, !polls);
        require(read(STATE) == IDLE && !unit.__SYM__interrupt, "done was not cleared");
    }

    void run(ModelLaunch *launch)
    {
        bank.launch = launch;
        bank.last_transfer = bank.cycle;
        bool polls = bank.random() % 2;
        require(read(STATE) == IDLE, "the kernel is not idle");
        write(GLOBAL_ENABLE, !polls);
        write(ENABLE, !polls);
        for (uint32_t at = ARGUMENTS; at / 4 < launch->register_count; at += 4)
            write(at, launch->registers[at / 4]);
        write(STATE, START);
        await(polls);
        require(rows.addresses.bursts.empty() && lists.addresses.bursts.empty() &&
                    results.addresses.bursts.empty() && results.beats.empty(),
                "the launch ended with a burst unfinished");
    }
};

static const char *run(Model *model, ModelLaunch *launch)
{
    try {
        Verilated::threadContextp(&model->context);
        model->run(launch);
        return nullptr;
    } catch (const char *rule) {
        return rule;
    }
}

extern "C" __attribute__((visibility("default"))) const ModelLibrary rows16_model = {
    {VECTORS, SUM_ROWS},
    [](unsigned seed) { return new Model(seed); },
    [](Model *model) { delete model; },
    run,
};
