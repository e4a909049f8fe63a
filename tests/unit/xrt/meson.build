if not has_simulated_card
  subdir_done()
endif
simulated_card = [plugins, sim_driver, sim_xclbin]

# LeakSanitizer misreads the thread-local storage of libraries that dlopen brings in, and crashes.
card_env = test_env + {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'}

test('conformance-xrt-sim', conformance, args: 'xrt:sim', env: card_env, depends: simulated_card,
     timeout: 300)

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
test('gilbert', executable('test_gilbert', 'test_gilbert.c', dependencies: [samples, glib, cmocka]),
     env: card_env, depends: simulated_card, timeout: 300)
