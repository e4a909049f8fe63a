/* A memory bank's side of the kernel's AXI4 ports, for model.cpp. In each cycle a port first drives
 * the kernel's inputs, and then observes what the coming clock edge will transfer. */
#pragma once

#include <cstring>
#include <deque>
#include <random>

#include "hls/rtl/model.h"
#include "verilated.h"

using Word = VlWide<WORD_BYTES / 4>;

inline void require(bool kept, const char *rule)
{
    if (!kept)
        throw rule;
}

struct Burst {
    uint64_t address;
    unsigned words;
    uint64_t due; /* the cycle from which it may be answered */
};

struct Bank {
    enum : uint8_t {
        OKAY = 0,
        SLAVE_ERROR = 2
    };

    ModelLaunch *launch;
    std::minstd_rand random;
    uint64_t cycle = 0;
    uint64_t last_transfer = 0;

    bool is_ready(Channel channel)
    {
        unsigned percent = launch->stall_percent[channel];
        return percent == 0 || random() % 100 >= percent;
    }

    char *word_at(uint64_t address, unsigned buffer) const
    {
        const ModelBuffer &within = launch->buffers[buffer];
        uint64_t offset = address - within.address;
        bool inside = offset < within.size && within.size - offset >= WORD_BYTES;
        return inside ? static_cast<char *>(within.memory) + offset : nullptr;
    }
};

struct AddressChannel {
    const CData &valid;
    CData &ready;
    const QData &address;
    const CData &length;
    Channel channel;
    std::deque<Burst> bursts = {};
    Burst refused = {};

    void drive(Bank &bank)
    {
        ready = bank.is_ready(channel);
    }

    void observe(Bank &bank)
    {
        Burst burst = {address, length + 1U, bank.cycle + bank.launch->read_latency};
        require(!refused.words ||
                    (valid && burst.address == refused.address && burst.words == refused.words),
                "an address changed before it was taken");
        refused = valid && !ready ? burst : Burst{};
        if (!valid || !ready)
            return;
        require(address % WORD_BYTES == 0 && address % 4096 / WORD_BYTES + burst.words <= 64,
                "a burst is not aligned, or crosses 4 KiB");
        bursts.push_back(burst);
    }
};

struct ReadPort {
    AddressChannel addresses;
    CData &valid;
    const CData &ready;
    Word &data;
    CData &response, &last;
    Channel channel;

    void drive(Bank &bank)
    {
        addresses.drive(bank);
        const std::deque<Burst> &bursts = addresses.bursts;
        valid = !bursts.empty() && bursts.front().due <= bank.cycle && bank.is_ready(channel);
        const char *word = nullptr;
        for (unsigned buffer = 0; valid && !word && buffer < ROWS16_RESULTS; buffer++)
            word = bank.word_at(bursts.front().address, buffer);
        if (word)
            memcpy(data.data(), word, WORD_BYTES);
        else
            memset(data.data(), 0xa5, WORD_BYTES);
        response = word ? Bank::OKAY : Bank::SLAVE_ERROR;
        last = valid && bursts.front().words == 1;
    }

    void observe(Bank &bank)
    {
        if (valid) {
            require(ready, "a word that was asked for was refused");
            bank.launch->words_read++;
            bank.last_transfer = bank.cycle;
            addresses.bursts.front().address += WORD_BYTES;
            if (--addresses.bursts.front().words == 0)
                addresses.bursts.pop_front();
        }
        addresses.observe(bank);
    }
};

/* Words may come before their address. They reach memory only with the burst's response, so a
 * kernel that finished without waiting for that would lose them. */
struct WritePort {
    AddressChannel addresses;
    const CData &valid;
    CData &ready;
    const Word &data;
    const QData &strobes;
    const CData &last;
    CData &answer_valid;
    const CData &answer_ready;
    CData &response;

    struct Beat {
        char word[WORD_BYTES];
        bool last;
    };
    std::deque<Beat> beats = {};
    Beat refused = {};
    bool was_refused = false;

    void drive(Bank &bank)
    {
        addresses.drive(bank);
        ready = bank.is_ready(CHANNEL_WRITE_DATA);
        answer_valid = !addresses.bursts.empty() &&
                       beats.size() >= addresses.bursts.front().words &&
                       bank.is_ready(CHANNEL_WRITE_RESPONSE);
        if (answer_valid)
            commit(bank);
    }

    void commit(Bank &bank)
    {
        response = Bank::OKAY;
        for (Burst burst = addresses.bursts.front(); burst.words--; burst.address += WORD_BYTES) {
            require(beats.front().last == (burst.words == 0), "wlast is misplaced");
            if (char *word = bank.word_at(burst.address, ROWS16_RESULTS))
                memcpy(word, beats.front().word, WORD_BYTES);
            else
                response = Bank::SLAVE_ERROR;
            beats.pop_front();
        }
        addresses.bursts.pop_front();
        bank.last_transfer = bank.cycle;
    }

    void observe(Bank &bank)
    {
        addresses.observe(bank);
        require(!answer_valid || answer_ready, "a write's response was refused");
        Beat beat = {{}, last != 0};
        memcpy(beat.word, data.data(), WORD_BYTES);
        require(!was_refused || (valid && memcmp(&beat, &refused, sizeof beat) == 0),
                "a word changed before it was taken");
        require(!valid || strobes == UINT64_MAX, "only part of a word was written");
        was_refused = valid && !ready;
        refused = beat;
        if (valid && ready)
            beats.push_back(beat);
    }
};
