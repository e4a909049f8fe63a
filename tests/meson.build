# Test programs run from the build tree, where each plug-in lies in its own folder.
plugin_path = []
foreach plugin : plugins
  plugin_path += import('fs').parent(plugin.full_path())
endforeach
test_env = {'SVMPOOL_PLUGIN_PATH': ':'.join(plugin_path)}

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
