title: "Cooperative training: the generator against its teacher"
trainer: cooperative
data: {modelnet10: demo}

tables:
  - name: cooperative-quality
    title: "Cooperative training: quality and speed over all categories"
    over: category
    note: Seconds are those of the worker that drew the samples, and compare only within one machine.
    rows:
      - {label: Generator's drafts}
      - {label: Revised drafts, readout: revised}
      - {label: Descriptor alone, trainer: descriptor}
    columns:
      - {label: Inception score, metric: inception_score}
      - {label: Class probability, metric: class_probability}
      - {label: FID, metric: fid}
      - {label: Coverage, metric: coverage}
      - {label: Near-copies, metric: near_copies}
      - {label: Seconds per sample, metric: seconds_per_sample}
    claims:
      - text: The descriptor's revision improves the generator's drafts.
        better: [Revised drafts, Class probability]
        than: [[Generator's drafts, Class probability]]

  - name: cooperative-class-probability
    title: "Cooperative training: softmax class probability"
    metric: class_probability
    rows: &categories
      - {each: category}
      - {label: Avg., over: category}
    columns: &samplers
      - {label: Generator's drafts}
      - {label: Revised drafts, readout: revised}
      - {label: Descriptor alone, trainer: descriptor}
    controls: &controls
      - {label: Real test shapes, readout: real}
      - {label: Copied training shapes, readout: copied}
      - {label: Mean shape, readout: mean_shape}
    figures: [samples, latents]

  - {name: cooperative-coverage, title: "Cooperative training: coverage", metric: coverage,
     rows: *categories, columns: *samplers, controls: *controls}
  - {name: cooperative-near-copies, title: "Cooperative training: near-copies", metric: near_copies,
     rows: *categories, columns: *samplers, controls: *controls}
  - {name: cooperative-seconds, title: "Cooperative training: seconds per sample", metric: seconds_per_sample,
     rows: *categories, columns: *samplers}
