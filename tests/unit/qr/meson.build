qr_devices = ['cpu']
qr_plugins = plugins
if has_simulated_card
  qr_devices += 'xrt:sim'
  qr_plugins = simulated_card
endif
qr_env = test_env + {'ASAN_OPTIONS': 'intercept_tls_get_addr=0'}

test_tsqr = executable('test_tsqr', 'test_tsqr.c', dependencies: model_fixtures)
foreach device : qr_devices
  test('tsqr on ' + device.replace(':', '-'), test_tsqr, args: device, env: qr_env,
       depends: qr_plugins, timeout: 120)
endforeach
test('qr', executable('test_qr', 'test_qr.c', 'threads.c', dependencies: [model_fixtures, samples]),
     env: qr_env, depends: plugins, timeout: 300)
