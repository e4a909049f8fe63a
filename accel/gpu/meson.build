embed = find_program('embed')
kernel_sources = files('kernels/abi.h', 'kernels/jobs.cl', 'kernels/dual.cl', 'kernels/choose.cl',
                       'kernels/rows.cl', 'kernels/solve.cl', 'kernels/analytics_abi.h',
                       'kernels/analytics.cl')

gpu_host = static_library('gpu',
  'analytics.c', 'batch.c', 'budget.c', 'data.c', 'device.c', 'heap.c', 'mail.c', 'plan.c',
  'plugin.c', 'problem.c', 'round.c', 'row_cache.c', 'smo.c', 'store.c', 'sweep.c', 'working_set.c',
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
has_cuda = false
if nvcc.found()
  # V100, T4, A100, H100, and Blackwell for data centres and for desks, as far as nvcc knows them.
  known = run_command(nvcc, '--list-gpu-code', check: false).stdout().split()
  architectures = []
  foreach architecture : ['70', '75', '80', '90', '100', '120']
    if 'sm_' + architecture in known
      architectures += architecture
    endif
  endforeach

  # All machine code comes from one PTX. That is left as text, which the tests' driver executes.
  ptx = 'compute_' + architectures.get(0, '70')
  fatbin = [nvcc, '--fatbin', '-Xfatbin=-compress=false', '-Wno-deprecated-gpu-targets',
            '-gencode=arch=@0@,code=[sm_@1@,@0@]'.format(ptx, ',sm_'.join(architectures))]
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
  cuda_headers = declare_dependency(
    compile_args: [headers, '-DCUDA_ARCHITECTURES=' + ','.join(architectures)])
  cuda = declare_dependency(dependencies: cuda_headers, link_args: [libraries, '-lcuda'])
  has_cuda = get_option('cuda').require(
    trial.returncode() == 0 and
      cc.has_function('cuInit', prefix: '#include <cuda.h>', dependencies: cuda),
    error_message: 'needs cuda.h, libcuda.so and a working nvcc, which said:\n' + trial.stderr(),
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
        fatbin, '-DREAL=' + real, '-o', '@OUTPUT@', '@INPUT@',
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
    dependencies: [launcher[1], libm, dependency('threads')],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
  )
endforeach
