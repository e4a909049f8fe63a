test('library calls', executable('test_library_calls', 'test_calls.c',
  link_with: svmpool_library, include_directories: root, dependencies: [cmocka, libm]))

test('library libsvm', executable('test_library_libsvm', 'test_libsvm.c',
  objects: libsvm_library.extract_all_objects(recursive: false), link_with: library_common,
  link_args: library_link_args, dependencies: [cmocka, training_core]))

test('library team', executable('test_library_team', 'test_team.c',
  link_with: library_common, link_args: library_link_args, dependencies: [cmocka, training_core]))
