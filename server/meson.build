# Chart.js 2 spells its file's name with a capital.
fs = import('fs')
chart_folder = get_option('javascript_dir') / 'chart.js'
chart_name = fs.exists(chart_folder / 'Chart.min.js') ? 'Chart.min.js' : 'chart.min.js'
embedded = import('gnome').compile_resources('embedded-files', 'embedded.xml', source_dir: '..',
  dependencies: fs.copyfile(chart_folder / chart_name, 'chart.js'), c_name: 'embedded')

service_needs = [core, zmq,
  dependency('gio-2.0', include_type: 'system'),
  dependency('libmicrohttpd', version: '>= 0.9.72'),
  dependency('libsodium', version: '>= 1.0.18'),
  dependency('sqlite3', version: '>= 3.34'),
]
subdir('store')
service = declare_dependency(
  link_with: static_library('service', embedded,
    'support/embedded.c', 'monitor/metrics.c',
    'api/access.c', 'api/aliases.c', 'api/answer.c', 'api/arguments.c', 'api/credentials.c',
    'api/datasets.c', 'api/items.c', 'api/job_output.c', 'api/jobs.c', 'api/metrics.c', 'api/model_cache.c',
    'api/model_import.c', 'api/model_parts.c', 'api/models.c', 'api/predict.c',
    'api/predict_reply.c', 'api/promotion.c', 'api/quota.c', 'api/routes.c', 'api/row_body.c',
    'api/sample.c', 'api/site.c', 'api/workers.c',
    'http/body.c', 'http/connections.c', 'http/form.c', 'http/http.c', 'http/listen.c', 'http/media.c',
    'http/query.c', 'http/reply.c',
    'queue/drains.c',
    'queue/backlog.c', 'queue/checkpoints.c',
    'queue/forecast.c', 'queue/placement.c', 'queue/protocol.c', 'queue/queue.c',
    'queue/record.c', 'queue/workers.c', 'queue/router.c', 'queue/scheduler.c',
    'queue/scheduler_times.c', 'queue/supervisor.c',
    'work/budget.c', 'work/limits.c', 'work/thread_pool.c', 'work/verify.c', 'work/work.c',
    store_sources,
    dependencies: service_needs,
  ),
  dependencies: service_needs,
)

executable('svmpool-server', 'main.c', 'options.c', dependencies: service, install: true)
executable('svmpool-backup', 'backup/archive.c', 'backup/files.c', 'backup/main.c',
  dependencies: service, install: true)
