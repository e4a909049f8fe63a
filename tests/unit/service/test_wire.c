#include "core/program/program.h"
#include "tests/unit/service/testing.h"

static GString *sample(void)
{
    json_auto_t *header = json_pack("{s:s, s:s}", "type", "chunk", "lease", "l");
    return wire_encode(header);
}

TEST(a_message_comes_back_with_its_payload)
{
    g_autoptr(GString) bytes = g_string_append_len(sample(), "a\0b", 3);
    g_auto(WireMessage) message = {0};
    assert_true(wire_decode(bytes->str, bytes->len, &message, &(Fault){0}));
    assert_string_equal(message.type, "chunk");
    assert_string_equal(message.lease, "l");
    assert_int_equal(message.payload_size, 3);
    assert_memory_equal(message.payload, "a\0b", 3);
}

TEST(a_cut_off_message_is_refused)
{
    g_autoptr(GString) bytes = sample();
    for (size_t size = 0; size < bytes->len; size++) {
        g_autofree char *exact = g_memdup2(bytes->str, size);
        Fault fault;
        assert_false(wire_decode(exact, size, &(WireMessage){0}, &fault));
        assert_string_equal(fault.code, "bad_message");
    }
}

TEST(another_version_is_named)
{
    g_autoptr(GString) bytes = sample();
    bytes->str[0] = 99;
    Fault fault;
    assert_false(wire_decode(bytes->str, bytes->len, &(WireMessage){0}, &fault));
    assert_string_equal(fault.code, "protocol_version");
    assert_non_null(strstr(fault.message, "version 99"));
}

TEST(a_failure_keeps_its_kind_even_if_its_text_is_broken)
{
    for (FaultKind kind = FAULT_MALFORMED; kind <= FAULT_INTERNAL; kind++) {
        Fault sent, received;
        fault_relay(&sent, kind, "code", "cut \xC3");
        fault_advise(&sent, "100%% sure");
        json_auto_t *header = wire_failure(&sent);
        assert_true(wire_failure_parse(header, &received, &(Fault){0}));
        assert_int_equal(received.kind, kind);
        assert_string_equal(received.message, "cut \uFFFD");
        assert_string_equal(received.advice, "100% sure");
    }
}

TEST(a_device_comes_back_whole)
{
    static const AccelInfo SENT = {
        "xrt:sim",
        "a card",
        UINT64_C(1) << 36,
        8000,
        2,
        .float64 = true,
        .last_resort = true,
        .abilities = ABILITY_ANALYTICS | ABILITY_KERNEL(ACCEL_RBF),
    };
    json_auto_t *json = device_json(&SENT);
    Device received;
    assert_true(device_parse(json, &received, &(Fault){0}));
    assert_string_equal(received.backend, "xrt");
    assert_memory_equal(&received.info, &SENT, sizeof SENT);

    json_object_del(json, "abilities"); /* as from a worker of 0.1.0 */
    assert_true(device_parse(json, &received, &(Fault){0}));
    assert_int_equal(received.info.abilities, BACKENDS[backend_of("xrt")].abilities);
}

TEST(sizes_are_read_as_people_write_them)
{
    static const char *const SAME[] = {"1572864", "1536k", "1.5M", "1.5 MB", "1.5MiB", "1.5Mi"};
    for (size_t s = 0; s < G_N_ELEMENTS(SAME); s++)
        assert_int_equal(program_size("--size", SAME[s], 0), 1572864);
    assert_int_equal(program_size("--size", NULL, 7), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_comes_back_with_its_payload),
        cmocka_unit_test(a_cut_off_message_is_refused),
        cmocka_unit_test(another_version_is_named),
        cmocka_unit_test(a_failure_keeps_its_kind_even_if_its_text_is_broken),
        cmocka_unit_test(a_device_comes_back_whole),
        cmocka_unit_test(sizes_are_read_as_people_write_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
