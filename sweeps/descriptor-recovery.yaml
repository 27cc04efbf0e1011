title: "3D DescriptorNet: recovery"
trainer: descriptor
data: {modelnet10: demo}
base: {task: recovery}

tables:
  - name: descriptor-recovery
    title: "3D DescriptorNet: recovery errors with 70% of the voxels hidden"
    metric: recovery_error
    note: >-
      One model serves all categories and is scored on each; the paper trains one for each.
      The error is the share of hidden voxels that are wrong after thresholding at 0.5.
    rows:
      - {each: class}
      - {label: Avg., over: class}
    columns:
      - label: Ours
        method: 3D DescriptorNet
        note: the printed average is not the mean of its rows, which is 0.0092.
        published: {bathtub: 0.0152, bed: 0.0068, chair: 0.0118, desk: 0.0122, dresser: 0.0038, monitor: 0.0103,
                    night_stand: 0.0080, sofa: 0.0068, table: 0.0051, toilet: 0.0119, Avg.: 0.0085}
      - label: 3D GAN
        role: published
        published: {bathtub: 0.0266, bed: 0.0240, chair: 0.0238, desk: 0.0298, dresser: 0.0384, monitor: 0.0220,
                    night_stand: 0.0248, sofa: 0.0186, table: 0.0326, toilet: 0.0180, Avg.: 0.0258}
      - label: 3D ShapeNets
        role: published
        note: the printed average is not the mean of its rows, which is 0.0973.
        published: {bathtub: 0.0621, bed: 0.0617, chair: 0.0617, desk: 0.0731, dresser: 0.1558, monitor: 0.0783,
                    night_stand: 0.2925, sofa: 0.0563, table: 0.0340, toilet: 0.0977, Avg.: 0.0993}
    controls: &controls
      - {label: Empty fill, readout: empty}
      - {label: Neighbour vote, readout: vote}
    claims:
      - {text: The model recovers what is hidden., better: [Avg., Ours], than: [[Avg., Empty fill], [Avg., Neighbour vote]],
         mechanism: [start]}

  - name: descriptor-occlusions
    title: "3D DescriptorNet: recovery errors over all test shapes, by occlusion"
    rows:
      - {label: "{occlusion}", metric: recovery_error, grid: &occlusions {occlusion: [scattered, block, half]}}
      - {label: "{occlusion}, unthresholded", metric: recovery_soft_error, grid: *occlusions}
      - {label: "{occlusion}, without duplicates", metric: novel_recovery_error, grid: *occlusions}
    columns:
      - {label: Ours}
    controls: *controls
    figures: [repairs]
