# The simulated card is built here so that it lies in sim/ beside the plug-in, as when installed.
hls = '../../../hls'

# XRT's software-emulation library has four objects that forward its C++ device class to plain xcl*
# functions. With those, a driver library needs only the functions.
forwarder_names = ['device_swemu.cxx.o', 'system_swemu.cxx.o', 'device_pcie.cpp.o',
                   'system_pcie.cpp.o']
forwarders = custom_target('xrt-forwarders',
  output: forwarder_names,
  command: ['ar', 'x', '--output', '@OUTDIR@', swemu_archive, forwarder_names],
)

sim_kernels = static_library('sim-kernels', hls / 'rows32.c', hls / 'rows64.c', hls / 'gilbert.c',
  hls / 'householder.c', hls / 'ascent.c',
  c_args: ['-DSIMULATED_CARD', '-Wno-unknown-pragmas', '-Wno-unused-label'],
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=3'],
)

rows16_twin = declare_dependency(
  link_with: static_library('rows16-twin', hls / 'rtl/twin.c', include_directories: root,
                            gnu_symbol_visibility: 'hidden'),
  dependencies: libm,
)
sim_card = static_library('sim-card',
  hls / 'sim/card.c', hls / 'sim/kernels.c', hls / 'sim/memory.c', hls / 'sim/units.c',
  hls / 'sim/runtime.cpp',
  c_args: '-DSIMULATED_CARD',
  include_directories: root,
  dependencies: [xrt_headers, openmp],
)

# The forwarders also name functions that nothing here calls, so binding has to be lazy.
sim_driver_parts = {
  'name_prefix': '',
  'include_directories': root,
  'link_whole': sim_card,
  'link_with': sim_kernels,
  'dependencies': [xrt, openmp, rows16_twin, dependency('dl')],
  'link_args': ['-Wl,-Bsymbolic', '-Wl,-z,lazy'],
  'install': true,
  'install_dir': plugin_dir / 'sim',
}
sim_driver = shared_module('simulated-card', hls / 'sim/rows16_twin.c', forwarders,
                           kwargs: sim_driver_parts)

if get_option('rtl')
  find_program('verilator', version: '>= 5.006')
  rows16_model = custom_target('rows16-model.so',
    output: 'rows16-model.so',
    depfile: 'rows16-model.so.d',
    command: [files(hls / 'rtl/build-model'), '@OUTPUT@', '64', '4096'],
    install: true,
    install_dir: plugin_dir / 'sim',
  )
  rtl_driver = shared_module('simulated-rtl', hls / 'sim/rows16_rtl.c', forwarders,
                             kwargs: sim_driver_parts)
endif

sim_slots = shared_module('numbered-slots', hls / 'sim/slots.c',
  name_prefix: '',
  include_directories: root,
  dependencies: [xrt_headers, dependency('dl')],
)

sim_pack = executable('pack', hls / 'sim/pack.c', include_directories: root,
                      dependencies: xrt_headers)
sim_xclbin = custom_target('simulated-card.xclbin',
  output: 'simulated-card.xclbin',
  command: [sim_pack, '@OUTPUT@'],
  install: true,
  install_dir: plugin_dir / 'sim',
)
