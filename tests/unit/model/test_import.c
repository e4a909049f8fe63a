#include <string.h>

#include "core/model/formats/export.h"
#include "core/model/formats/import.h"
#include "core/model/formats/libsvm.h"
#include "tests/unit/model/fixtures.h"

static const char MODEL[] = "svm_type c_svc\n"
                            "kernel_type polynomial\n"
                            "degree 2\n"
                            "gamma 0.1\n"
                            "coef0 -1\n"
                            "nr_class 3\n"
                            "total_sv 3\n"
                            "rho 0.5 -0.25 0.30000000000000004\n"
                            "label 7 -1 2\n"
                            "probA -1 -2 -3\n"
                            "probB 0 1 2\n"
                            "nr_sv 1 1 1\n"
                            "SV\n"
                            "1 0.5 1:0.25 2000000000:1 \n"
                            "-1 0 \n"
                            "-0.5 0 0:3 \n";

static GBytes *import_edited(const char *from, const char *to, Fault *fault)
{
    g_autoptr(GString) text = g_string_new(MODEL);
    assert_true(g_string_replace(text, from, to, 0));
    return import_bytes(text->str, text->len, fault);
}

TEST(export_undoes_import_however_the_file_was_saved)
{
    static const char *const EDITS[][2] = {
        {"SV", "SV"}, {"\n", "\r\n"}, {"\n", "\n\n"},
        {" ", " \t"}, {" 7", " +7"},  {"svm_type", "\xef\xbb\xbfsvm_type"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(EDITS); i++) {
        Fault fault;
        g_autoptr(Model) model = opened(import_edited(EDITS[i][0], EDITS[i][1], &fault));
        g_autoptr(GBytes) text = export_to_bytes(&LIBSVM_FORMAT, model, &fault);
        assert_int_equal(g_bytes_get_size(text), strlen(MODEL));
        assert_memory_equal(g_bytes_get_data(text, NULL), MODEL, strlen(MODEL));
        assert_int_equal(model->base, 0);
    }
}

TEST(a_file_cut_anywhere_is_refused)
{
    for (size_t size = 0; size < strlen(MODEL); size++) {
        Fault fault;
        g_autofree char *text = g_memdup2(MODEL, size);
        assert_null(import_bytes(text, size, &fault));
        assert_fault(&fault, "malformed_model", "cut short");
    }
}

TEST(an_inconsistent_file_is_refused_by_line)
{
    static const struct {
        const char *from, *to;
        uint64_t line;
        const char *words;
    } CASES[] = {
        {"c_svc", "svc", 1, "unknown svm_type"},
        {"c_svc", "one_class", 6, "nr_class"},
        {"polynomial", "precomputed", 14, "serial number"},
        {"degree 2", "degree 2.5", 3, "whole number"},
        {"degree 2", "depth 2", 3, "\"depth\""},
        {"gamma 0.1\n", "", 12, "lacks \"gamma\""},
        {"gamma 0.1", "gamma -1", 4, "negative"},
        {"coef0 -1", "gamma 1", 5, "twice"},
        {"nr_class 3", "nr_class 60000", 8, "needs 1799970000"},
        {"nr_class 3", "nr_class 1", 6, "from 2"},
        {"total_sv 3", "total_sv 4", 12, "adds up to 3"},
        {"rho 0.5", "rho nan", 8, "finite"},
        {"label 7", "label 2", 9, "twice"},
        {"probB 0 1 2\n", "", 12, "lacks \"probB\""},
        {"probB", "prob_density_marks 0\nprobB", 11, "has no \"prob_density_marks\""},
        {"SV\n", "SV 1\n", 13, "alone"},
        {"1 0.5 1:", "1 1:", 14, "\"1:0.25\""},
        {"-1 0 \n", "-1\n", 15, "2 numbers"},
        {"0:3", "0:3 0:4", 16, "0"},
        {"0:3 \n", "0:3\n1 1\n", 17, "more follows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Fault fault;
        assert_null(import_edited(CASES[i].from, CASES[i].to, &fault));
        assert_fault(&fault, fault.code, CASES[i].words);
        assert_int_equal(fault.kind, FAULT_MALFORMED);
        assert_int_equal(fault.line, CASES[i].line);
    }
}

TEST(density_marks_are_kept_and_checked)
{
    static const char *const MARKS[][2] = {
        {"-2 -1 -0.5 -0.5 0 0.1 1 2 3 4", NULL},
        {"-2 -1 -0.5 -0.5 0 0.1 1 2 3", "needs 10"},
        {"-2 -1 -0.5 -0.5 0 0.1 1 2 4 3", "ascending"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
        Fault fault;
        g_autofree char *text =
            g_strdup_printf("svm_type one_class\nkernel_type linear\nnr_class 2\n"
                            "total_sv 1\nrho 1\nprob_density_marks %s\nSV\n1 1:1 \n",
                            MARKS[i][0]);
        GBytes *bytes = import_bytes(text, strlen(text), &fault);
        if (MARKS[i][1]) {
            assert_null(bytes);
            assert_fault(&fault, "malformed_model", MARKS[i][1]);
            continue;
        }
        g_autoptr(Model) model = opened(bytes);
        g_autoptr(GBytes) again = export_to_bytes(&LIBSVM_FORMAT, model, &fault);
        g_autoptr(GBytes) expected = g_bytes_new_static(text, strlen(text));
        assert_true(g_bytes_equal(again, expected));
    }
}

static bool count_down(void *left, Fault *fault)
{
    return (*(int *)left)-- > 0 || fault_relay(fault, FAULT_CANCELLED, "cancelled", "stop");
}

TEST(an_import_can_be_sized_and_then_stopped)
{
    Fault fault;
    FILE *in = fmemopen((void *)MODEL, strlen(MODEL), "r");
    assert_in_range(libsvm_import_memory(in), strlen(MODEL), 10 * strlen(MODEL));
    assert_null(libsvm_import(in, &(Pace){count_down, &(int){2}}, &fault));
    assert_fault(&fault, "cancelled", "stop");
    fclose(in);
}

/* Takes so many bytes, and is then never asked again. */
static bool fill_up(void *room, G_GNUC_UNUSED const void *bytes, size_t size, Fault *fault)
{
    ssize_t *left = room;
    assert_true(*left >= 0);
    *left -= (ssize_t)size;
    return *left >= 0 || fault_relay(fault, FAULT_NO_SPACE, "no_space", "the sink is full");
}

static Model *trained(const char *members, const Dataset *rows)
{
    Fault fault;
    Accel *cpu = accel_open("cpu", NULL, &(AccelError){0});
    Workspace *workspace = workspace_new(cpu);
    g_autoptr(JobSpec) spec = resolved(members, rows);
    g_auto(JobOutcome) outcome = {0};
    assert_true(job_run(workspace, spec, rows, NULL, NULL, &outcome, &fault));
    workspace_free(workspace);
    accel_close(cpu);
    return opened(g_bytes_ref(outcome.model));
}

static void check_stops_with_its_sink(const ExportFormat *format, const Model *model)
{
    Fault fault;
    g_autoptr(GBytes) whole = export_to_bytes(format, model, &fault);
    assert_non_null(whole);
    ssize_t size = (ssize_t)g_bytes_get_size(whole);
    assert_true(format->write(model, &(Sink){fill_up, &(ssize_t){size}}, &fault));
    for (ssize_t room = size - 1; room > 0; room /= 8) {
        fault = (Fault){0};
        assert_false(format->write(model, &(Sink){fill_up, &(ssize_t){room}}, &fault));
        assert_fault(&fault, "no_space", "full");
    }
}

TEST(every_format_passes_on_the_fault_of_its_sink)
{
    g_autoptr(Dataset) matrix = clouds(3000, 3);
    g_autoptr(Model) scaled =
        trained("'scale': 'standard', 'c': 0.01, 'probability': true", matrix);
    g_autoptr(Model) linear = trained("'scale': 'none', 'kernel': 'linear'", matrix);
    check_stops_with_its_sink(&SCALED_LIBSVM_FORMAT, scaled);
    check_stops_with_its_sink(&SVM_SCALE_FORMAT, scaled);
    check_stops_with_its_sink(&ONNX_FORMAT, scaled);
    check_stops_with_its_sink(&LIBSVM_FORMAT, linear);
    check_stops_with_its_sink(&ONNX_FORMAT, linear);

    g_autoptr(Dataset) table = dataset_of(
        "{'x': [{'size': 1, 'kind': 'A'}, {'size': 2, 'kind': 'b'},"
        "{'size': 7, 'kind': 'a'}, {'size': 9, 'kind': 'b'}], 'y': ['no', 'no', 'yes', 'yes']}");
    g_autoptr(Model) encoded = trained("", table);
    check_stops_with_its_sink(&ONNX_FORMAT, encoded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(export_undoes_import_however_the_file_was_saved),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(an_inconsistent_file_is_refused_by_line),
        cmocka_unit_test(density_marks_are_kept_and_checked),
        cmocka_unit_test(an_import_can_be_sized_and_then_stopped),
        cmocka_unit_test(every_format_passes_on_the_fault_of_its_sink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
