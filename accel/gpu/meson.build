embed = find_program('embed')
kernel_sources = files('kernels/abi.h', 'kernels/dual.cl', 'kernels/choose.cl', 'kernels/rows.cl',
                       'kernels/solve.cl', 'kernels/analytics_abi.h', 'kernels/analytics.cl')

gpu_host = static_library('gpu',
  'analytics.c', 'data.c', 'device.c', 'plugin.c', 'problem.c', 'row_cache.c', 'smo.c',
  'working_set.c',
  include_directories: root,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)

# For each back end that can be built here: its launcher with the kernels, and its driver.
launchers = {}

opencl = dependency('OpenCL', required: get_option('opencl'))
if opencl.found()
  opencl_kernels = custom_target(
    input: ['kernels/opencl.cl', kernel_sources],
    output: 'kernels_source.c',
    command: [embed, '@OUTPUT@', '@INPUT@'],
  )
  launchers += {'opencl': [['opencl.c', opencl_kernels], opencl]}
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if nvcc.found()
  cuda_sources = ['cuda.c']
  foreach real : ['float', 'double']
    image = custom_target(
      input: 'kernels/cuda.cu',
      output: 'kernels_@0@.fatbin'.format(real),
      depend_files: kernel_sources,
      command: [
        nvcc, '--fatbin', '-DREAL=' + real, '-lineinfo', '-o', '@OUTPUT@', '@INPUT@',
        '-gencode=arch=compute_80,code=sm_80', '-gencode=arch=compute_90,code=[sm_90,compute_90]',
        '-Xptxas=--warn-on-spills,--warn-on-local-memory-usage',
        get_option('werror') ? ['-Werror=all-warnings', '-Xptxas=--warning-as-error'] : [],
      ],
    )
    cuda_sources += custom_target(
      input: image,
      output: 'kernels_@0@.c'.format(real),
      command: [embed, '@OUTPUT@', '@INPUT@'],
    )
  endforeach

  # The stub only names the driver's library, which the loader then finds or reports as missing.
  toolkit = run_command('realpath', nvcc.full_path(), check: true).stdout().strip()
  toolkit = import('fs').parent(import('fs').parent(toolkit))
  cuda = declare_dependency(
    compile_args: ['-isystem', toolkit / 'include'],
    link_args: ['-L' + toolkit / 'lib64/stubs', '-L' + toolkit / 'lib/stubs', '-lcuda'],
  )
  launchers += {'cuda': [cuda_sources, cuda]}
endif

foreach name, launcher : launchers
  plugins += shared_module('svmpool-' + name, launcher[0],
    name_prefix: '',
    include_directories: root,
    link_whole: gpu_host,
    dependencies: [launcher[1], libm],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
  )
endforeach
