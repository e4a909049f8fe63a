executable('svmpool-worker',
  'agent.c', 'cache.c', 'channel.c', 'child.c', 'executor.c', 'fetch.c', 'input.c', 'link.c',
  'main.c', 'measure.c', 'supervise.c', 'payload.c', 'report.c', 'resources.c', 'saver.c', 'task_inputs.c',
  'task_saving.c',
  dependencies: [core, zmq],
  install: true,
)
