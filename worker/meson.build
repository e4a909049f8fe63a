executable('svmpool-worker',
  'agent.c', 'channel.c', 'child.c', 'executor.c', 'link.c', 'main.c', 'report.c',
  dependencies: [job, wire, accel, dependency('libzmq')],
  install: true,
)
