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
fatbin = [nvcc, '--fatbin', '-gencode=arch=compute_80,code=sm_80',
          '-gencode=arch=compute_90,code=[sm_90,compute_90]']
has_cuda = false
if nvcc.found()
  trial = run_command(fatbin, '--verbose', '-x', 'cu', '/dev/null', '-o', '/dev/null', check: false)

  # nvcc may be a wrapper far from its toolkit, so the folders come from what it prints.
  headers = []
  libraries = []
  foreach line : trial.stderr().split('\n')
    foreach word : line.replace('"', ' ').split()
      if line.startswith('#$ INCLUDES=') and word.startswith('-I')
        headers += '-isystem' + word.substring(2)
      elif line.startswith('#$ LIBRARIES=') and word.startswith('-L')
        libraries += word
      endif
    endforeach
  endforeach

  # The toolkit's stub only names the driver's library, which the loader finds or reports missing.
  cuda = declare_dependency(compile_args: headers, link_args: [libraries, '-lcuda'])
  has_cuda = get_option('cuda').require(
    trial.returncode() == 0 and
      cc.has_function('cuInit', prefix: '#include <cuda.h>', dependencies: cuda),
    error_message: 'needs cuda.h, libcuda.so and an nvcc for sm_90, which said:\n' + trial.stderr(),
  ).allowed()
endif

if has_cuda
  cuda_sources = ['cuda.c']
  foreach real : ['float', 'double']
    image = custom_target(
      input: 'kernels/cuda.cu',
      output: 'kernels_@0@.fatbin'.format(real),
      depend_files: kernel_sources,
      command: [
        fatbin, '-DREAL=' + real, '-lineinfo', '-o', '@OUTPUT@', '@INPUT@',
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
