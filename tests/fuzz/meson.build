harnesses = {
  'libsvm': {'source': 'dataset.c', 'uses': data, 'flags': '-DFORMAT=DATASET_LIBSVM'},
  'json': {'source': 'dataset.c', 'uses': data, 'flags': '-DFORMAT=DATASET_JSON'},
  'edges': {'source': 'dataset.c', 'uses': data, 'flags': '-DFORMAT=DATASET_EDGES'},
  'table': {'source': 'table.c', 'uses': data},
  'wire': {'source': 'wire.c', 'uses': [wire, job]},
  'model': {'source': 'model.c', 'uses': model},
}

# Without libFuzzer, each harness is a test that replays its corpus.
fuzzing = get_option('fuzz')
foreach name, harness : harnesses
  program = executable('fuzz_' + name, harness['source'], 'harness.c', fuzzing ? [] : 'replay.c',
    c_args: harness.get('flags', []),
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
    dependencies: harness['uses'],
  )
  if not fuzzing
    test('corpus ' + name, program, args: meson.current_source_dir() / 'corpus' / name)
  endif
endforeach
