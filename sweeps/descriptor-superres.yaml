title: "3D DescriptorNet: super-resolution"
trainer: descriptor
data: {modelnet10: demo}
base: {task: superres}

tables:
  - name: descriptor-superres
    title: "3D DescriptorNet: share of wrong voxels after super-resolution"
    note: The paper shows pictures of this task, and gives no figure.
    rows:
      - {label: From block means, metric: superres_error, set: {coarsening: means}}
      - {label: From a binary grid, metric: superres_error, set: {coarsening: binary}}
      - {label: "From block means, without duplicates", metric: novel_superres_error, set: {coarsening: means}}
      - {label: "From a binary grid, without duplicates", metric: novel_superres_error, set: {coarsening: binary}}
    columns:
      - {label: Ours}
    controls:
      - {label: Nearest, readout: nearest}
      - {label: Trilinear, readout: trilinear}
      - label: Informed trilinear
        readout: informed
        note: keeps as many voxels in each block as its mean says; for a binary grid, thresholds at 0.75.
    claims:
      - text: The model improves on the up-scaled grid.
        better: [From block means, Ours]
        than: [[From block means, Nearest], [From block means, Trilinear], [From block means, Informed trilinear]]
        mechanism: [start]
    figures: [repairs]
