"""3D DescriptorNet (Xie et al., CVPR 2018): an energy-based model of voxel grids, learned by analysis by synthesis."""
