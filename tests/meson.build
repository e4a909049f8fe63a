# Test programs run from the build tree, where each plug-in lies in its own folder.
plugin_path = []
foreach plugin : plugins
  plugin_path += import('fs').parent(plugin.full_path())
endforeach
test_env = {'SVMPOOL_PLUGIN_PATH': ':'.join(plugin_path)}

# A processor that lacks an instruction set would only repeat the tests of a lower one.
tested_isas = {}
foreach isa : isas.keys()
  feature = {'avx2': 'avx2', 'avx512': 'avx512_vnni'}.get(isa, 'processor')
  if run_command('grep', '-qw', feature, '/proc/cpuinfo', check: false).returncode() == 0
    tested_isas += {isa: {'SVMPOOL_ISA': isa, 'SVMPOOL_WINOGRAD': '0'}}
  endif
endforeach
# For the tests that multiply dense rows.
tested_products = tested_isas
if 'avx512' in tested_isas
  tested_products += {'winograd': {'SVMPOOL_WINOGRAD': '1'}}
endif

subdir('unit/solver')
subdir('unit/decide')
subdir('bench')
subdir('unit/xrt')
subdir('cuda_sim')
subdir('unit/gpu')
subdir('unit/analytics')
if whole_project
  subdir('unit/data')
  subdir('unit/model')
  subdir('unit/qr')
  subdir('unit/service')
  subdir('fuzz')
endif
if has_library
  subdir('unit/library')
endif
