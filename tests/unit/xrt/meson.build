if not has_simulated_card
  subdir_done()
endif
simulated_card = [plugins, sim_driver, sim_xclbin]

# LeakSanitizer misreads the thread-local storage of libraries that dlopen brings in, and crashes.
card_env = test_env + {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'}

test('conformance-xrt-sim', conformance, args: 'xrt:sim', env: card_env, depends: simulated_card,
     timeout: 300)

test('conformance-xrt-numbered-slots', conformance, args: 'xrt:sim', timeout: 300,
     env: test_env + {'LD_PRELOAD': sim_slots.full_path(),
                      'ASAN_OPTIONS': card_env['ASAN_OPTIONS'] + ':verify_asan_link_order=0'},
     depends: [simulated_card, sim_slots])

if solver_only
  subdir_done()
endif
rig = declare_dependency(
  link_with: static_library('rig', 'rig.c', dependencies: samples),
  dependencies: samples,
)
executable('cycles', 'cycles.c', dependencies: rig)

test('card', executable('test_card', 'test_card.c', dependencies: [rig, glib, cmocka]),
     args: sim_xclbin, env: card_env, depends: simulated_card, timeout: 300)
test_tiles = executable('test_tiles', 'test_tiles.c',
                        dependencies: [rig, rows16_twin, glib, cmocka])
test('tiles', test_tiles, args: 'xrt:sim', env: card_env, depends: simulated_card, timeout: 300)
if get_option('rtl')
  test('tiles-rtl', test_tiles, args: ['xrt:rtl', 'small_*'], env: card_env, timeout: 300,
       depends: [simulated_card, rtl_driver, rows16_model])
  executable('test_rtl', 'test_rtl.c', include_directories: root,
             dependencies: [rows16_twin, cmocka, dependency('dl')])
endif
test('gilbert', executable('test_gilbert', 'test_gilbert.c', dependencies: [samples, glib, cmocka]),
     env: card_env, depends: simulated_card, timeout: 300)
test('scan', executable('test_scan', 'test_scan.c', '../../../accel/xrt/scan.c',
                        include_directories: root, dependencies: [glib, cmocka]))
