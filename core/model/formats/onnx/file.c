/* protobuf-c packs only what is in memory. But a message's fields may come in any order, so each
 * message is packed without its large field, and that field is then written after it. */
#include "core/model/formats/onnx/file.h"

#include "core/model/formats/printer.h"

/* The numbers of those fields in onnx.proto. */
#define MODEL_GRAPH 7
#define GRAPH_INITIALIZER 5
#define TENSOR_RAW_DATA 9

typedef struct {
    ProtobufCBuffer base;
    FILE *out;
} FileBuffer;

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *bytes)
{
    if (size)
        fwrite(bytes, 1, size, ((FileBuffer *)buffer)->out);
}

static void print_message(FILE *out, const ProtobufCMessage *message)
{
    FileBuffer buffer = {{append}, out};
    protobuf_c_message_pack_to_buffer(message, &buffer.base);
}

static void begin_field(FILE *out, int number, size_t size)
{
    fputc(number << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, out);
    for (; size >= 0x80; size >>= 7)
        fputc((int)(size & 0x7f) | 0x80, out);
    fputc((int)size, out);
}

/* With what begin_field() puts before it. */
static size_t field_bytes(size_t size)
{
    return 1 + (g_bit_storage(size) + 6) / 7 + size;
}

static size_t tensor_bytes(const StreamedTensor *tensor)
{
    return onnx__tensor_proto__get_packed_size(&tensor->header) + field_bytes(tensor->data_bytes);
}

static void print_file(FILE *out, const void *subject)
{
    const OnnxFile *file = subject;
    size_t graph_bytes = onnx__graph_proto__get_packed_size(&file->graph);
    for (size_t t = 0; t < file->streamed->len; t++)
        graph_bytes += field_bytes(tensor_bytes(&g_array_index(file->streamed, StreamedTensor, t)));

    print_message(out, &file->model.base);
    begin_field(out, MODEL_GRAPH, graph_bytes);
    print_message(out, &file->graph.base);
    for (size_t t = 0; t < file->streamed->len; t++) {
        const StreamedTensor *tensor = &g_array_index(file->streamed, StreamedTensor, t);
        begin_field(out, GRAPH_INITIALIZER, tensor_bytes(tensor));
        print_message(out, &tensor->header.base);
        begin_field(out, TENSOR_RAW_DATA, tensor->data_bytes);
        onnx_matrix_print(out, &tensor->matrix, tensor->part);
    }
}

bool onnx_file_write(const OnnxFile *file, const Sink *sink, Fault *fault)
{
    return print_to_sink(print_file, file, sink, fault);
}
