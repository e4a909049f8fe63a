# Debian's xrt.pc has a wrong prefix, and a vendor's XRT lives under $XILINX_XRT. Distributions keep
# the headers of older versions one folder deeper than those of newer ones. Meson would remember a
# failed header check, and miss an XRT that is installed later.
vendor_xrt = run_command('sh', '-c', 'printf %s "$XILINX_XRT"', check: true).stdout()
xrt_include = vendor_xrt == '' ? '/usr/include/xrt' : vendor_xrt / 'include'
xrt_library_dirs = vendor_xrt == '' ? [] : [vendor_xrt / 'lib', vendor_xrt / 'lib64']
xrt_headers = declare_dependency(compile_args: ['-isystem', xrt_include])
has_xrt_headers = (import('fs').is_file(xrt_include / 'xrt/xrt_kernel.h') or
                   import('fs').is_file(xrt_include / 'xrt_kernel.h'))
xrt_library = cc.find_library('xrt_coreutil',
  dirs: xrt_library_dirs,
  required: get_option('xrt').require(has_xrt_headers, error_message: 'no headers in ' + xrt_include),
)

has_simulated_card = false
if not xrt_library.found()
  subdir_done()
endif
xrt = declare_dependency(dependencies: [xrt_headers, xrt_library])

# All that does not call on a card itself. The projection of ./dev bench fpga uses it too.
xrt_host_code = files('array.c', 'ascent.c', 'device.c', 'driver.c', 'frame.c', 'householder.c',
                      'messages.c', 'panel.c', 'pass.c', 'rounding.c', 'scan.c', 'tiles.c')

plugins += shared_module('svmpool-xrt', xrt_host_code, 'card.c', 'launch.c', 'xclbin.c',
  name_prefix: '',
  include_directories: root,
  implicit_include_directories: false,
  dependencies: [accel, xrt, openmp, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: ':'.join(xrt_library_dirs),
)

# Only the simulated card is tied to one version of XRT.
swemu_archive = run_command(cc.cmd_array(), '-print-file-name=libxrt_swemu.a', check: true)
swemu_archive = swemu_archive.stdout().strip()
is_xrt_2_13 = cc.compiles('''#include <version.h>
  _Static_assert(XRT_VERSION_CODE == XRT_VERSION(2, 13), "");''', dependencies: xrt_headers)
has_simulated_card = is_xrt_2_13 and import('fs').is_file(swemu_archive)
if has_simulated_card
  add_languages('cpp', native: false)
  subdir('sim')
endif
