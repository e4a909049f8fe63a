harnesses = {
  'libsvm': {'source': 'dataset.c', 'flags': '-DFORMAT=DATASET_LIBSVM'},
  'json': {'source': 'dataset.c', 'flags': '-DFORMAT=DATASET_JSON'},
  'edges': {'source': 'dataset.c', 'flags': '-DFORMAT=DATASET_EDGES'},
  'npy': {'source': 'dataset.c', 'flags': '-DFORMAT=DATASET_NPY'},
  'npz': {'source': 'dataset.c', 'flags': '-DFORMAT=DATASET_NPZ'},
  'table': {'source': 'table.c'},
  'wire': {'source': 'wire.c'},
  'model': {'source': 'model.c'},
  'native': {'source': 'native.c'},
}

# Without libFuzzer, each harness is a test that replays its corpus.
fuzzing = get_option('fuzz')
foreach name, harness : harnesses
  program = executable('fuzz_' + name, harness['source'], 'harness.c', fuzzing ? [] : 'replay.c',
    c_args: harness.get('flags', []),
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
    dependencies: core,
  )
  if not fuzzing
    test('corpus ' + name, program, args: meson.current_source_dir() / 'corpus' / name)
  endif
endforeach
