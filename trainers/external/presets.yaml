- when: {task: superres}
  set: {resolution: 64}
