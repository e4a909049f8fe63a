executable('svmpool-worker',
  'agent.c', 'cache.c', 'channel.c', 'child.c', 'executor.c', 'fetch.c', 'link.c', 'main.c',
  'oversee.c', 'report.c',
  dependencies: [job, wire, accel, dependency('libzmq')],
  install: true,
)
