- when: {data: demo}  # few shapes, so each epoch shows them several times
  set: {epoch_size: 1024}
