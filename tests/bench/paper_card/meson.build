card_plugin = static_library('card-plugin', xrt_host_code,
  c_args: '-Daccel_plugin=card_plugin',
  dependencies: [accel, xrt_headers, openmp],
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
shared_module('svmpool-xrt', 'card.c', 'plugin.c',
  name_prefix: '',
  link_with: card_plugin,
  dependencies: [accel, xrt, rows16_twin, openmp, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
)
