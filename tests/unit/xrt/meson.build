if not has_simulated_card
  subdir_done()
endif
simulated_card = [plugins, sim_driver, sim_xclbin]

# LeakSanitizer misreads the thread-local storage of libraries that dlopen brings in, and crashes.
card_env = test_env + {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'}

test('conformance-xrt-sim', conformance, args: 'xrt:sim', env: card_env, depends: simulated_card,
     timeout: 300)
